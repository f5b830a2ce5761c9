import type { Flow, Workflow } from '../document.ts';
import { alwaysRunsBefore } from '../graph/certainty.ts';
import { closestName } from '../names.ts';
import { isStep, textsOf, type WorkflowNode } from '../node.ts';
import { type Finding, finding, type Problem } from '../problem.ts';
import { brokenVariable, findVariables, type Variable } from '../variables.ts';
import { type FlowContext, onNode } from './context.ts';

export function* checkVariables({ workflow, flow, graph, order, reached }: FlowContext): Iterable<Problem> {
  const references = referencesIn(workflow, flow);
  const stepUses = [];
  for (const node of graph.steps.values()) {
    const texts = textsOf(node);
    for (const found of checkSyntax(texts)) yield onNode(node, found);
    const variables = new Map(texts.flatMap(findVariables).map((variable) => [variable.path, variable]));
    for (const variable of variables.values()) {
      const unknown = references.checkKnown(variable);
      const source = references.stepOf(variable);
      if (unknown) yield onNode(node, unknown);
      else if (source && reached.has(node.id)) stepUses.push({ node, source, raw: variable.raw });
      else if (variable.scope === 'free') yield onNode(node, finding('VARIABLE_FREE', { raw: variable.raw }));
    }
  }
  if (stepUses.length === 0) return;
  const hasRun = alwaysRunsBefore(graph, order, new Set(stepUses.map(({ source }) => source.id)));
  for (const { node, source, raw } of stepUses) {
    if (!hasRun(source.id, node.id)) yield onNode(node, finding('VARIABLE_NOT_RUN', { raw }));
  }
}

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
      if (scope === 'free' || scope === 'files' || known.has(name)) return undefined;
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
