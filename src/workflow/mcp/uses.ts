import type { FlowId, Workflow } from '../document.ts';
import { editFlow } from '../edits/flow.ts';
import { updateNodeData } from '../edits/nodes.ts';
import { nameAfterAction, nameIfUnnamed } from '../edits/rename.ts';
import { allFlows, flowOf, isDisabled, nodeOf } from '../flows.ts';
import { holdsAction, titleOf } from '../node.ts';
import type { Place } from '../problem.ts';
import { mapKeeping } from '../values.ts';
import { actionFields, type McpAction } from './action.ts';
import { fitsSnapshot } from './check.ts';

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

const PRESERVED = [
  'preservedDetailedConfig',
  'preservedNaturalLanguageParamConfig',
  'preservedFullNaturalLanguageConfig',
] as const;

/** Points every step and hook on one server at another, with what their other modes hold. Nothing else changes. */
export function rebindServer(workflow: Workflow, from: string, to: string): Workflow {
  function rebind<Action extends McpAction>(action: Action): Action {
    let result = action.serverId === from ? { ...action, serverId: to } : action;
    for (const key of PRESERVED) {
      if (action[key]?.serverId === from) result = { ...result, [key]: { ...action[key], serverId: to } };
    }
    return result;
  }
  const rebound = allFlows(workflow).reduce(
    (result, { flowId }) =>
      editFlow(result, flowId, ({ nodes }) => ({
        nodes: mapKeeping(nodes, (node) => {
          if (!holdsAction(node)) return node;
          const data = rebind(node.data);
          return data === node.data ? node : { ...node, data };
        }),
      })),
    workflow,
  );
  const mcpHooks = rebound.mcpHooks?.map((hook) => ({ ...hook, action: rebind(hook.action) }));
  return mcpHooks ? { ...rebound, mcpHooks } : rebound;
}

/**
 * Replaces a step's action, and names a step that nobody has named after its tool.
 * Pass `isVerified` when the action agrees with the live server.
 */
export function setStepAction(
  workflow: Workflow,
  { nodeId, flowId }: { nodeId: string; flowId: FlowId },
  action: McpAction,
  isVerified: boolean,
): Workflow {
  const flow = flowOf(workflow, flowId);
  const node = nodeOf(flow, nodeId);
  const fields = Object.fromEntries(Object.keys(actionFields).map((key) => [key, action[key as keyof McpAction]]));
  const validationStatus = fitsSnapshot(action) ? 'valid' : 'invalid';
  const patch = { ...fields, ...(isVerified && { validationStatus }) };
  const isSame = JSON.stringify({ ...node.data, ...patch }) === JSON.stringify(node.data);
  const updated = isSame ? workflow : updateNodeData(workflow, nodeId, patch, flowId);
  return nameIfUnnamed(updated, node, nameAfterAction(action), flowId);
}

/** Gives a step or a hook an action that was just made to agree with the live server. */
export function updateUse(workflow: Workflow, { nodeId, flowId, hookId }: Place, action: McpAction): Workflow {
  if (nodeId !== undefined) return setStepAction(workflow, { nodeId, flowId }, action, true);
  const mcpHooks = workflow.mcpHooks?.map((hook) => (hook.id === hookId ? { ...hook, action } : hook));
  return { ...workflow, mcpHooks };
}
