import { isMisplaced } from '../workflow/checks/hook-places.ts';
import type { Workflow } from '../workflow/document.ts';
import { nodesById, phaseOf } from '../workflow/flows.ts';
import type { McpHook } from '../workflow/hooks.ts';
import { nameClaimer } from '../workflow/names.ts';
import { pluginHookId, pluginHookKey, toMcpHook } from '../workflow/plugin-hook.ts';
import { canonicalJson } from '../workflow/values.ts';
import { isOutOfOrder, stepsMissingFollower } from './order.ts';
import type { PhasedFlow } from './phases.ts';
import type { Placed } from './placement.ts';
import type { FollowRule } from './policies.ts';
import type { ReviewedPluginHook } from './review.ts';
import type { SelectedPluginHook } from './selection.ts';

/** The workflow's hooks while an injection is worked out. */
export interface HookDraft {
  hooks: McpHook[];
  added: McpHook[];
}

type DraftOutcome = Pick<ReviewedPluginHook, 'status' | 'nodeIds' | 'server' | 'inputs'>;
type Status = DraftOutcome['status'];

/**
 * Finds the workflow's copies of `wanted`. A copy counts if its step is in the wanted phase, or if its id shows that it
 * was added for that phase and moved since. If the workflow lacks the phase, every copy counts.
 */
export function existingHooks(workflow: Workflow, { phases }: PhasedFlow, wanted: SelectedPluginHook): McpHook[] {
  const copies = (workflow.mcpHooks ?? []).filter(({ origin }) => origin && pluginHookKey(origin) === wanted.key);
  if (!phases.has(wanted.phase)) return copies;
  const idForPhase = pluginHookId(wanted, wanted.phase);
  const isInPhase = ({ when }: McpHook): boolean => {
    const step = when.nodeId === undefined ? undefined : nodesById(workflow).get(when.nodeId);
    return step !== undefined && phaseOf(workflow, step) === wanted.phase;
  };
  return copies.filter((copy) => copy.id === idForPhase || isInPhase(copy));
}

/** Applies the patch to the draft's version of each of `hooks`. Returns false if `hooks` is empty. */
function patchHooks(draft: HookDraft, hooks: McpHook[], patch: Partial<McpHook>): boolean {
  if (hooks.length === 0) return false;
  const ids = new Set(hooks.map(({ id }) => id));
  draft.hooks = draft.hooks.map((hook) => (ids.has(hook.id) ? { ...hook, ...patch } : hook));
  return true;
}

/** Gives the copies the inputs that the user typed, if there are any. Returns whether a copy changed. */
function applyInputs(draft: HookDraft, copies: McpHook[], inputs: string[] | undefined): boolean {
  if (!inputs) return false;
  const outdated = copies.filter((copy) => canonicalJson(copy.inputs) !== canonicalJson(inputs));
  return patchHooks(draft, outdated, { inputs });
}

/**
 * Makes each disabled or optional copy enabled and required again, with the `failureMode` of a new required copy.
 * Returns whether there was such a copy.
 */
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

/** A hook that the task calls for. */
export interface WantedHook {
  hook: SelectedPluginHook;
  /** The copies of it that the workflow already has. */
  existing: McpHook[];
  /** The inputs that the user typed in the review. */
  typedInputs?: string[];
}

const stepIdsOf = (copies: McpHook[]): string[] => copies.flatMap(({ when }) => when.nodeId ?? []);

/** Moves the first copy to the end of the phase if the copies are misplaced. Returns the steps that they then follow. */
function moveIntoPhase(
  draft: HookDraft,
  { hook, existing }: WantedHook,
  placed: Placed,
): { isMoved: boolean; nodeIds: string[] } {
  const [firstEnd] = placed.anchorsOf(hook.phase);
  if (firstEnd === undefined || !isMisplaced(placed.phased, hook.phase, existing)) {
    return { isMoved: false, nodeIds: stepIdsOf(existing) };
  }
  patchHooks(draft, existing.slice(0, 1), { when: { event: 'afterStep', nodeId: firstEnd } });
  return { isMoved: true, nodeIds: [firstEnd, ...stepIdsOf(existing.slice(1))] };
}

/** Whether a copy is anywhere but at one of the `phaseEnds`, where an injection puts its copies. */
function hasCopyElsewhere(copies: McpHook[], phaseEnds: string[]): boolean {
  const endIds = new Set(phaseEnds);
  return copies.some(({ when }) => when.nodeId === undefined || !endIds.has(when.nodeId));
}

/** Restores, moves and adds copies until the hook runs wherever it must. The status is `present` if nothing changed. */
function placeCopies(
  draft: HookDraft,
  wanted: WantedHook,
  placed: Placed,
  rules: FollowRule[],
): { status: Status; nodeIds: string[] } {
  const { hook, existing } = wanted;
  const isRestored = restoreRequired(draft, existing, hook);
  const { isMoved, nodeIds } = moveIntoPhase(draft, wanted, placed);

  // A phase that ends on several branches needs the hook on each, unless the user moved it to another valid step.
  const phaseEnds = placed.anchorsOf(hook.phase);
  const coveredIds = new Set(nodeIds);
  const isMovedByUser = !isMoved && hasCopyElsewhere(existing, phaseEnds);
  const uncoveredEnds = isMovedByUser ? [] : phaseEnds.filter((id) => !coveredIds.has(id));
  addCopies(draft, hook, uncoveredEnds);
  // A policy may also demand that this hook follows another one.
  const unfollowedSteps = stepsMissingFollower(placed.phased, draft.hooks, hook.key, rules);
  addCopies(draft, hook, unfollowedSteps);

  const addedAt = [...uncoveredEnds, ...unfollowedSteps];
  if (addedAt.length > 0) return { status: 'add', nodeIds: [...nodeIds, ...addedAt] };
  // The whole list is sorted when the draft is applied, which moves a hook that is out of order.
  if (isMoved || isOutOfOrder(placed.phased, draft.hooks, hook.key, rules)) return { status: 'move', nodeIds };
  return { status: isRestored ? 'restore' : 'present', nodeIds };
}

/** The server and the inputs for new copies. A copy that the workflow already has overrides the manifest. */
function settingsOf({ hook, existing: [copy], typedInputs }: WantedHook): { server: string; inputs: string[] } {
  const storedInputs = Array.isArray(copy?.inputs) ? copy.inputs : hook.inputs;
  return { server: copy?.action.serverId ?? hook.server, inputs: typedInputs ?? storedInputs };
}

/** Adds the hook to the draft where it is missing. A required hook is also enabled and moved back into its phase. */
export function ensureHook(draft: HookDraft, wanted: WantedHook, placed: Placed, rules: FollowRule[]): DraftOutcome {
  const { hook, existing, typedInputs } = wanted;
  const settings = settingsOf(wanted);
  const hasNewInputs = applyInputs(draft, existing, typedInputs);
  const statusIfPresent = hasNewInputs ? 'change' : 'present';
  const withoutPlacing = (status: Status): DraftOutcome => ({ status, nodeIds: stepIdsOf(existing), ...settings });

  const hasCopy = existing.length > 0;
  // An optional hook that is already there stays as the user left it, even if it is disabled or moved.
  if (hasCopy && !hook.required) return withoutPlacing(statusIfPresent);
  // An optional hook is `skipped` if the user declined it, and `leftOut` if the workflow has none of its phases.
  if (hook.skipped) return withoutPlacing('skipped');
  if (hook.leftOut) return withoutPlacing('leftOut');
  // Without a step to follow, the hook waits until the user has answered the question about its phase.
  if (!hasCopy && placed.anchorsOf(hook.phase).length === 0) return withoutPlacing('unplaced');

  const configured = { ...wanted, hook: { ...hook, ...settings } };
  const { status, nodeIds } = placeCopies(draft, configured, placed, rules);
  return { status: status === 'present' ? statusIfPresent : status, nodeIds, ...settings };
}
