// Checks what a workflow gives to the workflows that call it.
import { isValidName } from '../names.ts';
import { type Finding, finding, type Problem, withPlace } from '../problem.ts';
import type { Variable } from '../variables.ts';
import type { FlowContext } from './context.ts';
import { resultChecker, resultUseOf } from './missing-results.ts';
import { checkSyntax, nameChecker, usesIn } from './variables.ts';

/** Checks the name and the text of each result that the workflow declares. */
export function* checkResults(context: FlowContext): Iterable<Problem> {
  const checkName = nameChecker(context.references);
  // `checkName` accepts a variable with no scope, such as `{{name}}`, so that is reported here.
  const checkVariable = (variable: Variable): Finding | undefined =>
    variable.scope === 'free' ? finding('VARIABLE_FREE', { raw: variable.raw }) : checkName(variable);

  for (const [name, text] of Object.entries(context.workflow.results ?? {})) {
    const variables = usesIn([text]);
    const findings: Finding[] = [...checkSyntax([text])];
    if (!isValidName(name)) findings.push(finding('OUTPUT_NAME_INVALID', { name }));
    findings.push(...variables.flatMap((variable) => checkVariable(variable) ?? []));
    findings.push(...checkAvailableAtEnd(context, variables));
    for (const found of findings) yield withPlace({ ...found, resultName: name }, `Result "${name}"`);
  }
}

/** Reports the variables whose step may have no result when the run ends. */
function checkAvailableAtEnd(context: FlowContext, variables: Variable[]): Finding[] {
  const uses = variables.flatMap((variable) => resultUseOf(context, variable) ?? []);
  if (uses.length === 0) return [];
  const { atEnd } = resultChecker(context, uses);
  return uses.flatMap((use) => atEnd(use) ?? []);
}
