// A direct step is a detailed MCP step whose call Runsheet makes itself.
import { isDisabled } from './flows.ts';
import type { McpHook } from './hooks.ts';
import { type ActionNode, holdsAction, isDirect, titleOf, type WorkflowNode } from './node.ts';

/** The enabled direct steps of a flow. Runsheet makes only the calls of the main flow. */
export const directSteps = (flow: { nodes: WorkflowNode[] }): ActionNode[] =>
  flow.nodes.filter(holdsAction).filter((node) => isDirect(node) && !isDisabled(flow, node));

/** A direct step may do exactly what a hook just before it could do, so it is trusted as that hook would be. */
export const triggerOfDirectStep = (nodeId: string): McpHook['when'] => ({ event: 'beforeStep', nodeId });

/** Returns a hook for each direct step, enabled or not, for the functions that check and grant trust. */
export function directStepsAsHooks({ nodes }: { nodes: WorkflowNode[] }): McpHook[] {
  return nodes
    .filter(holdsAction)
    .filter(isDirect)
    .map((node) => ({
      id: node.id,
      name: titleOf(node),
      enabled: true,
      required: true,
      when: triggerOfDirectStep(node.id),
      action: node.data,
    }));
}
