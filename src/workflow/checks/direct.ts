import { directSteps } from '../direct.ts';
import type { Workflow } from '../document.ts';
import { type ActionUse, actionUses } from '../mcp/uses.ts';
import { isDirect, textsOfWork } from '../node.ts';
import { finding, type Problem } from '../problem.ts';
import { findVariables } from '../variables.ts';
import { type FlowContext, onNode } from './context.ts';

export function* checkDirectSteps({ workflow, flow, flowId }: FlowContext): Iterable<Problem> {
  const steps = directSteps(flow);
  const isSubFlow = flowId !== undefined;
  if (isSubFlow) {
    for (const node of steps) yield onNode(node, finding('MCP_DIRECT_IN_SUB_FLOW'));
    return;
  }
  if (steps.length === 0) return;

  const agentUseOfServer = serversCalledByAgent(workflow);
  for (const node of steps) {
    const server = node.data.serverId;
    const titleOfAgentUse = agentUseOfServer.get(server);
    if (titleOfAgentUse !== undefined) {
      yield onNode(node, finding('MCP_DIRECT_SHARED_SERVER', { server, other: titleOfAgentUse }));
    }
    // One warning for each server is enough, so later direct steps on this server find no entry.
    agentUseOfServer.delete(server);

    const variables = textsOfWork(node).flatMap(findVariables);
    const free = variables.find(({ scope }) => scope === 'free');
    if (free) yield onNode(node, finding('MCP_DIRECT_FREE_VARIABLE', { raw: free.raw }));
  }
}

/** Maps each server that the agent calls to the title of a step or hook in which it does. */
function serversCalledByAgent(workflow: Workflow): Map<string, string> {
  const directIds = new Set(workflow.nodes.filter(isDirect).map(({ id }) => id));
  function isCalledByAgent({ action, place: { nodeId, flowId } }: ActionUse): boolean {
    const isHook = nodeId === undefined;
    // Runsheet makes the calls of detailed hooks, and of direct steps in the main flow. The agent makes all others.
    if (isHook) return action.mode !== 'detailed';
    return flowId !== undefined || !directIds.has(nodeId);
  }
  const uses = actionUses(workflow).filter((use) => use.enabled && isCalledByAgent(use));
  return new Map(uses.map(({ action, title }) => [action.serverId, title]));
}
