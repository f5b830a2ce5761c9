// Keeps a workflow's calls right when the workflow that they call is renamed, or one of its inputs or results is.

import type { Workflow } from '../document.ts';
import type { VariableRename } from '../identity.ts';
import { isWorkflowCall, type WorkflowNode } from '../node.ts';
import { mapVariables } from '../references.ts';
import { isSameJson, mapKeeping, patched, withKeysRenamed } from '../values.ts';
import { stepPath, withPath } from '../variables.ts';

/** Each maps an old name to its new one. */
export interface InterfaceRenames {
  inputs: Map<string, string>;
  results: Map<string, string>;
}

/** Picks the renames that a caller can notice: those of the workflow's own inputs and results. */
export function interfaceRenames(all: VariableRename[] = []): InterfaceRenames {
  const renames: InterfaceRenames = { inputs: new Map(), results: new Map() };
  for (const { nodeId, isResult, from, to } of all) {
    const isFieldOfStep = nodeId !== undefined;
    if (isFieldOfStep) continue;
    const names = isResult ? renames.results : renames.inputs;
    names.set(from, to);
  }
  return renames;
}

export const isCallTo = (node: WorkflowNode | undefined, name: string): boolean =>
  node !== undefined && isWorkflowCall(node) && node.data.workflow === name;

/** Points each call at the workflow that `newNameOf` gives. A call that gets no new name stays as it is. */
export function withCallsRedirected(caller: Workflow, newNameOf: (name: string) => string | undefined): Workflow {
  const nodes = mapKeeping(caller.nodes, (node) => {
    if (!isWorkflowCall(node)) return node;
    const workflow = newNameOf(node.data.workflow) ?? node.data.workflow;
    return workflow === node.data.workflow ? node : { ...node, data: { ...node.data, workflow } };
  });
  return nodes === caller.nodes ? caller : { ...caller, nodes };
}

/** Points the calls to the workflow `oldName` at `newName`, and renames their inputs and the uses of their results. */
export function withCallsUpdated(
  caller: Workflow,
  oldName: string,
  newName: string,
  renames: InterfaceRenames,
): Workflow {
  const withResults = withResultUsesRenamed(caller, oldName, renames.results);
  const nodes = mapKeeping(withResults.nodes, (node) => {
    if (!isWorkflowCall(node) || !isCallTo(node, oldName)) return node;
    const inputs = node.data.inputs && withKeysRenamed(node.data.inputs, renames.inputs);
    const data = patched(node.data, { workflow: newName, inputs });
    return isSameJson(data, node.data) ? node : { ...node, data };
  });
  return nodes === withResults.nodes ? withResults : { ...withResults, nodes };
}

/** Renames RESULT in each `{{steps.CALL.RESULT}}` whose step calls the workflow `calleeName`. */
function withResultUsesRenamed(caller: Workflow, calleeName: string, renames: InterfaceRenames['results']): Workflow {
  return mapVariables(caller, (variable, { stepOf }) => {
    const [result, ...nestedFields] = variable.field?.split('.') ?? [];
    if (result === undefined) return variable.raw;
    const newResult = renames.get(result);
    if (newResult === undefined || !isCallTo(stepOf(variable), calleeName)) return variable.raw;
    return withPath(variable, stepPath(variable.name, [newResult, ...nestedFields].join('.')));
  });
}
