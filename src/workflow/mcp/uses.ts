import type { Workflow } from '../document.ts';
import { allFlows, isDisabled } from '../flows.ts';
import { holdsAction, titleOf } from '../node.ts';
import type { Place } from '../problem.ts';
import { groupBy } from '../values.ts';
import type { McpAction, ToolSnapshot } from './action.ts';
import { inputSchemaOf, toolsOf } from './tools.ts';

export interface ActionUse {
  action: McpAction;
  place: Place;
  title: string;
  enabled: boolean;
}

/** Every step and hook that names a server. */
export function actionUses(workflow: Workflow): ActionUse[] {
  const steps = allFlows(workflow).flatMap(({ flowId, flow }) =>
    flow.nodes.filter(holdsAction).map((node) => ({
      action: node.data,
      place: { nodeId: node.id, flowId },
      title: titleOf(node),
      enabled: !isDisabled(flow, node),
    })),
  );
  const hooks = (workflow.mcpHooks ?? []).map(({ id, name, action, enabled }) => ({
    action,
    title: name,
    place: { hookId: id },
    enabled,
  }));
  return [...steps, ...hooks].filter(({ action }) => action.serverId);
}

/** By server, the tools that the workflow's steps and hooks have stored. */
export function storedTools(workflow: Workflow): Map<string, ToolSnapshot[]> {
  const byServer = new Map<string, ToolSnapshot[]>();
  for (const [server, uses] of groupBy(actionUses(workflow), ({ action }) => action.serverId)) {
    const byName = new Map<string, ToolSnapshot>();
    for (const { action } of uses) {
      for (const tool of toolsOf(action)) {
        // An older file stores no schema, so one is made from the action's list of parameters.
        byName.set(tool.name, { ...tool, inputSchema: tool.inputSchema ?? inputSchemaOf(action) });
      }
    }
    byServer.set(server, [...byName.values()]);
  }
  return byServer;
}
