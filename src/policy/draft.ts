import { isMisplaced } from '../workflow/checks/hook-places.ts';
import type { Workflow } from '../workflow/document.ts';
import { nodesById, phaseOf } from '../workflow/flows.ts';
import type { McpHook } from '../workflow/hooks.ts';
import { nameClaimer } from '../workflow/names.ts';
import { pluginHookId, pluginHookKey, toMcpHook } from '../workflow/plugin-hook.ts';
import { canonicalJson } from '../workflow/values.ts';
import { isOutOfOrder, stepsWhereRulesDemandHook } from './order.ts';
import type { PhasedFlow } from './phases.ts';
import type { PhasePlacement } from './placement.ts';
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
 * Finds the MCP hooks that were made from the plugin hook `wanted`. One counts if its step is in the wanted phase, or if
 * its id shows that it was added for that phase and moved since. If the workflow lacks the phase, they all count.
 */
export function existingHooks(workflow: Workflow, { phases }: PhasedFlow, wanted: SelectedPluginHook): McpHook[] {
  const mcpHooks = (workflow.mcpHooks ?? []).filter(({ origin }) => origin && pluginHookKey(origin) === wanted.key);
  if (!phases.has(wanted.phase)) return mcpHooks;
  const idForPhase = pluginHookId(wanted, wanted.phase);
  const isInPhase = ({ when }: McpHook): boolean => {
    const step = when.nodeId === undefined ? undefined : nodesById(workflow).get(when.nodeId);
    return step !== undefined && phaseOf(workflow, step) === wanted.phase;
  };
  return mcpHooks.filter((mcpHook) => mcpHook.id === idForPhase || isInPhase(mcpHook));
}

/** Applies the patch to the draft's version of each of `hooks`. Returns false if `hooks` is empty. */
function patchHooks(draft: HookDraft, hooks: McpHook[], patch: Partial<McpHook>): boolean {
  if (hooks.length === 0) return false;
  const ids = new Set(hooks.map(({ id }) => id));
  draft.hooks = draft.hooks.map((hook) => (ids.has(hook.id) ? { ...hook, ...patch } : hook));
  return true;
}

/** Gives the MCP hooks the inputs that the user typed, if there are any. Returns whether one changed. */
function applyInputs(draft: HookDraft, mcpHooks: McpHook[], inputs: string[] | undefined): boolean {
  if (!inputs) return false;
  const outdated = mcpHooks.filter((mcpHook) => canonicalJson(mcpHook.inputs) !== canonicalJson(inputs));
  return patchHooks(draft, outdated, { inputs });
}

/** Makes each disabled or optional MCP hook enabled and required again. Returns whether there was one. */
function restoreRequired(draft: HookDraft, mcpHooks: McpHook[], hook: SelectedPluginHook): boolean {
  const weakened = mcpHooks.filter(({ enabled, required }) => !enabled || !required);
  const failureMode = hook.failureMode ?? 'fail_workflow';
  return patchHooks(draft, weakened, { enabled: true, required: true, failureMode });
}

/** Makes an MCP hook from the plugin hook after each of the steps. */
function addMcpHooks(draft: HookDraft, hook: SelectedPluginHook, stepIds: string[]): void {
  const claimId = nameClaimer(draft.hooks.map(({ id }) => id));
  const mcpHooks = stepIds.map((stepId) => toMcpHook(hook, claimId(pluginHookId(hook, hook.phase)), stepId));
  draft.hooks = [...draft.hooks, ...mcpHooks];
  draft.added = [...draft.added, ...mcpHooks];
}

/** A plugin hook that the task calls for, in one phase. */
export interface WantedHook {
  hook: SelectedPluginHook;
  /** The workflow's MCP hooks that were made from it. A phase that ends on several branches has one on each. */
  existing: McpHook[];
  /** The inputs that the user typed in the review. */
  typedInputs?: string[];
}

const stepIdsOf = (mcpHooks: McpHook[]): string[] => mcpHooks.flatMap(({ when }) => when.nodeId ?? []);

/** If the existing MCP hooks run outside their phase, moves the first to its end. Returns the steps that they follow. */
function moveIntoPhase(
  draft: HookDraft,
  { hook, existing }: WantedHook,
  { phasedFlow, phaseEndsOf }: PhasePlacement,
): { isMoved: boolean; nodeIds: string[] } {
  const [firstEnd] = phaseEndsOf(hook.phase);
  if (firstEnd === undefined || !isMisplaced(phasedFlow, hook.phase, existing)) {
    return { isMoved: false, nodeIds: stepIdsOf(existing) };
  }
  patchHooks(draft, existing.slice(0, 1), { when: { event: 'afterStep', nodeId: firstEnd } });
  return { isMoved: true, nodeIds: [firstEnd, ...stepIdsOf(existing.slice(1))] };
}

/** Whether an MCP hook is anywhere but at one of the `phaseEnds`, where an injection puts it. */
function isAnyElsewhere(mcpHooks: McpHook[], phaseEnds: string[]): boolean {
  const endIds = new Set(phaseEnds);
  return mcpHooks.some(({ when }) => when.nodeId === undefined || !endIds.has(when.nodeId));
}

/** The ends of the hook's phase at which it does not run yet. `nodeIds` are the steps after which it does run. */
function phaseEndsWithoutHook(
  { hook, existing }: WantedHook,
  { phaseEndsOf }: PhasePlacement,
  { isMoved: isMovedByInjection, nodeIds }: { isMoved: boolean; nodeIds: string[] },
): string[] {
  const phaseEnds = phaseEndsOf(hook.phase);
  // If the user moved the hook to another valid step, that step takes the place of the phase's ends.
  const isMovedByUser = !isMovedByInjection && isAnyElsewhere(existing, phaseEnds);
  if (isMovedByUser) return [];
  const coveredIds = new Set(nodeIds);
  return phaseEnds.filter((id) => !coveredIds.has(id));
}

/** Adds the hook after the `phaseEnds`, and then wherever else the `rules` demand it. Returns all of those steps. */
function addMissingHooks(
  draft: HookDraft,
  hook: SelectedPluginHook,
  phaseEnds: string[],
  phasedFlow: PhasedFlow,
  rules: FollowRule[],
): string[] {
  addMcpHooks(draft, hook, phaseEnds);
  const otherSteps = stepsWhereRulesDemandHook(phasedFlow, draft.hooks, hook.key, rules);
  addMcpHooks(draft, hook, otherSteps);
  return [...phaseEnds, ...otherSteps];
}

/** Makes the hook run wherever its phase and the `rules` demand. The status names the largest change that this took. */
function placeHook(
  draft: HookDraft,
  wanted: WantedHook,
  placement: PhasePlacement,
  rules: FollowRule[],
): { status: Status; nodeIds: string[] } {
  const { hook, existing } = wanted;
  const { phasedFlow } = placement;
  const isRestored = restoreRequired(draft, existing, hook);
  const afterMove = moveIntoPhase(draft, wanted, placement);
  const uncoveredEnds = phaseEndsWithoutHook(wanted, placement, afterMove);
  const addedAt = addMissingHooks(draft, hook, uncoveredEnds, phasedFlow, rules);

  const nodeIds = [...afterMove.nodeIds, ...addedAt];
  if (addedAt.length > 0) return { status: 'add', nodeIds };
  // The whole list is sorted when the draft is applied, which moves a hook that is out of order.
  if (afterMove.isMoved || isOutOfOrder(phasedFlow, draft.hooks, hook.key, rules)) return { status: 'move', nodeIds };
  return { status: isRestored ? 'restore' : 'present', nodeIds };
}

/** What new MCP hooks get. An MCP hook that the workflow already has overrides the manifest. */
function serverAndInputsOf({ hook, existing: [mcpHook], typedInputs }: WantedHook): {
  server: string;
  inputs: string[];
} {
  const storedInputs = Array.isArray(mcpHook?.inputs) ? mcpHook.inputs : hook.inputs;
  return { server: mcpHook?.action.serverId ?? hook.server, inputs: typedInputs ?? storedInputs };
}

/** The status of a hook that is to be neither added nor moved. Returns undefined for any other hook. */
function statusIfNotPlaced({ hook, existing }: WantedHook, { phaseEndsOf }: PhasePlacement): Status | undefined {
  const isInWorkflow = existing.length > 0;
  // An optional hook that is already there stays as the user left it, even if it is disabled or moved.
  if (isInWorkflow && !hook.required) return 'present';
  if (hook.isDeclinedByUser) return 'skipped';
  if (hook.isOptionalWithoutPhase) return 'leftOut';
  // Without a step to follow, the hook waits until the user has answered the question about its phase.
  if (!isInWorkflow && phaseEndsOf(hook.phase).length === 0) return 'unplaced';
  return undefined;
}

/** Adds the hook to the draft where it is missing. A required hook is also enabled and moved back into its phase. */
export function ensureHook(
  draft: HookDraft,
  wanted: WantedHook,
  placement: PhasePlacement,
  rules: FollowRule[],
): DraftOutcome {
  const serverAndInputs = serverAndInputsOf(wanted);
  const hasNewInputs = applyInputs(draft, wanted.existing, wanted.typedInputs);
  const notPlaced = statusIfNotPlaced(wanted, placement);
  const { status, nodeIds } = notPlaced
    ? { status: notPlaced, nodeIds: stepIdsOf(wanted.existing) }
    : placeHook(draft, { ...wanted, hook: { ...wanted.hook, ...serverAndInputs } }, placement, rules);
  const hasOnlyNewInputs = status === 'present' && hasNewInputs;
  return { status: hasOnlyNewInputs ? 'change' : status, nodeIds, ...serverAndInputs };
}
