import { hooksMissingFollower } from '../workflow/checks/hook-places.ts';
import { depthsOf } from '../workflow/graph/depths.ts';
import type { McpHook } from '../workflow/hooks.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import { groupBy, mapKeeping } from '../workflow/values.ts';
import type { PhasedFlow } from './phases.ts';
import type { FollowRule } from './policies.ts';

/** A hook that came from no plugin gets an empty key, which no rule names. */
const keyOf = ({ origin }: McpHook): string => (origin ? pluginHookKey(origin) : '');

/** The hooks that `key` must follow. */
export const prerequisitesOf = (key: string, rules: FollowRule[]): string[] => [
  ...new Set(rules.filter(({ later, required }) => required && later === key).map(({ earlier }) => earlier)),
];

/**
 * The enabled hooks that the hook `key` must follow, but after which it does not run. The list is empty if the workflow
 * has no enabled hook `key`.
 */
function unfollowedPrerequisites(
  phasedFlow: PhasedFlow,
  hooks: McpHook[],
  key: string,
  rules: FollowRule[],
): McpHook[] {
  const prerequisiteKeys = prerequisitesOf(key, rules);
  const enabled = hooks.filter((hook) => hook.enabled);
  const followers = enabled.filter((hook) => keyOf(hook) === key);
  const prerequisites = enabled.filter((hook) => prerequisiteKeys.includes(keyOf(hook)));
  if (prerequisites.length === 0 || followers.length === 0) return [];
  return hooksMissingFollower(phasedFlow, enabled, prerequisites, followers);
}

/**
 * The steps that need the hook `key` too: a hook that it must follow runs there, and it does not run later.
 * That happens, for example, if the phase `validate` comes before `execute`.
 */
export function stepsWhereRulesDemandHook(
  phasedFlow: PhasedFlow,
  hooks: McpHook[],
  key: string,
  rules: FollowRule[],
): string[] {
  const unfollowed = unfollowedPrerequisites(phasedFlow, inRuleOrder(hooks, rules), key, rules);
  return [...new Set(unfollowed.flatMap(({ when }) => when.nodeId ?? []))];
}

/**
 * Whether `key` is listed before a hook that it must follow on the same trigger. It is if sorting the list leaves fewer
 * hooks that it fails to follow.
 */
export function isOutOfOrder(phasedFlow: PhasedFlow, hooks: McpHook[], key: string, rules: FollowRule[]): boolean {
  const asListed = unfollowedPrerequisites(phasedFlow, hooks, key, rules);
  const whenSorted = unfollowedPrerequisites(phasedFlow, inRuleOrder(hooks, rules), key, rules);
  return whenSorted.length < asListed.length;
}

/**
 * Hooks on one trigger run in list order, so this reorders the hooks that a rule names. The others keep their
 * index.
 */
export function inRuleOrder(hooks: McpHook[], rules: FollowRule[]): McpHook[] {
  const { depths } = depthsOf(rules);
  const depthOf = (hook: McpHook): number => depths.get(keyOf(hook)) ?? 0;
  const triggerOf = ({ when }: McpHook): string => `${when.event} ${when.nodeId} ${when.tool}`;
  const isNamedByRule = (hook: McpHook): boolean => depths.has(keyOf(hook));
  const sorted = hooks.filter(isNamedByRule).sort((a, b) => depthOf(a) - depthOf(b));
  const sortedByTrigger = groupBy(sorted, triggerOf);
  return mapKeeping(hooks, (hook) => {
    if (!isNamedByRule(hook)) return hook;
    // This place in the list goes to the next sorted hook that has the same trigger.
    return sortedByTrigger.get(triggerOf(hook))?.shift() ?? hook;
  });
}
