import type { Workflow } from '../../workflow/document.ts';
import { tidy, withAutoLayout, withManualLayout } from '../../workflow/edits/auto-layout.ts';
import { showBeginning } from '../scene/camera.ts';
import { applyAndNotify, applyEdit, currentWorkflow } from '../store/document.ts';
import { useView } from '../store/view.ts';
import { announce } from '../ui/notices.ts';

/** Applies an edit that moves or places cards by hand. That switches automatic layout off, in the same undo step. */
export function arrangeByHand(edit: (workflow: Workflow) => Workflow, mergeKey?: string): boolean {
  if (!currentWorkflow().autoLayout) return applyEdit(edit, mergeKey);
  return applyAndNotify('Automatic layout is now off', (workflow) => edit(withManualLayout(workflow)));
}

export function toggleAutoLayout(): void {
  if (currentWorkflow().autoLayout) {
    // An empty edit by hand switches automatic layout off, and leaves every card where it is.
    arrangeByHand((workflow) => workflow);
  } else {
    applyAndNotify('Automatic layout is now on', withAutoLayout);
    showBeginning();
  }
}

export function tidyFlow(): void {
  applyEdit((workflow) => tidy(workflow, useView.getState().flowId));
  showBeginning();
  announce('Laid out');
}
