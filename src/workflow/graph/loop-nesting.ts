// Finds a flow's loops, and which are inside which. Every case of a large switch may lead back to one step, so loops
// with the same head are handled together, and are never compared in pairs.
import { groupBy } from '../values.ts';
import { type Graph, reachedFrom, type Transition, transitionsFrom } from './graph.ts';
import { forwardTransitions, type RunningOrder } from './order.ts';

export interface Loop {
  /** The transition that makes the loop repeat. Its target is the loop's head. */
  back: Transition;
  /** The steps on the paths from the head to that transition. */
  members: ReadonlySet<string>;
  /** The steps that lead straight to the back transition. The first decides whether the loop repeats. */
  stepsFromDecisionToRepeat: string[];
  /** The loops around this one. They go back further, or have the same head and decide later whether to repeat. */
  outerLoops: Loop[];
}

export interface LoopNesting {
  loops: Loop[];
  /** The loops that contain each step. */
  byMember: ReadonlyMap<string, Loop[]>;
}

const headOf = ({ back }: Loop): string => back.to;

const decidingStepOf = ({ stepsFromDecisionToRepeat, back }: Loop): string => stepsFromDecisionToRepeat[0] ?? back.from;

export function nestLoops(graph: Graph, order: RunningOrder): LoopNesting {
  const possibleMembersByHead = findPossibleMembersByHead(graph, order);
  const loops = [...order.loops].map(
    (back): Loop => ({
      back,
      members: membersOf(back, order, possibleMembersByHead.get(back.to)),
      stepsFromDecisionToRepeat: findStepsFromDecisionToRepeat(back, graph, order),
      outerLoops: [],
    }),
  );
  const byMember = indexByMember(loops);
  for (const [head, sameHead] of groupBy(loops, headOf)) setOuterLoops(head, sameHead, byMember);
  return { loops, byMember };
}

/** Those of these loops that have none of the others inside them. */
export function innermost(loops: Loop[]): Loop[] {
  const deepestFirst = loops.toSorted((a, b) => b.outerLoops.length - a.outerLoops.length);
  const outerLoops = new Set<Loop>();
  for (const loop of deepestFirst) {
    // The loops around an outer loop are already listed. Listing them again would take cubic time.
    if (outerLoops.has(loop)) continue;
    for (const outer of loop.outerLoops) outerLoops.add(outer);
  }
  return loops.filter((loop) => !outerLoops.has(loop));
}

/** For each loop's head, the steps that it leads to, as far as the last one that goes back to it. */
function findPossibleMembersByHead(graph: Graph, order: RunningOrder): Map<string, Set<string>> {
  const positions = new Map(order.steps.map(({ id }, index) => [id, index]));
  const positionOf = (id: string): number => positions.get(id) ?? 0;
  const byHead = new Map<string, Set<string>>();
  for (const [head, waysBack] of groupBy(order.loops, ({ to }) => to)) {
    // A step cannot lead to an earlier one in the running order, so the walk need not go further.
    const lastPosition = waysBack.reduce((last, { from }) => Math.max(last, positionOf(from)), 0);
    const onward = (id: string): Transition[] =>
      forwardTransitions(graph, order, id).filter(({ to }) => positionOf(to) <= lastPosition);
    byHead.set(head, reachedFrom(head, onward));
  }
  return byHead;
}

/** A loop's members are the steps after its head that also lead to its back transition. */
function membersOf(back: Transition, order: RunningOrder, possibleMembers?: ReadonlySet<string>): Set<string> {
  const members = new Set([back.from]);
  // The loop also visits the steps that it adds.
  for (const id of members) {
    for (const { from } of order.incoming.get(id) ?? []) {
      if (possibleMembers?.has(from)) members.add(from);
    }
  }
  return members;
}

/**
 * The steps that lead straight to a loop's wire back, in running order: `test, fix` in `build → test → fix → build`, if
 * `test` branches. The first is the last step that branches or where paths meet, or else the loop's first step.
 */
function findStepsFromDecisionToRepeat(back: Transition, graph: Graph, order: RunningOrder): string[] {
  const steps = [back.from];
  for (const id of steps) {
    const [arrival, secondArrival] = order.incoming.get(id) ?? [];
    if (!arrival || secondArrival) break;
    if (id === back.to || leavesBySeveralPorts(graph, id)) break;
    steps.push(arrival.from);
  }
  return steps.reverse();
}

function leavesBySeveralPorts(graph: Graph, id: string): boolean {
  const leaving = transitionsFrom(graph, id);
  return leaving.some(({ port }) => port !== leaving[0]?.port);
}

function indexByMember(loops: Loop[]): Map<string, Loop[]> {
  const byMember = new Map<string, Loop[]>();
  for (const loop of loops) {
    for (const id of loop.members) {
      if (!byMember.has(id)) byMember.set(id, []);
      byMember.get(id)?.push(loop);
    }
  }
  return byMember;
}

/**
 * Sets `outerLoops` on the loops that go back to the step `head`. A loop that passes `head` and goes back further is
 * around them all. Among themselves, the one that decides later whether to repeat is the outer one:
 * `build → lint → test → build` is around `build → lint → build`.
 */
function setOuterLoops(head: string, loops: Loop[], byMember: LoopNesting['byMember']): void {
  const goingBackFurther = byMember.get(head)?.filter((other) => headOf(other) !== head) ?? [];
  for (const [decidingStep, loopsDecidedThere] of groupBy(loops, decidingStepOf)) {
    const passingThrough = loopsPassingThrough(decidingStep, head, byMember);
    for (const loop of loopsDecidedThere) {
      // A loop that passes this one's deciding step, and has its own outside this loop, decides later.
      const decidingLater = passingThrough.filter((other) => decidesOutside(other, loop));
      loop.outerLoops = [...goingBackFurther, ...decidingLater];
    }
  }
}

/** The loops back to `head` that contain the step, but decide at another step whether to repeat. */
function loopsPassingThrough(stepId: string, head: string, byMember: LoopNesting['byMember']): Loop[] {
  const around = byMember.get(stepId) ?? [];
  return around.filter((loop) => headOf(loop) === head && decidingStepOf(loop) !== stepId);
}

const decidesOutside = (loop: Loop, inner: Loop): boolean => !inner.members.has(decidingStepOf(loop));
