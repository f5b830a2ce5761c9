import { standingFailures } from '../../../engine/visits.ts';
import type { HookExecution, RunRecord, StepReport } from '../../../server/contract.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { buildGraph } from '../../../workflow/graph/graph.ts';
import { isHookOn, isToolEvent, type McpHook } from '../../../workflow/hooks.ts';
import { isLive } from '../../../workflow/run-status.ts';
import { excerpt, groupBy } from '../../../workflow/values.ts';
import type { HookProgress, Overlay, StepProgress } from '../../store/overlay.ts';

const MAX_TITLE = 20;

type RunOverlay = NonNullable<Overlay['run']>;

/**
 * The marks that show a run on the canvas. `workflow` is the one that ran. If the run ended without visiting one of its
 * steps, that step shows as skipped. A rehearsal gives its own `currentStepMark`.
 */
export function overlayOf(run: RunRecord, workflow: Workflow, currentStepMark: StepProgress = 'current'): RunOverlay {
  const overlay = overlayOfVisited(run, workflow, currentStepMark);
  if (isLive(run)) return overlay;
  const stepIds = [...buildGraph(workflow).steps.keys()];
  const allSkipped = stepIds.map((id): [string, StepProgress] => [id, 'skipped']);
  // The marks of the visited steps come last, so they replace these.
  return { ...overlay, steps: new Map([...allSkipped, ...overlay.steps]) };
}

/** Marks only the steps that the run came to, since the others may have been added later. */
export function overlayOfVisited(
  run: RunRecord,
  workflow: Workflow,
  currentStepMark: StepProgress = 'current',
): RunOverlay {
  const steps = progressOf(run, currentStepMark);
  // While a called workflow runs, the current step is one of its steps, which has no card. Mark the calling step.
  for (const id of run.current) steps.set(cardOf(id, workflow), isLive(run) ? currentStepMark : 'interrupted');
  for (const id of failurePlacesOf(run, workflow)) steps.set(id, 'failed');
  return { steps, counts: notesOf(run), wires: new Set(run.wires), hooks: hooksOf(run) };
}

/** The required hook whose failure ended the run, if one did. */
export function fatalHookOf({ status, reason, hooks }: RunRecord): HookExecution | undefined {
  if (status !== 'failed') return undefined;
  return hooks.findLast(({ required, error }) => required && error !== undefined && reason?.endsWith(error));
}

/** A step of a called workflow shows on the card of its call. */
export function cardOf(stepId: string, workflow: Workflow): string {
  if (nodesById(workflow).has(stepId)) return stepId;
  // The id of such a step is written as `call/step`.
  const [callId = stepId] = stepId.split('/');
  return callId;
}

/** The cards at which a failed run stopped, so that such a run always has red on the canvas. */
export function failurePlacesOf(run: RunRecord, workflow: Workflow): string[] {
  return run.status === 'failed' ? failedStepsOf(run, workflow).map((id) => cardOf(id, workflow)) : [];
}

/** The ids of the steps to blame: the one that the record names, those of a failed hook, or where the run was last. */
function failedStepsOf(run: RunRecord, workflow: Workflow): string[] {
  if (run.failedAt !== undefined) return [run.failedAt];
  const hook = workflow.mcpHooks?.find(({ id }) => id === fatalHookOf(run)?.hookId);
  // Hooks on tool calls are left out. They are shown on the start, which says nothing about where the run failed.
  if (hook && !isToolEvent(hook.when.event)) return stepsOfFailedHook(hook, run, workflow);
  if (run.current.length > 0) return run.current;
  return run.steps.slice(-1).map(({ nodeId }) => nodeId);
}

function stepsOfFailedHook(hook: McpHook, run: RunRecord, workflow: Workflow): string[] {
  const stepsWithHook = workflow.nodes.filter((node) => isHookOn(hook, node)).map(({ id }) => id);
  if (stepsWithHook.length <= 1) return stepsWithHook;
  // Only a hook at the workflow's end is on several steps. It is on every successful end, but the run reached one.
  return stepsWithHook.filter((id) => run.done.includes(id));
}

/** The last entry of each step, by the step's id. */
const lastVisitsOf = (run: RunRecord): Map<string, StepReport> => new Map(run.steps.map((step) => [step.nodeId, step]));

/** The mark of each step that the run came to. A later mark replaces an earlier one. */
function progressOf(run: RunRecord, currentStepMark: StepProgress): Map<string, StepProgress> {
  const steps = new Map<string, StepProgress>();
  function mark(ids: Iterable<string>, progress: StepProgress): void {
    for (const id of ids) steps.set(id, progress);
  }
  const nodeIdsOf = (visits: StepReport[]): string[] => visits.map(({ nodeId }) => nodeId);
  const live = isLive(run);
  const forEachIds = Object.keys(run.items ?? {});
  const skippedVisits = [...lastVisitsOf(run).values()].filter(({ skipped }) => skipped);
  // No report is due before these steps, so the agent may already have moved on to them from the current ones.
  const possiblyReachedIds = run.ahead ?? [];

  // A for-each that has begun counts as under way. If it has finished, the next line replaces this mark.
  mark(forEachIds, live ? 'current' : 'interrupted');
  mark(run.done, 'done');
  mark(nodeIdsOf(skippedVisits), 'skipped');
  mark(nodeIdsOf(standingFailures(run)), 'failed');
  mark(run.current, live ? currentStepMark : 'interrupted');
  mark(possiblyReachedIds, live ? 'upNext' : 'interrupted');
  return steps;
}

/** Says how a step's last visit differed from a plain one. Returns undefined if it did not. */
function noteOfVisit({ attempt, reportedWith }: StepReport): string | undefined {
  if (reportedWith !== undefined) return `with ${excerpt(reportedWith, MAX_TITLE)}`;
  return attempt ? `attempt ${attempt}` : undefined;
}

/** Says for which items a step has failed. Returns undefined for a step outside a for-each. */
function noteOfFailures(failures: StepReport[]): string | undefined {
  const firstItem = failures[0]?.item;
  if (!firstItem) return undefined;
  return failures.length === 1 ? `item ${firstItem}` : `${failures.length} items`;
}

/** The short note beside each step, such as "2 of 5" or "attempt 3". */
function notesOf(run: RunRecord): Map<string, string> {
  const notes = new Map<string, string>();
  function noteUnlessCurrent(id: string, note: string | undefined): void {
    // Such a note describes an earlier visit, so it would mislead on a step that is running again.
    if (note && !run.current.includes(id)) notes.set(id, note);
  }
  const failuresByStep = groupBy(standingFailures(run), ({ nodeId }) => nodeId);

  // A later note replaces an earlier one.
  for (const [id, { number, count }] of Object.entries(run.items ?? {})) notes.set(id, `${number} of ${count}`);
  for (const [id, visit] of lastVisitsOf(run)) noteUnlessCurrent(id, noteOfVisit(visit));
  for (const [id, failures] of failuresByStep) noteUnlessCurrent(id, noteOfFailures(failures));
  // The agent may be working on the steps `ahead` already, so their notes may be out of date.
  for (const id of run.ahead ?? []) notes.delete(id);
  return notes;
}

/**
 * The mark of each hook, from its latest execution. One that failed and later passed is `recovered`, so that the
 * failure stays visible. A skipped execution has no outcome, so it leaves the mark as it was.
 */
function hooksOf(run: RunRecord): Map<string, HookProgress> {
  const hooks = new Map<string, HookProgress>();
  const failed = new Set<string>();
  for (const { hookId, status } of run.hooks) {
    if (status === 'failed') {
      failed.add(hookId);
      hooks.set(hookId, 'failed');
    } else if (status === 'passed') {
      hooks.set(hookId, failed.has(hookId) ? 'recovered' : 'passed');
    } else if (status !== 'skipped') {
      hooks.set(hookId, 'pending');
    }
  }
  return hooks;
}
