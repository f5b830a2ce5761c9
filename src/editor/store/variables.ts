import type { Flow, Workflow } from '../../workflow/document.ts';
import { kindOf, titleOf } from '../../workflow/node.ts';
import type { VariableOption } from '../ui/VariableInput.tsx';

/** The inputs and step results that text in `flow` can refer to. */
export function variableOptions(workflow: Workflow, flow: Flow, exceptNodeId?: string): VariableOption[] {
  const inputs = (workflow.inputs ?? []).map(({ name, description }) => ({
    path: `inputs.${name}`,
    detail: description || 'Input',
  }));
  const steps = flow.nodes.filter((node) => kindOf(node).role === 'step' && node.id !== exceptNodeId);
  return [...inputs, ...steps.map((node) => ({ path: `steps.${node.name}`, detail: `Result of ${titleOf(node)}` }))];
}
