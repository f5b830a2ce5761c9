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
  const steps = new Map<string, StepProgress>();
  const counts = new Map<string, string>();
  const unfinished = isLive(run) ? 'current' : 'interrupted';
  if (!isLive(run)) for (const id of buildGraph(workflow).steps.keys()) steps.set(id, 'skipped');
  for (const [id, { number, count }] of Object.entries(run.items ?? {})) {
    steps.set(id, unfinished);
    counts.set(id, `${number} of ${count}`);
  }
  for (const id of run.done) steps.set(id, 'done');
  const lastVisits = new Map(run.steps.map((step) => [step.nodeId, step]));
  for (const [id, { failed, attempt, reportedWith }] of lastVisits) {
    if (failed) steps.set(id, 'failed');
    if (run.current.includes(id)) continue;
    if (attempt) counts.set(id, `attempt ${attempt}`);
    if (reportedWith !== undefined) counts.set(id, `with ${excerpt(reportedWith, MAX_TITLE)}`);
  }
  for (const id of run.current) steps.set(id, isLive(run) ? currentProgress : unfinished);
  // The agent may have reached these, so a run that has stopped did not surely skip them.
  for (const id of run.ahead ?? []) {
    steps.set(id, isLive(run) ? 'asked' : unfinished);
    counts.delete(id);
  }
  return { steps, counts, wires: new Set(run.wires), hooks: hooksOf(run) };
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
