import { isFailure, loopOf, portsOf } from '../node.ts';
import { type Graph, reachedFrom, type Transition, transitionsByPort, transitionsFrom } from './graph.ts';
import type { Join } from './joins.ts';
import { innermost, type Loop, type LoopNesting, nestLoops } from './loop-nesting.ts';
import { forwardTransitions, type RunningOrder } from './order.ts';

/** What is reset each time that a loop starts another round. */
interface RoundReset {
  /** The inner loops' back transitions and limited transitions, whose counts start again. */
  transitions: Transition[];
  joins: string[];
}

/** Once `limit` is reached, the steps that lead to it are skipped, since nothing would check their work. */
interface LimitAhead {
  limit: Transition;
  steps: string[];
}

export interface Loops {
  /** By a loop's back transition. */
  rounds: ReadonlyMap<Transition, RoundReset>;
  /** The transitions whose count is reset in each round of an outer loop that is not a for-each. */
  resetByOuterLoop: ReadonlySet<Transition>;
  /** The joins that do not run again just because a loop reaches them again. */
  joinsThatRunOnce: ReadonlySet<string>;
  /** For each exit of a branching step that leads straight to a wire with a limit: that wire and the steps up to it. */
  limitsAhead: ReadonlyMap<Transition, LimitAhead>;
  /** The innermost loops that contain a step, not counting for-each loops. */
  innermostAround(id: string): Loop[];
}

/** Works out what a run must know about a flow's loops: what each new round resets, and which limits lie ahead. */
export function findLoops(graph: Graph, order: RunningOrder, joins: ReadonlyMap<string, Join>): Loops {
  const nesting = nestLoops(graph, order);
  const { loops } = nesting;
  // A for-each's round is a new item and not another attempt. `resetByOuterLoop` and `innermostAround` serve to tell
  // how many attempts there are, so they leave for-each loops out.
  const isForEach = ({ back }: Loop): boolean => {
    const head = graph.steps.get(back.to);
    return head !== undefined && loopOf(head) !== undefined;
  };

  const rounds = new Map(loops.map(({ back }): [Transition, RoundReset] => [back, { transitions: [], joins: [] }]));
  const resetByOuterLoop = new Set<Transition>();
  for (const { outer, transition } of countsResetByOuterLoops(nesting, order)) {
    rounds.get(outer.back)?.transitions.push(transition);
    if (!isForEach(outer)) resetByOuterLoop.add(transition);
  }

  const joinsThatRunOnce = new Set<string>();
  for (const { joinId, repeating } of loopsRepeatingJoins(loops, graph, order, joins)) {
    // A join needs marking only if some loop must not run it again.
    const isRepeatedByEveryLoop = repeating.length === loops.length;
    if (isRepeatedByEveryLoop) continue;
    joinsThatRunOnce.add(joinId);
    for (const { back } of repeating) rounds.get(back)?.joins.push(joinId);
  }

  // Each wire that leads back to a step asks for that step's loops, so they are worked out only once.
  const innermostByStep = new Map<string, Loop[]>();
  for (const [id, around] of nesting.byMember) {
    innermostByStep.set(
      id,
      innermost(around).filter((loop) => !isForEach(loop)),
    );
  }
  return {
    rounds,
    resetByOuterLoop,
    joinsThatRunOnce,
    limitsAhead: findLimitsAhead(graph, order, joins),
    innermostAround: (id) => innermostByStep.get(id) ?? [],
  };
}

/** Lists each transition whose count starts again in a new round of the loop `outer`. */
function* countsResetByOuterLoops(
  nesting: LoopNesting,
  order: RunningOrder,
): Iterable<{ outer: Loop; transition: Transition }> {
  // A new round of a loop resets the loops inside it.
  for (const loop of nesting.loops) {
    for (const outer of loop.outerLoops) yield { outer, transition: loop.back };
  }
  // It also resets the limits on forward transitions in those inner loops.
  const limited = [...order.incoming.values()].flat().filter(({ maxIterations }) => maxIterations !== undefined);
  for (const transition of limited) {
    for (const outer of loopsResettingLimit(transition, nesting)) yield { outer, transition };
  }
}

/**
 * A limit on a forward transition counts the rounds of the innermost loop that contains the transition. This lists the
 * loops around that loop, as each of their rounds resets the count.
 */
function loopsResettingLimit({ from, to }: Transition, nesting: LoopNesting): Loop[] {
  const hasTransition = ({ members }: Loop): boolean => members.has(from) && members.has(to);
  // Loops can be equally deep, as when two branches both go back to one head. The first is then taken.
  const [limitedLoop] = innermost(nesting.byMember.get(to)?.filter(hasTransition) ?? []);
  if (!limitedLoop) return [];
  const head = limitedLoop.back.to;
  return limitedLoop.outerLoops.filter((outer) => {
    // If an outer loop has the same head and contains this transition, the limit applies to that loop too.
    const sharesLimit = outer.back.to === head && hasTransition(outer);
    return !sharesLimit;
  });
}

/** Lists, for each join, the loops that run it again: those that come after it, or that repeat all of its paths. */
function* loopsRepeatingJoins(
  loops: Loop[],
  graph: Graph,
  order: RunningOrder,
  joins: ReadonlyMap<string, Join>,
): Iterable<{ joinId: string; repeating: Loop[] }> {
  if (loops.length === 0) return;
  const reachedByHead = new Map<string, Set<string>>();
  function stepsAfterHead(head: string): Set<string> {
    const reached = reachedByHead.get(head) ?? reachedFrom(head, (from) => forwardTransitions(graph, order, from));
    reachedByHead.set(head, reached);
    return reached;
  }

  function repeatsEveryPath({ back }: Loop, paths: Join['paths']): boolean {
    const repeatedSteps = stepsAfterHead(back.to);
    return paths.every((path) => path.some(({ from }) => repeatedSteps.has(from)));
  }

  for (const [joinId, { paths }] of joins) {
    const afterJoin = reachedFrom(joinId, (from) => transitionsFrom(graph, from));
    const repeating = loops.filter((loop) => afterJoin.has(loop.back.from) || repeatsEveryPath(loop, paths));
    yield { joinId, repeating };
  }
}

/** Follows steps that have one exit, from `entry` up to a wire with a limit. Returns undefined if there is none. */
function limitAheadOf(entry: Transition, graph: Graph, joins: ReadonlyMap<string, Join>): LimitAhead | undefined {
  const steps = new Set([entry.to]);
  // The loop also visits the steps that it adds, and ends if they form a cycle.
  for (const id of steps) {
    const next = onlyTransitionFrom(graph, id);
    if (!next) return undefined;
    // A join also waits for other paths, so this path alone does not lead on from it.
    if (joins.has(id)) return undefined;
    if (next.maxIterations !== undefined) return { limit: next, steps: [...steps] };
    steps.add(next.to);
  }
  return undefined;
}

/** Finds the exits of a branching step that lead straight to a wire with a limit. */
function findLimitsAhead(
  graph: Graph,
  order: RunningOrder,
  joins: ReadonlyMap<string, Join>,
): Map<Transition, LimitAhead> {
  const limitsAhead = new Map<Transition, LimitAhead>();
  if (order.loops.size === 0) return limitsAhead;
  for (const { id } of order.steps) {
    const isBranching = transitionsByPort(graph, id).size > 1;
    if (!isBranching) continue;
    const exits = transitionsFrom(graph, id).map((entry) => ({ entry, ahead: limitAheadOf(entry, graph, joins) }));
    // If every exit leads to the same limit, the step does not decide whether to try again. The steps before the limit
    // are then useful in the last round too, so they must not be skipped.
    const limits = new Set(exits.map(({ ahead }) => ahead?.limit));
    const allLeadToSameLimit = limits.size === 1;
    if (allLeadToSameLimit) continue;
    for (const { entry, ahead } of exits) {
      if (ahead) limitsAhead.set(entry, ahead);
    }
  }
  return limitsAhead;
}

/**
 * The one transition by which a run leaves a step until a limit is reached. Returns undefined if the step branches,
 * fans out or has a failure path.
 */
function onlyTransitionFrom(graph: Graph, id: string): Transition | undefined {
  const node = graph.steps.get(id);
  if (!node) return undefined;
  const [port, ...otherPorts] = portsOf(node).filter((candidate) => !isFailure(candidate));
  if (!port || otherPorts.length > 0) return undefined;
  const leaving = transitionsFrom(graph, id);
  const hasFailurePath = leaving.some((transition) => transition.port !== port.id);
  if (hasFailurePath) return undefined;
  const beforeLimit = leaving.filter(({ whenExhausted }) => !whenExhausted);
  return beforeLimit.length === 1 ? beforeLimit[0] : undefined;
}
