// Finds where a policy's hooks run: in which phase, and in which order.
import type { Flow } from '../document.ts';
import { coveredNodeIds, nodesById, phaseOf } from '../flows.ts';
import type { RunningOrder } from '../graph/order.ts';
import { isStepEvent, isToolEvent, type McpHook } from '../hooks.ts';
import { isGroup, onlyIfOf } from '../node.ts';

interface OrderedFlow {
  flow: Flow;
  order: RunningOrder;
}

/** The steps at which a hook fires. */
export const stepsOfHook = (flow: Flow, { when }: McpHook): string[] =>
  isStepEvent(when.event) && when.nodeId !== undefined ? coveredNodeIds(flow, when.nodeId) : [];

/** Whether the hook is on a step that may be skipped. The hooks of a group fire even if its steps are skipped. */
export function mayBeSkipped(flow: Flow, { when }: McpHook): boolean {
  const node = nodesById(flow).get(when.nodeId ?? '');
  return node !== undefined && onlyIfOf(node) !== undefined;
}

/** The steps that lead to one of these. Loops do not count. */
function stepsBefore({ incoming }: RunningOrder, ids: Iterable<string>): Set<string> {
  const sourcesOf = (id: string): string[] => incoming.get(id)?.map(({ from }) => from) ?? [];
  const before = new Set([...ids].flatMap(sourcesOf));
  // The loop also visits the steps that it adds.
  for (const id of before) {
    for (const source of sourcesOf(id)) before.add(source);
  }
  return before;
}

/** `elsewhere` is before the phase, or on an event that has no step, such as a tool call. */
type PhasePosition = 'within' | 'after' | 'elsewhere';

/**
 * Returns a function that says where a hook fires relative to a phase. If no step has the phase, every step counts
 * as within it. A hook that fires before the phase, or on an event that has no step, is `elsewhere`.
 */
export function positionInPhase({ flow, order }: OrderedFlow, phase: string): (hook: McpHook) => PhasePosition {
  const members = new Set(order.steps.filter((node) => phaseOf(flow, node) === phase).map(({ id }) => id));
  const earlier = stepsBefore(order, members);
  return (hook) => {
    if (hook.when.event === 'workflowEnd') return 'after';
    if (!isStepEvent(hook.when.event)) return 'elsewhere';
    // The hook's own node counts too, because a group can have the phase while each of its steps names another.
    const stepOrGroup = nodesById(flow).get(hook.when.nodeId ?? '');
    const nodeHasPhase = stepOrGroup && phaseOf(flow, stepOrGroup) === phase;
    const steps = stepsOfHook(flow, hook);
    const coversMember = steps.some((id) => members.has(id));
    if (members.size === 0 || nodeHasPhase || coversMember) return 'within';
    const firesEarlier = steps.some((id) => earlier.has(id));
    return firesEarlier ? 'elsewhere' : 'after';
  };
}

/** Whether there are hooks, and none of them is in the phase or at the workflow's end. */
export function isMisplaced(ordered: OrderedFlow, phase: string, hooks: McpHook[]): boolean {
  if (hooks.length === 0) return false;
  const positionOf = positionInPhase(ordered, phase);
  return !hooks.some((hook) => positionOf(hook) === 'within' || hook.when.event === 'workflowEnd');
}

/** Of two hooks that fire at the same step, or both at the workflow's end, the later one gets the higher number. */
type FiringOrder = (hook: McpHook) => number;

/**
 * Hooks fire at four moments of a step, in this order: the group's `beforeStep`, the step's `beforeStep`, the step's
 * `afterStep` and the group's `afterStep`. Hooks of the same moment fire in the order of `hooks`.
 */
function firingOrderIn(flow: Flow, hooks: McpHook[]): FiringOrder {
  const indexes = new Map(hooks.map((hook, index) => [hook, index]));
  function momentOf({ when }: McpHook): number {
    const isOnGroup = isGroup(nodesById(flow).get(when.nodeId ?? ''));
    if (when.event === 'beforeStep') return isOnGroup ? 0 : 1;
    return isOnGroup ? 3 : 2;
  }
  return (hook) => momentOf(hook) * hooks.length + (indexes.get(hook) ?? 0);
}

/**
 * Returns a function that says whether one of `followers` fires after a hook that fires at a step: either at a later
 * step, or later at the same one. A step that no run reaches needs no follower.
 */
function followerAfterStepChecker(
  { flow, order }: OrderedFlow,
  followers: McpHook[],
  firingOrderOf: FiringOrder,
): (hook: McpHook, stepId: string) => boolean {
  const lastFiringByStep = new Map<string, number>();
  for (const follower of followers) {
    for (const id of stepsOfHook(flow, follower)) {
      lastFiringByStep.set(id, Math.max(firingOrderOf(follower), lastFiringByStep.get(id) ?? 0));
    }
  }
  const stepsBeforeFollower = stepsBefore(order, lastFiringByStep.keys());
  const reached = new Set(order.steps.map(({ id }) => id));
  return (hook, stepId) => {
    if (!reached.has(stepId) || stepsBeforeFollower.has(stepId)) return true;
    const lastFiringHere = lastFiringByStep.get(stepId);
    return lastFiringHere !== undefined && lastFiringHere > firingOrderOf(hook);
  };
}

/**
 * A policy may require that a hook (a follower) fires after another (a leader). Returns the `leaders` after which none
 * of the `followers` fires. Both are subsets of `hooks`, whose order matters.
 */
export function hooksMissingFollower(
  orderedFlow: OrderedFlow,
  hooks: McpHook[],
  leaders: McpHook[],
  followers: McpHook[],
): McpHook[] {
  const { flow } = orderedFlow;
  const firingOrderOf = firingOrderIn(flow, hooks);
  const isFollowedAt = followerAfterStepChecker(orderedFlow, followers, firingOrderOf);
  const followerAtEnd = followers.findLast(({ when }) => when.event === 'workflowEnd');

  function isFollowed(leader: McpHook): boolean {
    const { event } = leader.when;
    // Only a follower at the end can follow a leader there. One hook may be both, hence `>=`.
    if (event === 'workflowEnd')
      return followerAtEnd !== undefined && firingOrderOf(followerAtEnd) >= firingOrderOf(leader);
    // A follower at the end of the workflow fires after every earlier leader. A leader on a tool call has no fixed
    // place in the flow, so its order cannot be checked and is accepted.
    if (followerAtEnd || isToolEvent(event)) return true;
    // On a group, a leader fires before the first member, so a follower after any member is late enough. Or it fires
    // after the last member, and then a follower must come after all of them.
    const steps = stepsOfHook(flow, leader);
    if (event === 'beforeStep') return steps.some((id) => isFollowedAt(leader, id));
    return steps.every((id) => isFollowedAt(leader, id));
  }
  return leaders.filter((leader) => !isFollowed(leader));
}
