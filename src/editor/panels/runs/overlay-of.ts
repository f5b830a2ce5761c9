import type { RunRecord } from '../../../server/contract.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { buildGraph } from '../../../workflow/graph/graph.ts';
import { isLive } from '../../../workflow/run-status.ts';
import type { HookProgress, Overlay, StepProgress } from '../../store/overlay.ts';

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
  for (const [id, { failed, attempt }] of lastVisits) {
    if (failed) steps.set(id, 'failed');
    if (attempt && !run.current.includes(id)) counts.set(id, `attempt ${attempt}`);
  }
  for (const id of run.current) steps.set(id, isLive(run) ? currentProgress : unfinished);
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
