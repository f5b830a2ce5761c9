import { storedValueOf } from '../kinds/prompt.ts';
import { closestName } from '../names.ts';
import { commandOf, declaredVariablesOf, resultFieldsOf, textsOf, type WorkflowNode } from '../node.ts';
import { type Finding, finding, type Problem, withPlace } from '../problem.ts';
import { isForeign, type References } from '../references.ts';
import { brokenVariable, findVariables, type Variable } from '../variables.ts';
import { type FlowContext, onNode } from './context.ts';
import { type ResultUse, resultChecker, resultUseOf } from './missing-results.ts';

/** Lists each variable once. An optional use and a plain use of the same variable are listed separately. */
export function usesIn(texts: string[]): Variable[] {
  const byUse = new Map<string, Variable>();
  for (const variable of texts.flatMap(findVariables)) byUse.set(`${variable.path} ${variable.optional}`, variable);
  return [...byUse.values()];
}

type UseInStep = ResultUse & { node: WorkflowNode };

export function* checkVariables(context: FlowContext): Iterable<Problem> {
  const { graph, reached, references } = context;
  const checkName = nameChecker(references);
  const resultUses: UseInStep[] = [];
  for (const node of graph.steps.values()) {
    const texts = textsOf(node);
    for (const found of [...checkSyntax(texts), ...checkCommandText(node, references)]) yield onNode(node, found);
    for (const variable of usesIn(texts)) {
      const found = checkName(variable) ?? checkFreeVariable(variable, references, declaredVariablesOf(node));
      const use = resultUseOf(context, variable);
      if (found) yield onNode(node, found);
      else if (use && reached.has(node.id)) resultUses.push({ node, ...use });
    }
  }
  yield* checkResultsExist(context, resultUses);
}

/** Reports the uses of a result that a run may not have yet when it reaches the step. */
function* checkResultsExist(context: FlowContext, uses: UseInStep[]): Iterable<Problem> {
  if (uses.length === 0) return;
  const checker = resultChecker(context, uses);
  for (const use of uses) {
    const found = checker.inStep(use, use.node.id);
    if (found) yield onNode(use.node, found);
  }
}

/** The instructions apply to every step, so this does not check whether a step's result exists yet. */
export function* checkInstructions({ workflow: { instructions = '' }, references }: FlowContext): Iterable<Problem> {
  const checkName = nameChecker(references);
  const faultOf = (variable: Variable): Finding | undefined =>
    checkName(variable) ?? checkFreeVariable(variable, references);
  const variableFaults = usesIn([instructions]).flatMap((variable) => faultOf(variable) ?? []);
  for (const found of [...checkSyntax([instructions]), ...variableFaults]) yield withPlace(found, 'Instructions');
}

const MAX_SUGGESTIONS = 20;

/** Returns a check that reports an input, a file, a step or a field that does not exist. */
export function nameChecker(references: References): (variable: Variable) => Finding | undefined {
  const { isDefined, stepOf, namesIn } = references;
  let unknownNames = 0;
  return (variable) => {
    const { scope, name, raw } = variable;
    // A variable with no prefix, such as `{{topic}}`, is left to `checkFreeVariable`.
    if (scope === 'free') return undefined;
    if (isDefined(variable)) return checkFieldOfForEachItem(variable, references);
    // If the step exists, it is the field that is unknown.
    const step = stepOf(variable);
    if (step) {
      const fields = resultFieldsOf(step).map((one) => one.name);
      return unknownFieldFinding(variable, fields);
    }
    unknownNames++;
    // A suggestion compares with every name, so a file full of faults gets one only for the first few.
    const meant = unknownNames <= MAX_SUGGESTIONS ? closestName(name, namesIn(scope)) : undefined;
    return finding('VARIABLE_UNKNOWN', { raw, scope, name, meant });
  };
}

function unknownFieldFinding({ raw, name, field = '' }: Variable, fields: string[]): Finding {
  return finding('VARIABLE_UNKNOWN.field', { raw, scope: 'steps', name, fields, meant: closestName(field, fields) });
}

/** Reports a field of a for-each's item that its list does not name. An optional one may be missing. */
function checkFieldOfForEachItem(variable: Variable, { itemFieldsFor }: References): Finding | undefined {
  const { field = '', optional } = variable;
  if (optional || !field.startsWith('item.')) return undefined;
  const fields = itemFieldsFor(variable).map((one) => one.name);
  // A list need not describe its items, and then any field may exist.
  if (fields.length === 0) return undefined;
  // A variable may also name the object around a field, or a part of a field.
  const isPartOf = (inner: string, outer: string): boolean => inner.startsWith(`${outer}.`);
  const isKnown = fields.some((known) => known === field || isPartOf(known, field) || isPartOf(field, known));
  if (isKnown) return undefined;
  return unknownFieldFinding(variable, fields);
}

/** Reports a free variable: one such as `{{topic}}`, which names no input, step or file, so nothing fills it in. */
function checkFreeVariable(
  { scope, name, raw, path }: Variable,
  { namesIn }: References,
  declared: Record<string, unknown> = {},
): Finding | undefined {
  // `{{files.count}}` is free if no such file is attached. It only gets here if an older file's step declares it, as
  // `nameChecker` reports it otherwise.
  const onlyLooksLikeFile = scope === 'files' && ![...namesIn(scope)].includes(name);
  if (scope !== 'free' && !onlyLooksLikeFile) return undefined;
  const hasValueFromOlderFile = Object.hasOwn(declared, path) && storedValueOf(declared[path]) !== undefined;
  return finding(hasValueFromOlderFile ? 'VARIABLE_FREE.stored' : 'VARIABLE_FREE', { raw });
}

/**
 * Reports our variables in a command. Other braces belong to the command, as in `docker ps --format '{{json .}}'`.
 */
function* checkCommandText(node: WorkflowNode, references: References): Iterable<Finding> {
  const { command = '', cwd = '' } = commandOf(node) ?? {};
  const isMeantForUs = (variable: Variable): boolean => variable.scope !== 'free' && !isForeign(variable, references);
  const inCommand = findVariables(command).find(isMeantForUs);
  const inFolder = findVariables(cwd).find(isMeantForUs);
  if (inCommand) yield finding('COMMAND_HAS_VARIABLE', { raw: inCommand.raw });
  if (inFolder) yield finding('COMMAND_HAS_VARIABLE.cwd', { raw: inFolder.raw });
}

export function* checkSyntax(texts: string[]): Iterable<Finding> {
  for (const text of texts) {
    const broken = brokenVariable(text);
    if (broken) yield finding('VARIABLE_SYNTAX', { raw: broken });
  }
}
