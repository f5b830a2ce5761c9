// Finds where a policy's hooks run: in which phase, and in which order.
import type { Flow } from '../document.ts';
import { coveredNodeIds, nodesById, phaseOf } from '../flows.ts';
import type { RunningOrder } from '../graph/order.ts';
import { isStepEvent, isToolEvent, type McpHook } from '../hooks.ts';
import { isGroup, onlyIfOf } from '../node.ts';

export interface OrderedFlow {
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

export type PhasePosition = 'within' | 'after' | 'elsewhere';

/**
 * Returns a function that says where a hook fires relative to a phase. If no step has the phase, every step counts
 * as within it.
 */
export function positionInPhase({ flow, order }: OrderedFlow, phase: string): (hook: McpHook) => PhasePosition {
  const members = new Set(order.steps.filter((node) => phaseOf(flow, node) === phase).map(({ id }) => id));
  const earlier = stepsBefore(order, members);
  return (hook) => {
    const steps = stepsOfHook(flow, hook);
    const node = nodesById(flow).get(hook.when.nodeId ?? '');
    if (hook.when.event === 'workflowEnd') return 'after';
    if (!isStepEvent(hook.when.event)) return 'elsewhere';
    const nodeHasPhase = node && phaseOf(flow, node) === phase;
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

/**
 * A policy may require that a hook (a follower) fires after another (a leader). Returns the `leaders` after which none
 * of the `followers` fires. Both are subsets of `hooks`, whose order matters.
 */
export function hooksMissingFollower(
  { flow, order }: OrderedFlow,
  hooks: McpHook[],
  leaders: McpHook[],
  followers: McpHook[],
): McpHook[] {
  const indexes = new Map(hooks.map((hook, index) => [hook, index]));
  /** Ranks the hooks of one step, or of the end, in firing order. A group's hooks fire outside the step's own. */
  function rankOf(hook: McpHook): number {
    const isOnGroup = isGroup(nodesById(flow).get(hook.when.nodeId ?? ''));
    const distance = isOnGroup ? 2 : 1;
    // The step itself is moment 0. A group's hooks are at -2 and 2, and the step's own are at -1 and 1.
    const moment = hook.when.event === 'beforeStep' ? -distance : distance;
    // Hooks of the same moment fire in the order of the list.
    return moment * hooks.length + (indexes.get(hook) ?? 0);
  }

  const lastFollowerRanks = new Map<string, number>();
  const lastFollowerRankAt = (stepId: string): number => lastFollowerRanks.get(stepId) ?? -Infinity;
  for (const follower of followers) {
    for (const id of stepsOfHook(flow, follower)) {
      lastFollowerRanks.set(id, Math.max(rankOf(follower), lastFollowerRankAt(id)));
    }
  }
  const stepsBeforeFollower = stepsBefore(order, lastFollowerRanks.keys());
  const followerAtEnd = followers.findLast(({ when }) => when.event === 'workflowEnd');
  const reached = new Set(order.steps.map(({ id }) => id));

  function isFollowed(leader: McpHook): boolean {
    const { event } = leader.when;
    if (event === 'workflowEnd') return followerAtEnd !== undefined && rankOf(followerAtEnd) >= rankOf(leader);
    // A follower at the end of the workflow fires after every earlier leader. A leader on a tool call has no fixed
    // place in the flow, so its order cannot be checked and is accepted.
    if (followerAtEnd || isToolEvent(event)) return true;
    // A leader at this step is in order if it never fires, or if a follower fires at a later step or later at this one.
    const isFollowedAt = (id: string): boolean =>
      !reached.has(id) || stepsBeforeFollower.has(id) || lastFollowerRankAt(id) > rankOf(leader);
    // On a group, a leader fires before the first member, so a follower after any member is late enough. Or it fires
    // after the last member, and then a follower must come after all of them.
    const steps = stepsOfHook(flow, leader);
    return event === 'beforeStep' ? steps.some(isFollowedAt) : steps.every(isFollowedAt);
  }
  return leaders.filter((leader) => !isFollowed(leader));
}
