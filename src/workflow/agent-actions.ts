import { directSteps } from './direct.ts';
import type { Workflow } from './document.ts';
import { enabledNodes } from './flows.ts';
import { enabledHooks, isCalledByRunsheet } from './hooks.ts';
import type { McpAction } from './mcp/action.ts';
import { actionOf, type WorkflowNode } from './node.ts';

/** The MCP actions that the agent carries out in a tracked run. Runsheet makes the calls of all the others itself. */
export function agentActionsOf(workflow: Workflow): McpAction[] {
  const direct = new Set<WorkflowNode>(directSteps(workflow));
  const agentSteps = enabledNodes(workflow).filter((node) => !direct.has(node));
  const agentHooks = enabledHooks(workflow).filter((hook) => !isCalledByRunsheet(hook));
  return [...agentSteps.flatMap((node) => actionOf(node) ?? []), ...agentHooks.map(({ action }) => action)];
}
