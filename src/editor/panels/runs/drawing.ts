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

/** A live run is read again at each step, and its workflow does not change. */
let latest: { revision: string; workflow: Workflow } | undefined;

/** Returns undefined if Runsheet has no copy of that revision. */
export async function workflowAtRevision(revision: string | undefined): Promise<Workflow | undefined> {
  if (revision === undefined) return undefined;
  if (latest?.revision === revision) return latest.workflow;
  const workflow = (await backend.local?.runRevision({ revision }))?.workflow;
  if (workflow) latest = { revision, workflow };
  return workflow;
}

/** Loads the workflow as it was in a run, and works out the marks that show the run on the canvas. */
export async function drawingOf(run: RunRecord): Promise<{ asItWas?: Workflow; overlay: Overlay['run'] }> {
  const asItWas = await workflowAtRevision(run.revision);
  return { asItWas, overlay: asItWas ? overlayOf(run, asItWas) : overlayOfVisited(run, currentWorkflow()) };
}

const differs = (one: Workflow, other: Workflow): boolean => revisionText(one) !== revisionText(other);

/**
 * Puts a revision on the canvas while the caller is shown, unless the workflow is still the same. Returns whether it
 * has changed. An edit takes the revision off the canvas, and does not bring it back.
 */
export function useRevisionOnCanvas(asItWas: Workflow | undefined): boolean {
  useEffect(() => {
    if (asItWas && differs(asItWas, currentWorkflow())) showEarlier(asItWas);
    return () => showEarlier(undefined);
  }, [asItWas]);
  const workflow = useDocument((state) => state.workflow);
  return useMemo(() => asItWas !== undefined && differs(asItWas, workflow), [asItWas, workflow]);
}
