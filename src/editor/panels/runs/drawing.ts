// Which workflow a run is drawn on.
import { useEffect, useMemo } from 'react';
import type { RunRecord } from '../../../server/contract.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { revisionText } from '../../../workflow/revision.ts';
import { backend } from '../../backend/backend.ts';
import { currentWorkflow, useDocument } from '../../store/document.ts';
import type { Overlay } from '../../store/overlay.ts';
import { showEarlier } from '../../store/view.ts';
import { overlayOf, overlayOfVisited } from './overlay-of.ts';

/** The revision that was loaded last. A live run is read again at each step, and needs the same revision each time. */
let cached: { revision: string; workflow: Workflow } | undefined;

/** Returns undefined if Runsheet has no copy of that revision. */
export async function workflowAtRevision(revision: string | undefined): Promise<Workflow | undefined> {
  if (revision === undefined) return undefined;
  if (cached?.revision === revision) return cached.workflow;
  const workflow = (await backend.local?.runRevision({ revision }))?.workflow;
  if (workflow) cached = { revision, workflow };
  return workflow;
}

/** Loads the workflow as it was in a run, and works out the marks that show the run on the canvas. */
export async function drawingOf(run: RunRecord): Promise<{ workflowAtRun?: Workflow; overlay: Overlay['run'] }> {
  const workflowAtRun = await workflowAtRevision(run.revision);
  if (!workflowAtRun) return { overlay: overlayOfVisited(run, currentWorkflow()) };
  return { workflowAtRun, overlay: overlayOf(run, workflowAtRun) };
}

const differs = (one: Workflow, other: Workflow): boolean => revisionText(one) !== revisionText(other);

/**
 * Shows an earlier revision on the canvas while the calling component is mounted, if it differs from the current
 * workflow. Returns whether they differ. An edit switches the canvas to the current workflow, and this hook does not
 * switch it back.
 */
export function useRevisionOnCanvas(workflowAtRun: Workflow | undefined): boolean {
  useEffect(() => {
    if (workflowAtRun && differs(workflowAtRun, currentWorkflow())) showEarlier(workflowAtRun);
    return () => showEarlier(undefined);
  }, [workflowAtRun]);
  const workflow = useDocument((state) => state.workflow);
  return useMemo(() => workflowAtRun !== undefined && differs(workflowAtRun, workflow), [workflowAtRun, workflow]);
}
