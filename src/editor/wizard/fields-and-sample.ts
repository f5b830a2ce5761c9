import type { FlowId, Workflow } from '../../workflow/document.ts';
import { updateNode, updateNodeData } from '../../workflow/edits/nodes.ts';
import type { FieldsAndSample } from './try/picks.ts';

/**
 * Stores in a step the result fields and the sample that were picked in "Try it". A key that `change` lacks is left as
 * it is, and one whose value is undefined is removed.
 */
export function withFieldsAndSample(
  workflow: Workflow,
  nodeId: string,
  change: FieldsAndSample,
  flowId: FlowId,
): Workflow {
  let result = workflow;
  if ('outputs' in change) result = updateNode(result, nodeId, { outputs: change.outputs }, flowId);
  if ('sample' in change) result = updateNodeData(result, nodeId, { sample: change.sample }, flowId);
  return result;
}
