import type { RunRecord } from '../../../server/contract.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { buildGraph } from '../../../workflow/graph/graph.ts';
import { isLive } from '../../../workflow/run-status.ts';
import type { HookProgress, Overlay, StepProgress } from '../../store/overlay.ts';

/** A step counts as skipped once the run is over without its report. One failure marks a hook, however often it passed. */
export function overlayOf(run: RunRecord, workflow: Workflow): Overlay['run'] {
  const steps = new Map<string, StepProgress>();
  if (!isLive(run)) for (const id of buildGraph(workflow).steps.keys()) steps.set(id, 'skipped');
  for (const id of run.done) steps.set(id, 'done');
  if (isLive(run)) for (const id of run.current) steps.set(id, 'current');

  const hooks = new Map<string, HookProgress>();
  for (const { hookId, status } of run.hooks) {
    if (status === 'skipped' || hooks.get(hookId) === 'failed') continue;
    hooks.set(hookId, status === 'passed' || status === 'failed' ? status : 'pending');
  }
  return { steps, wires: new Set(run.wires), hooks };
}
