import { coveredNodeIds } from '../workflow/flows.ts';
import { depthsOf } from '../workflow/graph/depths.ts';
import type { McpHook } from '../workflow/hooks.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import { groupBy } from '../workflow/values.ts';
import { type PhasedFlow, reachOf } from './phases.ts';
import type { FollowRule } from './policies.ts';

const keyOf = ({ origin }: McpHook): string => (origin ? pluginHookKey(origin) : '');

/** The steps at which a hook that `key` must follow runs with no `key` to come, as when `validate` precedes `execute`. */
export function stepsLeftUnfollowed(phased: PhasedFlow, hooks: McpHook[], key: string, rules: FollowRule[]): string[] {
  const leaders = new Set(
    rules.filter(({ later, required }) => required && later === key).map(({ earlier }) => earlier),
  );
  const enabled = hooks.filter((hook) => hook.enabled);
  const own = enabled.filter((hook) => keyOf(hook) === key);
  if (leaders.size === 0 || own.length === 0 || own.some(({ when }) => when.event === 'workflowEnd')) return [];
  const followed = reachOf(
    phased,
    own.flatMap(({ when }) => when.nodeId ?? []),
    'before',
  );
  const steps = enabled.flatMap((hook) => (leaders.has(keyOf(hook)) && hook.when.nodeId) || []);
  return [...new Set(steps)].filter((id) => !coveredNodeIds(phased.flow, id).some((step) => followed.has(step)));
}

/** Hooks on one trigger run in list order. Those that a rule names trade places to obey it; the others stay. */
export function inRuleOrder(hooks: McpHook[], rules: FollowRule[]): McpHook[] {
  const { depths } = depthsOf(rules);
  const depthOf = (hook: McpHook): number => depths.get(keyOf(hook)) ?? 0;
  const triggerOf = ({ when }: McpHook): string => `${when.event} ${when.nodeId} ${when.tool}`;
  const ruled = hooks.filter((hook) => depths.has(keyOf(hook)));
  const queues = groupBy(
    ruled.toSorted((a, b) => depthOf(a) - depthOf(b)),
    triggerOf,
  );
  return hooks.map((hook) => (depths.has(keyOf(hook)) && queues.get(triggerOf(hook))?.shift()) || hook);
}
