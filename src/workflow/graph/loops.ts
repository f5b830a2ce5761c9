import { isFailure, loopOf, portsOf } from '../node.ts';
import { type Graph, reachedFrom, type Transition, transitionsByPort, transitionsFrom } from './graph.ts';
import type { Join } from './joins.ts';
import { innermost, type Loop, type LoopNesting, nestLoops } from './loop-nesting.ts';
import { forwardTransitions, type RunningOrder } from './order.ts';

/** What is reset each time that a loop repeats. */
interface ResetOnRepeat {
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
  resetOnRepeat: ReadonlyMap<Transition, ResetOnRepeat>;
  /** The transitions whose count is reset by an outer loop, other than a for-each. */
  resetByOuterLoop: ReadonlySet<Transition>;
  /** The joins that do not run again just because a loop reaches them again. */
  joinsThatRunOnce: ReadonlySet<string>;
  /** For each exit of a branching step that leads straight to a wire with a limit: that wire and the steps up to it. */
  limitsAhead: ReadonlyMap<Transition, LimitAhead>;
  /** The innermost loops that contain a step, not counting for-each loops. */
  innermostAround(id: string): Loop[];
}

/** Works out what a run must know about a flow's loops, such as what starts afresh each time that one repeats. */
export function findLoops(graph: Graph, order: RunningOrder, joins: ReadonlyMap<string, Join>): Loops {
  const nesting = nestLoops(graph, order);
  const { loops } = nesting;
  const restartedCounts = [...countsResetByOuterLoops(nesting, order)];
  const restartedByRetries = restartedCounts.filter(({ outer }) => !isForEach(outer, graph));
  const joinsToTrack = findJoinsToTrack(loops, graph, order, joins);
  const innermostByStep = innermostRetryLoopsByStep(nesting, graph);
  return {
    resetOnRepeat: resetsByBackTransition(loops, restartedCounts, joinsToTrack),
    resetByOuterLoop: new Set(restartedByRetries.map(({ transition }) => transition)),
    joinsThatRunOnce: new Set(joinsToTrack.map(({ joinId }) => joinId)),
    limitsAhead: findBranchesLeadingToLimit(graph, order, joins),
    innermostAround: (id) => innermostByStep.get(id) ?? [],
  };
}

/** A for-each repeats for a new item and not for another attempt, so counts of attempts leave it out. */
function isForEach({ back }: Loop, graph: Graph): boolean {
  const head = graph.steps.get(back.to);
  return head !== undefined && loopOf(head) !== undefined;
}

/**
 * For each step, the innermost loops around it, which tell how many attempts it gets. If the innermost is a for-each,
 * the step runs once for each item, so a retry further out does not tell that, and the step gets no loop.
 */
function innermostRetryLoopsByStep({ byMember }: LoopNesting, graph: Graph): Map<string, Loop[]> {
  const byStep = new Map<string, Loop[]>();
  for (const [id, around] of byMember) {
    const withoutForEach = innermost(around).filter((loop) => !isForEach(loop, graph));
    byStep.set(id, withoutForEach);
  }
  return byStep;
}

/** The count of `transition` starts again each time that the loop `outer` repeats. */
interface CountReset {
  outer: Loop;
  transition: Transition;
}

interface RepeatedJoin {
  joinId: string;
  /** The loops that may run the join again. */
  repeating: Loop[];
}

function resetsByBackTransition(
  loops: Loop[],
  countResets: CountReset[],
  joins: RepeatedJoin[],
): Map<Transition, ResetOnRepeat> {
  const resets = new Map(loops.map(({ back }): [Transition, ResetOnRepeat] => [back, { transitions: [], joins: [] }]));
  for (const { outer, transition } of countResets) resets.get(outer.back)?.transitions.push(transition);
  for (const { joinId, repeating } of joins) {
    for (const { back } of repeating) resets.get(back)?.joins.push(joinId);
  }
  return resets;
}

/** Lists each transition whose count starts again when a loop around it repeats. */
function* countsResetByOuterLoops(nesting: LoopNesting, order: RunningOrder): Iterable<CountReset> {
  // A loop that repeats resets the loops inside it.
  for (const loop of nesting.loops) {
    for (const outer of loop.outerLoops) yield { outer, transition: loop.back };
  }
  // It also resets the limits on forward transitions in those inner loops.
  const limited = [...order.incoming.values()].flat().filter(({ maxIterations }) => maxIterations !== undefined);
  for (const transition of limited) {
    for (const outer of loopsResettingLimit(transition, nesting)) yield { outer, transition };
  }
}

const containsTransition = ({ members }: Loop, { from, to }: Transition): boolean =>
  members.has(from) && members.has(to);

/**
 * A loop's limit may be on a wire inside it, such as `test → fix` in `test → fix → test`, and not on the wire back. It
 * then limits the innermost loop around that wire, or the first if there are several.
 */
function loopLimitedBy(limited: Transition, { byMember }: LoopNesting): Loop | undefined {
  const around = byMember.get(limited.to)?.filter((loop) => containsTransition(loop, limited)) ?? [];
  return innermost(around)[0];
}

/** The count of a limited wire inside a loop starts again when a loop further out repeats. Lists those outer loops. */
function loopsResettingLimit(limited: Transition, nesting: LoopNesting): Loop[] {
  const limitedLoop = loopLimitedBy(limited, nesting);
  if (!limitedLoop) return [];
  // An outer loop that returns to the same step and also passes this wire uses up the limit, and does not reset it.
  const sharesLimit = (outer: Loop): boolean =>
    outer.back.to === limitedLoop.back.to && containsTransition(outer, limited);
  return limitedLoop.outerLoops.filter((outer) => !sharesLimit(outer));
}

/** The joins for which a run must record whether they have run. That is needless if every loop runs one again. */
function findJoinsToTrack(
  loops: Loop[],
  graph: Graph,
  order: RunningOrder,
  joins: ReadonlyMap<string, Join>,
): RepeatedJoin[] {
  if (loops.length === 0) return [];
  return [...loopsRepeatingJoins(loops, graph, order, joins)].filter(
    ({ repeating }) => repeating.length < loops.length,
  );
}

/**
 * Lists, for each join, the loops that run it again: those that go back from after the join, and those that repeat all
 * of its parallel paths. A loop that retries only one of the paths is not among them.
 */
function* loopsRepeatingJoins(
  loops: Loop[],
  graph: Graph,
  order: RunningOrder,
  joins: ReadonlyMap<string, Join>,
): Iterable<RepeatedJoin> {
  const reachedByHead = new Map<string, Set<string>>();
  function stepsAfterHead(head: string): Set<string> {
    const reached = reachedByHead.get(head) ?? reachedFrom(head, (from) => forwardTransitions(graph, order, from));
    reachedByHead.set(head, reached);
    return reached;
  }

  function repeatsEveryPath({ back }: Loop, paths: Join['paths']): boolean {
    const repeatedSteps = stepsAfterHead(back.to);
    // A path reaches the join by just one of its possible arrivals.
    return paths.every((possibleArrivals) => possibleArrivals.some(({ from }) => repeatedSteps.has(from)));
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

/**
 * Finds the branches that lead straight to a wire with a limit, as in `test → fix → (at most 3 times) test`.
 * Once that limit is reached, a run skips the steps before the wire, since no test would follow the fix.
 */
function findBranchesLeadingToLimit(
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
    // If every branch leads to the same limit, the step does not decide whether to retry, so nothing may be skipped.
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
