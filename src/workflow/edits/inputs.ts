import type { Workflow } from '../document.ts';
import { nameClaimer } from '../names.ts';

/** Adds a required input, under a free name like `wanted`. */
export function addInput(workflow: Workflow, wanted: string): Workflow {
  const inputs = workflow.inputs ?? [];
  const name = nameClaimer(inputs.map((input) => input.name))(wanted);
  return { ...workflow, inputs: [...inputs, { name, required: true }] };
}
