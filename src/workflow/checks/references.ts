import type { Flow, Workflow } from '../document.ts';
import { closestName } from '../names.ts';
import { isStep, type WorkflowNode } from '../node.ts';
import { type Finding, finding } from '../problem.ts';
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
  const steps = new Map(flow.nodes.filter(isStep).map((node) => [node.name, node]));
  let suggestions = 0;
  return {
    stepOf: ({ scope, name }) => (scope === 'steps' ? steps.get(name) : undefined),
    checkKnown({ scope, name, raw }) {
      const known = scope === 'inputs' ? inputs : steps;
      if (scope === 'free' || known.has(name)) return undefined;
      const meant = suggestions++ < MAX_SUGGESTIONS ? closestName(name, known.keys()) : undefined;
      return finding('VARIABLE_UNKNOWN', { raw, scope, name, meant });
    },
  };
}

export function* checkSyntax(texts: string[]): Iterable<Finding> {
  for (const text of texts) {
    const broken = brokenVariable(text);
    if (broken) yield finding('VARIABLE_SYNTAX', { raw: broken });
  }
}
