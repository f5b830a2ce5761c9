import { isMisplaced } from '../workflow/checks/hook-places.ts';
import type { Workflow } from '../workflow/document.ts';
import { nodesById, phaseOf } from '../workflow/flows.ts';
import type { McpHook } from '../workflow/hooks.ts';
import { nameClaimer } from '../workflow/names.ts';
import { pluginHookId, pluginHookKey, toMcpHook } from '../workflow/plugin-hook.ts';
import { canonicalJson } from '../workflow/values.ts';
import { isOutOfOrder, stepsMissingFollower } from './order.ts';
import type { Placed } from './placement.ts';
import type { FollowRule } from './policies.ts';
import type { ReviewedPluginHook } from './review.ts';
import type { SelectedPluginHook } from './selection.ts';

/** The workflow's hooks while an injection is worked out. */
export interface HookDraft {
  hooks: McpHook[];
  added: McpHook[];
}

export type DraftOutcome = Pick<ReviewedPluginHook, 'status' | 'nodeIds' | 'server' | 'inputs'>;

/** Finds the workflow's copies of `wanted`: those in its phase or moved from it, or all if the phase is missing. */
export function existingHooks(workflow: Workflow, wanted: SelectedPluginHook, hasPhase: boolean): McpHook[] {
  const id = pluginHookId(wanted, wanted.phase);
  return (workflow.mcpHooks ?? []).filter((hook) => {
    if (!hook.origin || pluginHookKey(hook.origin) !== wanted.key) return false;
    const step = nodesById(workflow).get(hook.when.nodeId ?? '');
    return !hasPhase || hook.id === id || (step && phaseOf(workflow, step) === wanted.phase);
  });
}

/**
 * Adds the hook to the draft where it is missing. A required hook is also enabled and moved back into its phase.
 */
export function ensureHook(
  draft: HookDraft,
  hook: SelectedPluginHook,
  existing: McpHook[],
  placed: Placed,
  rules: FollowRule[],
  typedInputs: string[] | undefined,
): DraftOutcome {
  const [first] = existing;
  const nodeIds = existing.flatMap(({ when }) => when.nodeId ?? []);
  const outcome = (status: DraftOutcome['status']): DraftOutcome => ({
    status,
    nodeIds,
    server: first?.action.serverId ?? hook.server,
    inputs: typedInputs ?? (Array.isArray(first?.inputs) ? first.inputs : hook.inputs),
  });
  /** Patches the existing hooks for which `needsPatch` is true. Returns whether there were any. */
  function patchExisting(needsPatch: (one: McpHook) => boolean, patch: Partial<McpHook>): boolean {
    const ids = new Set(existing.filter(needsPatch).map(({ id }) => id));
    if (ids.size > 0) draft.hooks = draft.hooks.map((other) => (ids.has(other.id) ? { ...other, ...patch } : other));
    return ids.size > 0;
  }
  const isChanged =
    typedInputs &&
    patchExisting(({ inputs }) => canonicalJson(inputs) !== canonicalJson(typedInputs), { inputs: typedInputs });
  const existingStatus = isChanged ? 'change' : 'present';
  const anchors = placed.anchorsOf(hook.phase);
  if (first && !hook.required) return outcome(existingStatus);
  if (hook.skipped || hook.leftOut) return outcome(hook.skipped ? 'skipped' : 'leftOut');
  if (!first && anchors.length === 0) return outcome('unplaced');

  const isRestored = patchExisting(({ enabled, required }) => !(enabled && required), {
    enabled: true,
    required: true,
    failureMode: hook.failureMode ?? 'fail_workflow',
  });
  const [firstAnchor] = anchors;
  const isMoved = firstAnchor !== undefined && isMisplaced(placed.phased, hook.phase, existing);
  if (isMoved) {
    patchExisting((one) => one === first, { when: { event: 'afterStep', nodeId: firstAnchor } });
    // The new step replaces the one that the hook followed, if it followed any.
    const replacedCount = first?.when.nodeId === undefined ? 0 : 1;
    nodeIds.splice(0, replacedCount, firstAnchor);
  }

  const claim = nameClaimer(draft.hooks.map(({ id }) => id));
  const addedBefore = draft.added.length;
  function addAfter(steps: string[]): void {
    const source = { ...hook, ...outcome('add') };
    const hooks = steps.map((nodeId) => toMcpHook(source, claim(pluginHookId(hook, hook.phase)), nodeId));
    draft.hooks = [...draft.hooks, ...hooks];
    draft.added = [...draft.added, ...hooks];
    nodeIds.push(...steps);
  }
  // A phase that ends on several branches needs the hook on each, unless the user moved it to another valid step.
  const ends = new Set(anchors);
  const covered = new Set(nodeIds);
  const isUnmoved = existing.every(({ when }) => ends.has(when.nodeId ?? ''));
  if (isUnmoved || isMoved) addAfter(anchors.filter((id) => !covered.has(id)));
  addAfter(stepsMissingFollower(placed.phased, draft.hooks, hook.key, rules));
  if (draft.added.length > addedBefore) return outcome('add');
  if (isMoved || isOutOfOrder(placed.phased, draft.hooks, hook.key, rules)) return outcome('move');
  return outcome(isRestored ? 'restore' : existingStatus);
}
