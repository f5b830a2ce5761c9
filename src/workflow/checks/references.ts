import type { Flow, Workflow } from '../document.ts';
import { closestName } from '../names.ts';
import { kindOf, type WorkflowNode } from '../node.ts';
import { error, type Finding } from '../problem.ts';
import { brokenVariable, type Variable } from '../variables.ts';

// Each suggestion compares against every name, so a file full of wrong names gets only the first few.
const MAX_SUGGESTIONS = 20;

export interface References {
  /** The step that a `steps.*` variable names. */
  stepOf(variable: Variable): WorkflowNode | undefined;
  /** An error if an `inputs.*` or `steps.*` variable names nothing. */
  checkKnown(variable: Variable): Finding | undefined;
}

export function referencesIn(workflow: Workflow, flow: Flow): References {
  const inputs = new Set(workflow.inputs?.map(({ name }) => name));
  const steps = new Map(flow.nodes.filter((node) => kindOf(node).role === 'step').map((node) => [node.name, node]));
  let suggestions = 0;
  return {
    stepOf: ({ scope, name }) => (scope === 'steps' ? steps.get(name) : undefined),
    checkKnown({ scope, name, raw }) {
      const known = scope === 'inputs' ? inputs : steps;
      if (scope === 'free' || known.has(name)) return undefined;
      const closest = suggestions++ < MAX_SUGGESTIONS ? closestName(name, known.keys()) : undefined;
      const remedy = scope === 'inputs' ? "Add it in the workflow's settings." : 'Use the name of a step in this flow.';
      const advice = closest ? `Did you mean {{${scope}.${closest}}}?` : remedy;
      return error('VARIABLE_UNKNOWN', `${raw} names no ${scope === 'inputs' ? 'input' : 'step'}. ${advice}`);
    },
  };
}

export function* checkSyntax(texts: string[]): Iterable<Finding> {
  for (const text of texts) {
    const broken = brokenVariable(text);
    if (broken)
      yield error(
        'VARIABLE_SYNTAX',
        `"${broken}" is not a whole variable. Write it as {{inputs.name}} or {{steps.name}}.`,
      );
  }
}
