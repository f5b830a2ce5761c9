// Edits of the MCP actions that steps and hooks hold.
import type { FlowId, Workflow } from '../document.ts';
import { allFlows, flowOf, nodeOf } from '../flows.ts';
import type { McpHook } from '../hooks.ts';
import { actionFields, type McpAction } from '../mcp/action.ts';
import type { Drift } from '../mcp/drift.ts';
import { holdsAction, type WorkflowNode } from '../node.ts';
import type { Place } from '../problem.ts';
import { isSameJson, mapKeeping, patched, unlessEmpty, withoutUndefined } from '../values.ts';
import { editFlow } from './flow.ts';
import { updateNodeData } from './nodes.ts';
import { nameAfterAction, nameIfUnnamed } from './rename.ts';

const PRESERVED_CONFIG_KEYS = [
  'preservedDetailedConfig',
  'preservedNaturalLanguageParamConfig',
  'preservedFullNaturalLanguageConfig',
] as const;

type ActionOwner = 'step' | 'hook';
type ChangeAction = <Action extends McpAction>(action: Action, owner: ActionOwner) => Action;

/** Applies `change` to the action of every step and hook. Objects that do not change keep their identity. */
function mapActions(workflow: Workflow, change: ChangeAction): Workflow {
  function changeStep(node: WorkflowNode): WorkflowNode {
    if (!holdsAction(node)) return node;
    const data = change(node.data, 'step');
    return data === node.data ? node : { ...node, data };
  }
  function changeHook(hook: McpHook): McpHook {
    const action = change(hook.action, 'hook');
    return action === hook.action ? hook : { ...hook, action };
  }
  let result = workflow;
  for (const { flowId, flow } of allFlows(workflow)) {
    const nodes = mapKeeping(flow.nodes, changeStep);
    if (nodes !== flow.nodes) result = editFlow(result, flowId, () => ({ nodes }));
  }
  const mcpHooks = result.mcpHooks && mapKeeping(result.mcpHooks, changeHook);
  return mcpHooks === result.mcpHooks ? result : { ...result, mcpHooks };
}

/** Moves every step and hook from one server to another, including their preserved modes. Their values are kept. */
export function rebindServer(workflow: Workflow, from: string, to: string): Workflow {
  return mapActions(workflow, (action) => {
    let result = action;
    // `staleTools` is cleared, because it came from a comparison with the old server.
    if (action.serverId === from) result = withoutUndefined({ ...action, serverId: to, staleTools: undefined });
    for (const key of PRESERVED_CONFIG_KEYS) {
      if (action[key]?.serverId === from) result = { ...result, [key]: { ...action[key], serverId: to } };
    }
    return result;
  });
}

/** The fields that store a comparison with the live server. Only a step has a `validationStatus`. */
const driftFields = ({ status, staleTools }: Drift, owner: ActionOwner): object => ({
  ...(owner === 'step' && { validationStatus: status }),
  staleTools: unlessEmpty(staleTools),
});

/**
 * Stores the result of comparing with the live servers, so that an export is accurate. Snapshots and values are
 * kept.
 */
export function recordDrift(workflow: Workflow, driftFor: (action: McpAction) => Drift | undefined): Workflow {
  return mapActions(workflow, (action, owner) => {
    const drift = driftFor(action);
    const recorded = drift ? patched(action, driftFields(drift, owner)) : action;
    return isSameJson(recorded, action) ? action : recorded;
  });
}

/**
 * Replaces a step's action. A step that still has its default name is renamed after its tool.
 * Pass `drift` if the server is reachable.
 */
export function setStepAction(
  workflow: Workflow,
  { nodeId, flowId }: { nodeId: string; flowId: FlowId },
  action: McpAction,
  drift: Drift | undefined,
): Workflow {
  const flow = flowOf(workflow, flowId);
  const node = nodeOf(flow, nodeId);
  // The patch names every field of an action, so that those which the new action lacks are removed.
  const fields = Object.fromEntries(Object.keys(actionFields).map((key) => [key, action[key as keyof McpAction]]));
  const isOtherTool = holdsAction(node) && node.data.toolName !== action.toolName;
  // Only a detailed step can be direct.
  const directFields = action.mode === 'detailed' ? {} : { direct: undefined, timeoutSeconds: undefined };
  const patch = {
    ...fields,
    ...directFields,
    ...(drift && driftFields(drift, 'step')),
    // The stored sample is a result of the old tool.
    ...(isOtherTool && { sample: undefined }),
  };
  const isSame = isSameJson({ ...node.data, ...patch }, node.data);
  const updated = isSame ? workflow : updateNodeData(workflow, nodeId, patch, flowId);
  return nameIfUnnamed(updated, node, nameAfterAction(action), flowId);
}

/** Replaces the action of a step or a hook with one that was updated from the live server. */
export function updateUse(
  workflow: Workflow,
  { nodeId, flowId, hookId }: Place,
  action: McpAction,
  drift: Drift | undefined,
): Workflow {
  if (nodeId !== undefined) return setStepAction(workflow, { nodeId, flowId }, action, drift);
  const mcpHooks = workflow.mcpHooks?.map((hook) => (hook.id === hookId ? { ...hook, action } : hook));
  return { ...workflow, mcpHooks };
}
