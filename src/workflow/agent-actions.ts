import { directSteps } from './direct.ts';
import type { Workflow } from './document.ts';
import { enabledNodes } from './flows.ts';
import { enabledHooks, isCalledByRunsheet, type McpHook } from './hooks.ts';
import type { McpAction } from './mcp/action.ts';
import { actionOf, type WorkflowNode } from './node.ts';

export const hooksCalledByAgent = (workflow: Workflow): McpHook[] =>
  enabledHooks(workflow).filter((hook) => !isCalledByRunsheet(hook));

/** The MCP actions that the agent carries out in a tracked run. Runsheet makes the calls of all the others itself. */
export function agentActionsOf(workflow: Workflow): McpAction[] {
  const direct = new Set<WorkflowNode>(directSteps(workflow));
  const agentSteps = enabledNodes(workflow).filter((node) => !direct.has(node));
  return [
    ...agentSteps.flatMap((node) => actionOf(node) ?? []),
    ...hooksCalledByAgent(workflow).map(({ action }) => action),
  ];
}
