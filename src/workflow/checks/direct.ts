import { directSteps } from '../direct.ts';
import { actionUses } from '../mcp/uses.ts';
import { isDirect, textsOfWork } from '../node.ts';
import { finding, type Problem } from '../problem.ts';
import { findVariables } from '../variables.ts';
import { type FlowContext, onNode } from './context.ts';

export function* checkDirectSteps({ workflow, flow, flowId }: FlowContext): Iterable<Problem> {
  const steps = directSteps(flow);
  if (flowId !== undefined) {
    for (const node of steps) yield onNode(node, finding('MCP_DIRECT_IN_SUB_FLOW'));
    return;
  }
  if (steps.length === 0) return;

  const directIds = new Set(workflow.nodes.filter(isDirect).map(({ id }) => id));
  const agentUses = actionUses(workflow).filter(({ action, place, enabled }) => {
    if (place.nodeId === undefined) return enabled && action.mode !== 'detailed';
    return enabled && (place.flowId !== undefined || !directIds.has(place.nodeId));
  });
  const agentUseOfServer = new Map(agentUses.map((use) => [use.action.serverId, use.title]));

  for (const node of steps) {
    const server = node.data.serverId;
    const other = agentUseOfServer.get(server);
    if (other !== undefined) yield onNode(node, finding('MCP_DIRECT_SHARED_SERVER', { server, other }));
    // One warning for each server is enough.
    agentUseOfServer.delete(server);

    const variables = textsOfWork(node).flatMap(findVariables);
    const free = variables.find(({ scope }) => scope === 'free');
    if (free) yield onNode(node, finding('MCP_DIRECT_FREE_VARIABLE', { raw: free.raw }));
  }
}
