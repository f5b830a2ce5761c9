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
    if (nodeId !== undefined) continue;
    const names = isResult ? renames.results : renames.inputs;
    names.set(from, to);
  }
  return renames;
}

export const isCallTo = (node: WorkflowNode | undefined, name: string): boolean =>
  node !== undefined && isWorkflowCall(node) && node.data.workflow === name;

/** Points the calls to the workflow `from` at `to`, and renames their inputs and the uses of their results. */
export function withCallsUpdated(caller: Workflow, from: string, to: string, renames: InterfaceRenames): Workflow {
  const { inputs, results } = renames;
  const withResults = mapVariables(caller, (variable, { stepOf }) => {
    const [result = '', ...deeper] = variable.field?.split('.') ?? [];
    if (!results.has(result) || !isCallTo(stepOf(variable), from)) return variable.raw;
    const renamedField = [results.get(result), ...deeper].join('.');
    return withPath(variable, stepPath(variable.name, renamedField));
  });
  const nodes = mapKeeping(withResults.nodes, (node) => {
    if (!isWorkflowCall(node) || !isCallTo(node, from)) return node;
    const given = node.data.inputs;
    const data = patched(node.data, { workflow: to, inputs: given && withKeysRenamed(given, inputs) });
    return isSameJson(data, node.data) ? node : { ...node, data };
  });
  return nodes === withResults.nodes ? withResults : { ...withResults, nodes };
}
