import type { Flow, FlowId, Workflow } from '../workflow/document.ts';
import { bodiesOf } from '../workflow/graph/for-each.ts';
import {
  buildGraph,
  exitsFrom,
  type Graph,
  isWhenExhausted,
  type Transition,
  transitionsByPort,
  transitionsFrom,
} from '../workflow/graph/graph.ts';
import { findJoins, type Join } from '../workflow/graph/joins.ts';
import { findLoops, type Loops } from '../workflow/graph/loops.ts';
import { type RunningOrder, runningOrder } from '../workflow/graph/order.ts';
import {
  commandOf,
  isFailure,
  isKnown,
  isSuccessEnd,
  type KnownNode,
  portsOf,
  resolvedCallOf,
  subjectOf,
  titleOf,
} from '../workflow/node.ts';
import { isVerbatim } from '../workflow/opened.ts';
import { excerpt } from '../workflow/values.ts';
import { withPlainBraces } from '../workflow/variables.ts';
import { codeSpan, escapeInline } from './markdown/escape.ts';
import { ROUTING, words } from './wording.ts';

const MAX_TITLE_LENGTH = 100;
/** Of the text that replaces a generated title. */
const MAX_SUBJECT_LENGTH = 50;

/** A way from one planned step to another, along a wire. */
export interface Jump {
  /** A step's number. */
  to: number;
  transition: Transition;
  goesBack: boolean;
  maxIterations?: number;
  /** It is taken only once the port's other jump has reached its limit, and replaces that jump. */
  whenExhausted: boolean;
}

export interface PlannedStep {
  node: KnownNode;
  /** The start is 0. */
  number: number;
  /** Its one name in the export and in reports. */
  word: string;
  title: string;
  /** By port; an unwired one is absent. Several jumps from one port run in parallel. */
  exits: Map<string, Jump[]>;
  /** The parallel paths that meet here, each as the steps by which it may arrive. */
  waitsFor: number[][];
  /** Of a for-each: the ids of the steps that run for each item. */
  body?: ReadonlySet<string>;
  hasLoopLimitInBody?: boolean;
  /** In a called workflow: the call whose failure path is taken if this step fails with none of its own. */
  caughtBy?: PlannedStep;
}

/** A flow's steps in running order. */
export interface Plan {
  flowId: FlowId;
  steps: PlannedStep[];
  hasParallelPaths: boolean;
  /** Some wire is taken only when a loop has reached its limit. */
  hasExitAtLimit: boolean;
  /** The export calls a step by its title, because the author's headings show no names. */
  byTitle: boolean;
  /** How its loops nest. Only loop limits and tracked runs need this, so it is computed on first use. */
  loops(): Loops;
}

interface LimitExit {
  limit: Transition;
  /** The step that the limited wire leaves. */
  step: PlannedStep;
  jumps: Jump[];
}

/** The agent types these names into a shell, so a name that is not a plain word is replaced by its number. */
export function wordFor(name: string, number: number): string {
  const isPlainWord = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_/-]{0,99}$/u.test(name);
  const looksLikeNumber = /^\d+$/.test(name);
  return isPlainWord && !looksLikeNumber ? name : String(number);
}

/**
 * The name by which a step is reported. `start` is reserved for the start, so another step of that name gets its
 * number.
 */
function wordOfStep({ name }: KnownNode, number: number): string {
  if (number === 0) return 'start';
  return name === 'start' ? String(number) : wordFor(name, number);
}

export const isNumbered = ({ word, number }: PlannedStep): boolean => word === String(number);

export function planFlow(flow: Flow & Pick<Workflow, 'opened'>, flowId: FlowId): Plan {
  const graph = buildGraph(flow);
  const order = runningOrder(graph);
  const joins = findJoins(graph, order);
  const steps = planSteps(graph, order, joins);
  linkToCatchingCalls(steps);
  const startsParallelPaths = (id: string): boolean => exitsFrom(graph, id).some((wires) => wires.length > 1);
  let cachedLoops: Loops | undefined;
  return {
    flowId,
    steps,
    hasParallelPaths: order.steps.some(({ id }) => startsParallelPaths(id)),
    hasExitAtLimit: flow.connections.some(({ whenExhausted }) => whenExhausted),
    byTitle: isVerbatim(flow),
    loops: () => (cachedLoops ??= findLoops(graph, order, joins)),
  };
}

function planSteps(graph: Graph, order: RunningOrder, joins: ReadonlyMap<string, Join>): PlannedStep[] {
  const bodies = bodiesOf(graph);
  const numbers = new Map(order.steps.map(({ id }, index) => [id, index]));
  const numberOf = (id: string): number => numbers.get(id) ?? 0;
  const hasLimitedWire = (id: string): boolean => transitionsFrom(graph, id).some((wire) => wire.maxIterations);

  const jumpOf = (transition: Transition): Jump => ({
    to: numberOf(transition.to),
    transition,
    goesBack: order.loops.has(transition),
    maxIterations: transition.maxIterations,
    whenExhausted: isWhenExhausted(transition),
  });

  function exitsOf(id: string): PlannedStep['exits'] {
    const byPort = [...transitionsByPort(graph, id)];
    return new Map(byPort.map(([port, transitions]) => [port, transitions.map(jumpOf)]));
  }

  /** Each path is given as the numbers of its last steps. The paths are sorted by their lowest number. */
  function awaitedPaths(id: string): PlannedStep['waitsFor'] {
    const paths = joins.get(id)?.paths ?? [];
    const lastSteps = paths.map((path) => {
      const stepNumbers = new Set(path.map(({ from }) => numberOf(from)));
      return [...stepNumbers].sort((a, b) => a - b);
    });
    return lastSteps.sort(([a = 0], [b = 0]) => a - b);
  }

  // A step of an unknown kind cannot be exported. Validation reports it as an error.
  return order.steps.filter(isKnown).map((node): PlannedStep => {
    const number = numberOf(node.id);
    const body = bodies.get(node.id);
    return {
      node,
      number,
      word: wordOfStep(node, number),
      title: excerpt(readableTitle(node), MAX_TITLE_LENGTH),
      exits: exitsOf(node.id),
      waitsFor: awaitedPaths(node.id),
      body,
      hasLoopLimitInBody: body && [...body].some(hasLimitedWire),
    };
  });
}

/** The jumps from all of a step's ports. */
export const jumpsFrom = ({ exits }: PlannedStep): Jump[] => [...exits.values()].flat();

export const hasFailurePath = ({ node, exits }: PlannedStep): boolean =>
  portsOf(node).some((port) => isFailure(port) && exits.has(port.id));

/**
 * Sets each step's `caughtBy` to the innermost call around it that has a failure path. An inner call comes after the
 * calls around it, so it overwrites them in the map.
 */
function linkToCatchingCalls(steps: PlannedStep[]): void {
  const calls = new Map<string, PlannedStep>();
  for (const step of steps) {
    step.caughtBy = calls.get(step.node.id);
    const body = resolvedCallOf(step.node)?.body;
    if (body && hasFailurePath(step)) for (const id of body) calls.set(id, step);
  }
}

export const callStepOf = ({ steps }: Plan, callId: string): PlannedStep | undefined =>
  steps.find(({ node }) => node.id === callId);

/**
 * Returns the loop limit that lies ahead of a jump, and the jumps to take once it is reached. Undefined if there are
 * none.
 */
export function limitExitOf(plan: Plan, { transition }: Jump): LimitExit | undefined {
  if (!plan.hasExitAtLimit) return undefined;
  const limit = plan.loops().limitsAhead.get(transition)?.limit;
  if (!limit) return undefined;
  const step = plan.steps.find(({ node }) => node.id === limit.from);
  const jumps = step?.exits.get(limit.port)?.filter(({ whenExhausted }) => whenExhausted) ?? [];
  return step && jumps.length > 0 ? { limit, step, jumps } : undefined;
}

/** What the export's own sentences call a step, as markdown. */
export function stepName({ steps, byTitle }: Plan, number: number): string {
  const step = steps[number];
  const isAfterStart = step && number > 0;
  if (!isAfterStart) return 'the start';
  if (!byTitle) return isNumbered(step) ? words(ROUTING.step, number) : codeSpan(step.word);
  if (isSuccessEnd(step.node)) return 'the end of this workflow';
  return `"${escapeInline(withPlainBraces(step.title))}"`;
}

/** Whether a program made the title up, as with `command-2`, `mcp_1` or `agent-1763412345678`. */
function isGeneratedTitle(node: KnownNode, title: string): boolean {
  const isNameOfNewCommand = commandOf(node) && title === node.name && /^command(?:-\d+)?$/.test(title);
  const isNumberedId = title === node.id && /[-_]\d+$/.test(title);
  const endsInTimestamp = /-\d{10,}$/.test(title);
  return isNameOfNewCommand || isNumberedId || endsInTimestamp;
}

/** The step's title. A generated one is replaced with the start of the step's own text, if it has any. */
export function readableTitle(node: KnownNode): string {
  const title = titleOf(node);
  if (!isGeneratedTitle(node, title)) return title;
  return excerpt(subjectOf(node) ?? '', MAX_SUBJECT_LENGTH) || title;
}
