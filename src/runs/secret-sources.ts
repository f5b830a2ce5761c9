// A value is a secret if the workflow passes it on under a secret's name, whatever name it enters the run under.
import { itemListName } from '../engine/for-each-names.ts';
import { outcomeName } from '../engine/outcomes.ts';
import type { RunPlan, RunStep } from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import { parseIfJson } from '../engine/variables.ts';
import { findSecrets, fingerprintOf } from '../secrets/find.ts';
import { forEachText } from '../secrets/json.ts';
import { isSecretName } from '../secrets/names.ts';
import { isRecord } from '../workflow/values.ts';
import { findVariables, replaceVariables, type Variable } from '../workflow/variables.ts';

/** A place among a run's values that holds a secret. */
export interface SecretSource {
  /** The name that marks it as a secret, such as `db_password`. */
  secretName: string;
  /** The name under which the run stores the value. */
  valueName: string;
  /** The fields that lead to the secret within that value. In a list, they apply to each item. */
  fields: string[];
  /** The step whose result it is. */
  step?: RunStep;
}

type ValueLocation = Omit<SecretSource, 'secretName'>;

/** All that a plan passes on by name: to a command, a tool, a called workflow or its caller. */
function namedTextsOf({ steps, hooks, secretResults }: RunPlan): unknown[] {
  const ofSteps = steps.flatMap((step) => [
    step.command?.env,
    step.direct?.call.arguments,
    step.agentCall?.arguments,
    step.call?.secretInputs,
    step.returns?.results,
  ]);
  return [...ofSteps, ...hooks.map(({ call }) => call.arguments), secretResults];
}

/** The text, with its variables, that the workflow which `step` calls returns as the result `resultName`. */
function returnedText(plan: RunPlan, step: RunStep, resultName: string): string | undefined {
  const endOfCalled = plan.steps.find(({ returns }) => returns?.call === step.id);
  const results = endOfCalled?.returns?.results ?? {};
  return Object.hasOwn(results, resultName) ? results[resultName] : undefined;
}

interface FieldStorage {
  location: ValueLocation;
  /** The text, with its variables, that the value is copied from, and the fields that lead to the secret there. */
  copiedFrom?: { text?: string; fields: string[] };
}

/** Where the run stores the part of a step's result that `fields` lead to. */
function storageOf(plan: RunPlan, step: RunStep, fields: string[]): FieldStorage {
  const [firstField = '', ...otherFields] = fields;
  // A for-each's item is stored in its list of items.
  if (step.forEach && firstField === 'item') {
    const copiedFrom = { text: step.forEach.list, fields: otherFields };
    return { location: { valueName: itemListName(step.id), fields: otherFields }, copiedFrom };
  }
  // A command's error output is stored as a value of its own, and not as a field of its result.
  if (step.command && firstField === 'stderr') {
    return { location: { valueName: `steps.${step.name}.stderr`, fields: otherFields } };
  }
  const location = { valueName: `steps.${step.name}`, fields, step };
  return { location, copiedFrom: { text: returnedText(plan, step, firstField), fields: otherFields } };
}

/**
 * Where the run stores a variable's value, and each earlier value that it is copied from. `innerFields` lead to the
 * secret inside the value. `visited` are the variables already followed, which stops a cycle.
 */
function locationsOf(
  plan: RunPlan,
  variable: Variable,
  innerFields: string[] = [],
  visited: string[] = [],
): ValueLocation[] {
  if (variable.scope === 'inputs') return [{ valueName: variable.path, fields: innerFields }];
  const step = plan.steps.find(({ name }) => name === variable.name);
  if (variable.scope !== 'steps' || !step || visited.includes(variable.path)) return [];
  const fields = [...(variable.field?.split('.') ?? []), ...innerFields];
  const { location, copiedFrom } = storageOf(plan, step, fields);
  const origins = findVariables(copiedFrom?.text ?? '').flatMap((origin) =>
    locationsOf(plan, origin, copiedFrom?.fields, [...visited, variable.path]),
  );
  return [location, ...origins];
}

/**
 * The result fields of a step that are secrets. A field is one if its own name says so, or if the name of the field
 * that it is read from does, such as `token` in the path `auth.token`.
 */
function secretFieldsOf(step: RunStep): SecretSource[] {
  return (step.outputs ?? []).flatMap(({ name, path = [] }) => {
    const secretName = [name, ...path.slice(-1)].find(isSecretName);
    return secretName ? [{ secretName, valueName: `steps.${step.name}`, fields: [name], step }] : [];
  });
}

/**
 * If the step is the end of a called workflow, returns that workflow's results that have a secret's name, such as
 * `token`. They are stored as the result of the step that called it.
 */
function secretResultsAt({ returns }: RunStep, plan: RunPlan): SecretSource[] {
  const caller = returns && stepOf(plan, returns.call);
  if (!caller) return [];
  const names = Object.keys(returns.results).filter(isSecretName);
  return names.map((name) => ({ secretName: name, valueName: `steps.${caller.name}`, fields: [name], step: caller }));
}

interface SecretVariable {
  variable: Variable;
  secretName: string;
}

/** A word that is unique to the variable, and that could be a password. */
const standInFor = ({ path }: Variable): string => `word1${fingerprintOf(path)}`;

/**
 * The variables that a text puts where a secret belongs, as in `app:{{inputs.word}}@db` or `--password {{inputs.word}}`.
 * If the `field` that holds the text has a secret's name, all of its variables count.
 */
function secretVariablesIn(text: string, field: string | undefined): SecretVariable[] {
  const variables = findVariables(text);
  if (field !== undefined && isSecretName(field)) return variables.map((variable) => ({ variable, secretName: field }));
  if (variables.length === 0) return [];
  // `findSecrets` ignores variables, so it gets the text with a password-like word in place of each.
  const found = findSecrets(replaceVariables(text, standInFor));
  return variables.flatMap((variable) => {
    const secret = found.find(({ value }) => value.includes(standInFor(variable)));
    return secret ? [{ variable, secretName: secret.variable }] : [];
  });
}

/** Each text in a JSON value, with the name of the field that holds it. Keys are included, and have no field. */
export function textsWithFields(value: unknown): { text: string; field?: string }[] {
  const texts: { text: string; field?: string }[] = [];
  forEachText(value, (text, { field }) => texts.push({ text, field }));
  return texts;
}

/**
 * The places among a run's values that will hold secrets: results with a secret's name, and the values of variables
 * that the plan puts where a secret belongs.
 */
export function secretSourcesOf(plan: RunPlan): SecretSource[] {
  const ofResults = plan.steps.flatMap((step) => [...secretFieldsOf(step), ...secretResultsAt(step, plan)]);
  const variables = textsWithFields(namedTextsOf(plan)).flatMap(({ text, field }) => secretVariablesIn(text, field));
  const ofVariables = variables.flatMap(({ variable, secretName }) =>
    locationsOf(plan, variable).map((location) => ({ ...location, secretName })),
  );
  return [...ofResults, ...ofVariables];
}

/** Each text or number in `value`, at any depth. */
function allTextsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  if (Array.isArray(value)) return value.flatMap(allTextsIn);
  return isRecord(value) ? Object.values(value).flatMap(allTextsIn) : [];
}

/**
 * Each text or number that `fields` lead to inside `value`. Text that holds JSON is parsed on the way. In a list, a
 * numeric field picks one item, and any other is looked up in every item.
 */
function textsAt(value: unknown, fields: string[]): string[] {
  const [field, ...rest] = fields;
  if (field === undefined) return allTextsIn(value);
  const holder = parseIfJson(value);
  if (Array.isArray(holder)) {
    const isIndex = /^\d+$/.test(field);
    return isIndex ? textsAt(holder[Number(field)], rest) : holder.flatMap((item) => textsAt(item, fields));
  }
  return isRecord(holder) && Object.hasOwn(holder, field) ? textsAt(holder[field], rest) : [];
}

/** A secret, and the items that a for-each would split it into. */
export function withListItems(secret: string): string[] {
  const list = parseIfJson(secret);
  const items = Array.isArray(list) ? allTextsIn(list) : secret.split('\n').map((line) => line.trim());
  return [...new Set([secret, ...items])];
}

/** What a source holds among the run's values. */
export function textsOfSource({ valueName, fields, step }: SecretSource, values: Record<string, unknown>): string[] {
  // A failed step's result is the reason why it failed, which must stay readable. A command's is still what it printed.
  const holdsReason = step && !step.command && values[outcomeName(step.name)] === 'failed';
  return holdsReason ? [] : textsAt(values[valueName], fields);
}
