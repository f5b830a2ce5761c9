// Checks what a workflow gives to the workflows that call it.
import { isValidName } from '../names.ts';
import { type Finding, finding, type Problem, placed } from '../problem.ts';
import type { FlowContext } from './context.ts';
import { resultChecker, resultUseOf } from './missing-results.ts';
import { checkSyntax, nameChecker, usesIn } from './variables.ts';

export function* checkResults(context: FlowContext): Iterable<Problem> {
  const checkName = nameChecker(context.references);
  for (const [name, text] of Object.entries(context.workflow.results ?? {})) {
    const findings: Finding[] = [...checkSyntax([text])];
    if (!isValidName(name)) findings.push(finding('OUTPUT_NAME_INVALID', { name }));
    const variables = usesIn([text]);
    for (const variable of variables) {
      const found = variable.scope === 'free' ? finding('VARIABLE_FREE', { raw: variable.raw }) : checkName(variable);
      if (found) findings.push(found);
    }
    const uses = variables.flatMap((variable) => resultUseOf(context, variable) ?? []);
    if (uses.length > 0) {
      const { atEnd } = resultChecker(context, uses);
      findings.push(...uses.flatMap((use) => atEnd(use) ?? []));
    }
    for (const found of findings) yield placed(found, `Result "${name}"`, {});
  }
}
