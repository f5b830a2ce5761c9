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

/** Patches those of `hooks` that are in the draft. Returns whether there were any. */
function patchHooks(draft: HookDraft, hooks: McpHook[], patch: Partial<McpHook>): boolean {
  if (hooks.length === 0) return false;
  const ids = new Set(hooks.map(({ id }) => id));
  draft.hooks = draft.hooks.map((hook) => (ids.has(hook.id) ? { ...hook, ...patch } : hook));
  return true;
}

/** Gives the copies the inputs that the user typed. Returns whether any changed. */
function applyInputs(draft: HookDraft, copies: McpHook[], inputs: string[]): boolean {
  const outdated = copies.filter((copy) => canonicalJson(copy.inputs) !== canonicalJson(inputs));
  return patchHooks(draft, outdated, { inputs });
}

/** Makes the copies enabled and required again. Returns whether any changed. */
function restoreRequired(draft: HookDraft, copies: McpHook[], hook: SelectedPluginHook): boolean {
  const weakened = copies.filter(({ enabled, required }) => !enabled || !required);
  const failureMode = hook.failureMode ?? 'fail_workflow';
  return patchHooks(draft, weakened, { enabled: true, required: true, failureMode });
}

/** Adds a copy of the hook after each of the steps. */
function addCopies(draft: HookDraft, hook: SelectedPluginHook, stepIds: string[]): void {
  const claimId = nameClaimer(draft.hooks.map(({ id }) => id));
  const copies = stepIds.map((stepId) => toMcpHook(hook, claimId(pluginHookId(hook, hook.phase)), stepId));
  draft.hooks = [...draft.hooks, ...copies];
  draft.added = [...draft.added, ...copies];
}

/**
 * Adds the hook to the draft where it is missing. A required hook is also enabled and moved back into its phase.
 * `existing` holds the copies of it that the workflow already has.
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
  const server = first?.action.serverId ?? hook.server;
  const inputs = typedInputs ?? (Array.isArray(first?.inputs) ? first.inputs : hook.inputs);
  // The steps that the hook follows. Moving and adding copies keep this list up to date.
  const nodeIds = existing.flatMap(({ when }) => when.nodeId ?? []);
  const outcome = (status: DraftOutcome['status']): DraftOutcome => ({ status, nodeIds, server, inputs });

  const hasNewInputs = typedInputs !== undefined && applyInputs(draft, existing, typedInputs);
  const existingStatus = hasNewInputs ? 'change' : 'present';
  const phaseEnds = placed.anchorsOf(hook.phase);
  if (first && !hook.required) return outcome(existingStatus);
  if (hook.skipped) return outcome('skipped');
  if (hook.leftOut) return outcome('leftOut');
  if (!first && phaseEnds.length === 0) return outcome('unplaced');

  const isRestored = restoreRequired(draft, existing, hook);

  const [firstEnd] = phaseEnds;
  const isMoved = firstEnd !== undefined && isMisplaced(placed.phased, hook.phase, existing);
  if (isMoved) {
    patchHooks(draft, existing.slice(0, 1), { when: { event: 'afterStep', nodeId: firstEnd } });
    // The new step replaces the one that the hook followed, if it followed any.
    if (first?.when.nodeId !== undefined) nodeIds.shift();
    nodeIds.unshift(firstEnd);
  }

  // A phase that ends on several branches needs the hook on each, unless the user moved it to another valid step.
  const endIds = new Set(phaseEnds);
  const coveredIds = new Set(nodeIds);
  const isMovedByUser = !isMoved && existing.some(({ when }) => !endIds.has(when.nodeId ?? ''));
  const uncoveredEnds = isMovedByUser ? [] : phaseEnds.filter((id) => !coveredIds.has(id));
  const configured = { ...hook, server, inputs };
  addCopies(draft, configured, uncoveredEnds);
  // A policy may also demand that this hook follows another one.
  const unfollowedSteps = stepsMissingFollower(placed.phased, draft.hooks, hook.key, rules);
  addCopies(draft, configured, unfollowedSteps);
  nodeIds.push(...uncoveredEnds, ...unfollowedSteps);

  if (uncoveredEnds.length + unfollowedSteps.length > 0) return outcome('add');
  if (isMoved || isOutOfOrder(placed.phased, draft.hooks, hook.key, rules)) return outcome('move');
  return outcome(isRestored ? 'restore' : existingStatus);
}
