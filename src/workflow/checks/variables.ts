import { alwaysRunsBefore } from '../graph/certainty.ts';
import { textsOf } from '../node.ts';
import { finding, type Problem } from '../problem.ts';
import { findVariables } from '../variables.ts';
import { type FlowContext, onNode } from './context.ts';
import { checkSyntax, referencesIn } from './references.ts';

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
