import { updateNode } from '../../workflow/edits/nodes.ts';
import { typingMergeKey } from '../kinds/forms/form.ts';
import { applyEdit } from '../store/document.ts';
import { useView } from '../store/view.ts';

/**
 * Changes the fields that all kinds share, on a node of the open flow. Edits in quick succession that name the same
 * `typedField` make one undo step.
 */
export function editNode(nodeId: string, patch: Parameters<typeof updateNode>[2], typedField?: string): void {
  const mergeKey = typedField && typingMergeKey(nodeId, [typedField]);
  applyEdit((workflow) => updateNode(workflow, nodeId, patch, useView.getState().flowId), mergeKey);
}
