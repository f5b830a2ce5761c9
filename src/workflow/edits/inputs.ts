import type { Workflow } from '../document.ts';
import { isValidName, nameClaimer } from '../names.ts';
import { textsOf, type WorkflowNode } from '../node.ts';
import { findVariables } from '../variables.ts';

/** Adds a required input, under a free name like `wanted`. */
export function addInput(workflow: Workflow, wanted: string): Workflow {
  const inputs = workflow.inputs ?? [];
  const name = nameClaimer(inputs.map((input) => input.name))(wanted);
  return { ...workflow, inputs: [...inputs, { name, required: true }] };
}

/** The inputs that a step refers to and the workflow could add. */
export function missingInputs(workflow: Workflow, node: WorkflowNode): string[] {
  const declared = new Set(workflow.inputs?.map(({ name }) => name));
  return textsOf(node)
    .flatMap(findVariables)
    .filter(({ scope, name }) => scope === 'inputs' && isValidName(name) && !declared.has(name))
    .map(({ name }) => name);
}
