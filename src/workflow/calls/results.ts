// The results of a called workflow, as the fields of the step that calls it.
import type { Workflow } from '../document.ts';
import { isWorkflowCall, loopOf, type WorkflowNode } from '../node.ts';
import { referencesIn } from '../references.ts';
import type { ResultField } from '../results.ts';
import { mapKeeping } from '../values.ts';
import { wholeVariable } from '../variables.ts';
import { type CalledWorkflows, calledWorkflow } from './called.ts';

/**
 * Returns a field for each of the workflow's results. A result that is exactly one field of a step, such as
 * `{{steps.review.risk}}`, has the type of that field.
 */
function resultFieldsOfWorkflow(workflow: Workflow): ResultField[] {
  const { fieldOf, stepOf } = referencesIn(workflow, workflow);
  return Object.entries(workflow.results ?? {}).map(([name, text]): ResultField => {
    const variable = wholeVariable(text.trim());
    if (!variable) return { name };
    const step = stepOf(variable);
    // The whole result of a for-each is the list of its items' results.
    if (step && loopOf(step) && variable.field === undefined) return { name, type: 'list' };
    const { type, description, choices, itemFields } = fieldOf(variable) ?? {};
    return { name, type, description, choices, itemFields };
  });
}

/** Gives each call the result fields of the workflow that it calls. The returned workflow is never saved. */
export function withCallResults(workflow: Workflow, called: CalledWorkflows): Workflow {
  const fieldsByName = new Map<string, ResultField[]>();
  function withFields(node: WorkflowNode): WorkflowNode {
    if (!isWorkflowCall(node)) return node;
    const name = node.data.workflow;
    const callee = calledWorkflow(called, name);
    if (!callee) return node;
    const fields = fieldsByName.get(name) ?? resultFieldsOfWorkflow(callee);
    fieldsByName.set(name, fields);
    return { ...node, data: { ...node.data, resolved: { fields } } };
  }
  const nodes = mapKeeping(workflow.nodes, withFields);
  return nodes === workflow.nodes ? workflow : { ...workflow, nodes };
}
