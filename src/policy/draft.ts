import type { Workflow } from '../workflow/document.ts';
import { coveredNodeIds, nodesById, phaseOf } from '../workflow/flows.ts';
import { depthsOf } from '../workflow/graph/depths.ts';
import type { McpHook } from '../workflow/hooks.ts';
import { nameClaimer } from '../workflow/names.ts';
import { pluginHookId, pluginHookKey, toMcpHook } from '../workflow/plugin-hook.ts';
import { groupBy } from '../workflow/values.ts';
import { type PhasedFlow, reachOf } from './phases.ts';
import type { Placed } from './placement.ts';
import type { FollowRule } from './policies.ts';
import type { ReviewedPluginHook } from './review.ts';
import type { SelectedPluginHook } from './selection.ts';

/** The workflow's hooks while an injection is worked out. */
export interface Draft {
  hooks: McpHook[];
  added: McpHook[];
}

export type Outcome = Pick<ReviewedPluginHook, 'status' | 'nodeIds' | 'server' | 'inputs'>;

/** The hooks that already stand for `wanted`: in its phase, moved from there, or anywhere if there is no such phase. */
export function existingHooks(workflow: Workflow, wanted: SelectedPluginHook, hasPhase: boolean): McpHook[] {
  const id = pluginHookId(wanted, wanted.phase);
  return (workflow.mcpHooks ?? []).filter((hook) => {
    if (!hook.origin || pluginHookKey(hook.origin) !== wanted.key) return false;
    const step = nodesById(workflow).get(hook.when.nodeId ?? '');
    return !hasPhase || hook.id === id || (step && phaseOf(workflow, step) === wanted.phase);
  });
}

/** Brings one hook into the draft: adds what is lacking, and switches back on what is required. */
export function putInDraft(
  draft: Draft,
  hook: SelectedPluginHook,
  existing: McpHook[],
  placed: Placed,
  rules: FollowRule[],
): Outcome {
  const [first] = existing;
  const nodeIds = existing.flatMap(({ when }) => when.nodeId ?? []);
  const outcome = (status: Outcome['status']): Outcome => ({
    status,
    nodeIds,
    server: first?.action.serverId ?? hook.server,
    inputs: Array.isArray(first?.inputs) ? first.inputs : hook.inputs,
  });
  const anchors = placed.anchorsOf(hook.phase);
  if (first && !hook.required) return outcome('present');
  if (hook.skipped || hook.leftOut) return outcome(hook.skipped ? 'skipped' : 'leftOut');
  if (!first && anchors.length === 0) return outcome('unplaced');

  const lapsed = existing.filter(({ enabled, required }) => !(enabled && required));
  const restored = { enabled: true, required: true, failureMode: hook.failureMode ?? 'fail_workflow' };
  draft.hooks = draft.hooks.map((other) => (lapsed.includes(other) ? { ...other, ...restored } : other));

  const claim = nameClaimer(draft.hooks.map(({ id }) => id));
  const addedBefore = draft.added.length;
  function addAfter(steps: string[]): void {
    const source = { ...hook, ...outcome('add') };
    const hooks = steps.map((nodeId) => toMcpHook(source, claim(pluginHookId(hook, hook.phase)), nodeId));
    draft.hooks = [...draft.hooks, ...hooks];
    draft.added = [...draft.added, ...hooks];
    nodeIds.push(...steps);
  }
  // A phase that ends on several branches needs the hook on each, unless the user has moved it.
  const isUnmoved = existing.every(({ when }) => anchors.includes(when.nodeId ?? ''));
  if (isUnmoved) addAfter(anchors.filter((id) => !nodeIds.includes(id)));
  addAfter(stepsLeftUnfollowed(placed.phased, draft.hooks, hook.key, rules));
  return outcome(draft.added.length > addedBefore ? 'add' : lapsed.length > 0 ? 'restore' : 'present');
}

const keyOf = ({ origin }: McpHook): string => (origin ? pluginHookKey(origin) : '');

/** The steps at which a hook that `key` must follow runs with no `key` to come, as when `validate` precedes `execute`. */
function stepsLeftUnfollowed(phased: PhasedFlow, hooks: McpHook[], key: string, rules: FollowRule[]): string[] {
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
