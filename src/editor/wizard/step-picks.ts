import type { FlowId, Workflow } from '../../workflow/document.ts';
import { updateNode, updateNodeData } from '../../workflow/edits/nodes.ts';
import type { Picks } from './try/picks.ts';

/**
 * Stores in a step the result fields and the sample that were picked in "Try it". A key that `picks` lacks is left as
 * it is, and one whose value is undefined is removed.
 */
export function withPicks(workflow: Workflow, nodeId: string, picks: Picks, flowId: FlowId): Workflow {
  let result = workflow;
  if ('outputs' in picks) result = updateNode(result, nodeId, { outputs: picks.outputs }, flowId);
  if ('sample' in picks) result = updateNodeData(result, nodeId, { sample: picks.sample }, flowId);
  return result;
}
