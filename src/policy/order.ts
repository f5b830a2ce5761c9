import { hooksMissingFollower } from '../workflow/checks/hook-places.ts';
import { depthsOf } from '../workflow/graph/depths.ts';
import type { McpHook } from '../workflow/hooks.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import { groupBy, mapKeeping } from '../workflow/values.ts';
import type { PhasedFlow } from './phases.ts';
import type { FollowRule } from './policies.ts';

const keyOf = ({ origin }: McpHook): string => (origin ? pluginHookKey(origin) : '');

/** The hooks that `key` must follow. */
export const prerequisitesOf = (key: string, rules: FollowRule[]): string[] => [
  ...new Set(rules.filter(({ later, required }) => required && later === key).map(({ earlier }) => earlier)),
];

/**
 * The enabled hooks that the hook `key` must follow, but after which it does not run. The list is empty if the workflow
 * has no enabled copy of `key`.
 */
function unfollowed(phased: PhasedFlow, hooks: McpHook[], key: string, rules: FollowRule[]): McpHook[] {
  const keys = prerequisitesOf(key, rules);
  const enabled = hooks.filter((hook) => hook.enabled);
  const own = enabled.filter((hook) => keyOf(hook) === key);
  const leaders = enabled.filter((hook) => keys.includes(keyOf(hook)));
  return leaders.length > 0 && own.length > 0 ? hooksMissingFollower(phased, enabled, leaders, own) : [];
}

/**
 * The steps that need another copy of the hook `key`: a hook that it must follow runs there, and no copy runs later.
 * That happens, for example, if the phase `validate` comes before `execute`.
 */
export function stepsMissingFollower(phased: PhasedFlow, hooks: McpHook[], key: string, rules: FollowRule[]): string[] {
  const left = unfollowed(phased, inRuleOrder(hooks, rules), key, rules);
  return [...new Set(left.flatMap(({ when }) => when.nodeId ?? []))];
}

/**
 * Whether `key` is listed before a hook that it must follow on the same trigger. It is if sorting the list leaves fewer
 * hooks that it fails to follow.
 */
export const isOutOfOrder = (phased: PhasedFlow, hooks: McpHook[], key: string, rules: FollowRule[]): boolean =>
  unfollowed(phased, hooks, key, rules).length > unfollowed(phased, inRuleOrder(hooks, rules), key, rules).length;

/**
 * Hooks on one trigger run in list order, so this reorders the hooks that a rule names. The others keep their
 * index.
 */
export function inRuleOrder(hooks: McpHook[], rules: FollowRule[]): McpHook[] {
  const { depths } = depthsOf(rules);
  const depthOf = (hook: McpHook): number => depths.get(keyOf(hook)) ?? 0;
  const triggerOf = ({ when }: McpHook): string => `${when.event} ${when.nodeId} ${when.tool}`;
  const ruled = hooks.filter((hook) => depths.has(keyOf(hook)));
  // The places that a trigger's ruled hooks have in the list are filled again, with those hooks in sorted order.
  const queues = groupBy(
    ruled.toSorted((a, b) => depthOf(a) - depthOf(b)),
    triggerOf,
  );
  return mapKeeping(hooks, (hook) => {
    if (!depths.has(keyOf(hook))) return hook;
    return queues.get(triggerOf(hook))?.shift() ?? hook;
  });
}
