import type { RunRecord } from '../../../server/contract.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { buildGraph } from '../../../workflow/graph/graph.ts';
import { isLive } from '../../../workflow/run-status.ts';
import { excerpt } from '../../../workflow/values.ts';
import type { HookProgress, Overlay, StepProgress } from '../../store/overlay.ts';

const MAX_TITLE = 20;

/** A step shows the state of its last visit. If the run ended without visiting it, it shows as skipped. */
export function overlayOf(
  run: RunRecord,
  workflow: Workflow,
  currentProgress: StepProgress = 'current',
): Overlay['run'] {
  const steps = progressOf(run, workflow, currentProgress);
  const counts = countsOf(run);
  return { steps, counts, wires: new Set(run.wires), hooks: hooksOf(run) };
}

/** The last entry of each step, by the step's id. */
const lastVisitsOf = (run: RunRecord): Map<string, RunRecord['steps'][number]> =>
  new Map(run.steps.map((step) => [step.nodeId, step]));

/** Where several rules apply to a step, the last one decides. */
function progressOf(run: RunRecord, workflow: Workflow, currentProgress: StepProgress): Map<string, StepProgress> {
  const steps = new Map<string, StepProgress>();
  function mark(ids: Iterable<string>, progress: StepProgress): void {
    for (const id of ids) steps.set(id, progress);
  }
  const live = isLive(run);
  const failed = [...lastVisitsOf(run).values()].filter((visit) => visit.failed).map(({ nodeId }) => nodeId);

  if (!live) mark(buildGraph(workflow).steps.keys(), 'skipped');
  mark(Object.keys(run.items ?? {}), live ? 'current' : 'interrupted');
  mark(run.done, 'done');
  mark(failed, 'failed');
  mark(run.current, live ? currentProgress : 'interrupted');
  // The agent may have reached these, so a run that has stopped did not surely skip them.
  mark(run.ahead ?? [], live ? 'asked' : 'interrupted');
  return steps;
}

/** The short note beside each step, such as "2 of 5" or "attempt 3". */
function countsOf(run: RunRecord): Map<string, string> {
  const counts = new Map<string, string>();
  for (const [id, { number, count }] of Object.entries(run.items ?? {})) counts.set(id, `${number} of ${count}`);
  for (const [id, { attempt, reportedWith }] of lastVisitsOf(run)) {
    if (run.current.includes(id)) continue;
    if (attempt) counts.set(id, `attempt ${attempt}`);
    if (reportedWith !== undefined) counts.set(id, `with ${excerpt(reportedWith, MAX_TITLE)}`);
  }
  for (const id of run.ahead ?? []) counts.delete(id);
  return counts;
}

/** A failure always shows: a hook that has passed since is `recovered`. */
function hooksOf(run: RunRecord): Map<string, HookProgress> {
  const hooks = new Map<string, HookProgress>();
  const failed = new Set<string>();
  for (const { hookId, status } of run.hooks) {
    if (status === 'failed') failed.add(hookId);
    if (status === 'passed') hooks.set(hookId, failed.has(hookId) ? 'recovered' : 'passed');
    else if (status !== 'skipped') hooks.set(hookId, status === 'failed' ? 'failed' : 'pending');
  }
  return hooks;
}
