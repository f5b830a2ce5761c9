import { isFailure, loopOf, portsOf } from '../node.ts';
import { groupBy } from '../values.ts';
import { type Graph, type Transition, transitionsByPort, transitionsFrom } from './graph.ts';
import type { Join } from './joins.ts';
import type { RunningOrder } from './order.ts';

export interface Loop {
  /** The transition by which it goes round. Its target is the loop's head. */
  back: Transition;
  /** The steps on the way from the head to that transition. */
  members: ReadonlySet<string>;
  /** The last step that could still go elsewhere, then those that follow it up to the way back. */
  tail: string[];
}

/** What starts afresh each time that a loop goes round. */
export interface Round {
  /** The inner loops' ways back, and their bounded transitions. */
  transitions: Transition[];
  joins: string[];
}

/** Once `limit` is reached, the steps that lead to it are skipped, since nothing would check their work. */
export interface LimitAhead {
  limit: Transition;
  steps: string[];
}

export interface Loops {
  /** By a loop's way back. */
  rounds: ReadonlyMap<Transition, Round>;
  /** The transitions that count anew for each round of an outer loop, a for-each aside. */
  inner: ReadonlySet<Transition>;
  /** The joins that a loop may feed again without their running again. */
  runOnce: ReadonlySet<string>;
  /** By a wire that leaves a check and only leads to another attempt: the wire ahead that limits those attempts. */
  limitsAhead: ReadonlyMap<Transition, LimitAhead>;
  /** The innermost loops that a step is in, a for-each aside. */
  around(id: string): Loop[];
}

export function findLoops(graph: Graph, order: RunningOrder, joins: ReadonlyMap<string, Join>): Loops {
  const numbers = new Map(order.steps.map(({ id }, number) => [id, number]));
  const loops = [...order.loops].map((back) => loopBy(back, graph, order, numbers));
  const memberships = loops.flatMap((loop) => [...loop.members].map((id) => ({ id, loop })));
  const byMember = groupBy(memberships, ({ id }) => id);
  const holding = (id: string): Loop[] => byMember.get(id)?.map(({ loop }) => loop) ?? [];
  const rounds = new Map(loops.map(({ back }): [Transition, Round] => [back, { transitions: [], joins: [] }]));
  const isForEach = ({ back }: Loop): boolean => {
    const head = graph.steps.get(back.to);
    return head !== undefined && loopOf(head) !== undefined;
  };

  for (const loop of loops) {
    for (const { back } of holding(loop.back.to).filter((outer) => encloses(outer, loop))) {
      rounds.get(back)?.transitions.push(loop.back);
    }
  }
  for (const bounded of [...order.incoming.values()].flat()) {
    if (bounded.maxIterations === undefined) continue;
    const passes = ({ members }: Loop): boolean => members.has(bounded.from) && members.has(bounded.to);
    const [own] = innermost(holding(bounded.from).filter(passes));
    if (!own) continue;
    for (const outer of holding(own.back.to)) {
      // A loop with the same head that takes this transition is one of those that it bounds.
      const isBounded = outer.back.to === own.back.to && passes(outer);
      if (encloses(outer, own) && !isBounded) rounds.get(outer.back)?.transitions.push(bounded);
    }
  }

  const runOnce = new Set<string>();
  const pastHeads = new Map<string, Set<string>>();
  for (const [id, { paths }] of loops.length > 0 ? joins : []) {
    const after = reachedFrom(id, (from) => transitionsFrom(graph, from));
    const repeats = ({ back }: Loop): boolean => {
      if (after.has(back.from)) return true;
      const pastHead = pastHeads.get(back.to) ?? reachedFrom(back.to, (from) => onward(graph, order, from));
      pastHeads.set(back.to, pastHead);
      return paths.every((path) => path.some(({ from }) => pastHead.has(from)));
    };
    const repeating = loops.filter(repeats);
    if (repeating.length === loops.length) continue;
    runOnce.add(id);
    for (const { back } of repeating) rounds.get(back)?.joins.push(id);
  }
  const inner = new Set(loops.flatMap((loop) => (isForEach(loop) ? [] : (rounds.get(loop.back)?.transitions ?? []))));
  const around = (id: string): Loop[] => innermost(holding(id)).filter((loop) => !isForEach(loop));
  return { rounds, inner, runOnce, limitsAhead: findLimitsAhead(graph, order, joins), around };
}

function findLimitsAhead(
  graph: Graph,
  order: RunningOrder,
  joins: ReadonlyMap<string, Join>,
): Map<Transition, LimitAhead> {
  /** Follows steps that have one way to continue, up to a wire with a limit. */
  function follow(entry: Transition): LimitAhead | undefined {
    const steps = new Set([entry.to]);
    for (const id of steps) {
      const node = graph.steps.get(id);
      const [port, ...otherPorts] = node ? portsOf(node).filter((one) => !isFailure(one)) : [];
      const leaving = transitionsFrom(graph, id);
      if (otherPorts.length > 0 || joins.has(id) || leaving.some((one) => one.port !== port?.id)) return undefined;
      const [next, ...parallel] = leaving.filter(({ whenExhausted }) => !whenExhausted);
      if (!next || parallel.length > 0) return undefined;
      if (next.maxIterations !== undefined) return { limit: next, steps: [...steps] };
      steps.add(next.to);
    }
  }

  const limitsAhead = new Map<Transition, LimitAhead>();
  if (order.loops.size === 0) return limitsAhead;
  for (const { id } of order.steps) {
    if (transitionsByPort(graph, id).size < 2) continue;
    const ways = transitionsFrom(graph, id).map((entry) => ({ entry, ahead: follow(entry) }));
    for (const { entry, ahead } of ways) {
      // If every way leads to the limit, the step is no check, and the loop's last round is as useful as the others.
      const hasOtherWay = ways.some((other) => other.ahead?.limit !== ahead?.limit);
      if (ahead && hasOtherWay) limitsAhead.set(entry, ahead);
    }
  }
  return limitsAhead;
}

const onward = (graph: Graph, order: RunningOrder, id: string): Transition[] =>
  transitionsFrom(graph, id).filter((transition) => !order.loops.has(transition));

function reachedFrom(first: string, next: (id: string) => Transition[]): Set<string> {
  const reached = new Set([first]);
  for (const id of reached) for (const { to } of next(id)) reached.add(to);
  return reached;
}

function loopBy(back: Transition, graph: Graph, order: RunningOrder, numbers: Map<string, number>): Loop {
  const last = numbers.get(back.from) ?? 0;
  const pastHead = reachedFrom(back.to, (id) =>
    onward(graph, order, id).filter(({ to }) => (numbers.get(to) ?? 0) <= last),
  );
  const members = new Set([back.from]);
  for (const id of members) {
    for (const { from } of order.incoming.get(id) ?? []) if (pastHead.has(from)) members.add(from);
  }
  const tail = [back.from];
  for (const id of tail) {
    const [only, ...others] = order.incoming.get(id) ?? [];
    const goesStraightOn = id !== back.to && transitionsByPort(graph, id).size === 1;
    if (only && others.length === 0 && goesStraightOn) tail.push(only.from);
  }
  return { back, members, tail: tail.reverse() };
}

/** The outer loop goes back further; or it goes back to the same step, and that is decided later. */
function encloses(outer: Loop, inner: Loop): boolean {
  if (outer.back.to !== inner.back.to) return outer.members.has(inner.back.to);
  return outer.members.has(inner.tail[0] ?? '') && !inner.members.has(outer.tail[0] ?? '');
}

const innermost = (loops: Loop[]): Loop[] => loops.filter((loop) => !loops.some((other) => encloses(loop, other)));
