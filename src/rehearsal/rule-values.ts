// Finds the values that rules and for-each steps read, and a few candidates for each.

import { hasFailurePath, type RunForEach, type RunPlan, type RunStep } from '../engine/plan.ts';
import { variablesOfRunsheet } from '../export/hooks/used-results.ts';
import { CHOSEN, type Output } from '../workflow/results.ts';
import { partsOf, type SingleRule, takesOperand } from '../workflow/rules.ts';
import { groupBy } from '../workflow/values.ts';
import { findVariables, type Variable, wholeVariable } from '../workflow/variables.ts';
import type { PreparedWorkflow } from './prepare.ts';

/** In the path of a `ScenarioLocation`, this stands for every item of a list. */
export const EVERY_ITEM = 0;

/** The place in a scenario where a variable gets its value. */
interface ScenarioLocation {
  /** The step whose answer holds the value. An input has none. */
  step?: RunStep;
  /** The keys that lead to the value within that answer, or within the inputs. */
  path: (string | typeof EVERY_ITEM)[];
}

export interface ValueToVary extends ScenarioLocation {
  /** The values to try. Those that rules name come first. */
  candidates: unknown[];
}

export const SAMPLE_TEXT = 'example';

export function variablesOfRule({ value, is, to }: SingleRule): Variable[] {
  return findVariables(takesOperand(is) ? `${value} ${to}` : value);
}

export const rulesOfStep = ({ onlyIf, exits }: RunStep): SingleRule[] =>
  [onlyIf, ...exits].flatMap((holder) => partsOf(holder?.rule));

const comparesVariables = (rule: SingleRule): boolean => variablesOfRule(rule).length > 1;
const isOrdering = ({ is }: SingleRule): boolean => is === 'above' || is === 'below';
const sampleList = (length: number): string[] => Array.from({ length }, (_, index) => `item ${index + 1}`);

/** The values that the rules compare with, except those that hold a variable. */
function fixedOperands(rules: SingleRule[]): unknown[] {
  return rules.filter((rule) => takesOperand(rule.is) && !comparesVariables(rule)).map(({ to }) => to);
}

function numbersAmong(values: unknown[]): number[] {
  const numeric = values.filter((value) => typeof value === 'number' || (typeof value === 'string' && value.trim()));
  return numeric.map(Number).filter(Number.isFinite);
}

/** Prefers `low + 1`, which keeps whole numbers whole, and takes the middle if the gap is too small for that. */
function numberBetween(low: number, high: number): number {
  return low + 1 < high ? low + 1 : (low + high) / 2;
}

/** Returns one number from each gap between `numbers`, and `countOutside` each above the highest and below the lowest. */
function numbersAround(numbers: number[], { countOutside }: { countOutside: number }): number[] {
  const [lowest = 0, ...higher] = [...new Set(numbers)].sort((a, b) => a - b);
  const around: number[] = [];
  let highest = lowest;
  for (const number of higher) {
    around.push(numberBetween(highest, number));
    highest = number;
  }
  for (let distance = 1; distance <= countOutside; distance++) around.push(highest + distance, lowest - distance);
  return around;
}

/** For `contains`: a longer text that begins with each part, and a list that has all the parts. */
function valuesContainingParts(rules: SingleRule[]): unknown[] {
  const parts = fixedOperands(rules.filter(({ is }) => is === 'contains'));
  const longerTexts = parts.map((part) => `${part} ${SAMPLE_TEXT}`);
  return parts.length > 1 ? [...longerTexts, parts] : longerTexts;
}

/** Values that differ from the rules' fixed operands. */
function valuesBesideOperands(rules: SingleRule[], operands: unknown[]): unknown[] {
  const numbers = numbersAmong(operands);
  if (rules.some(comparesVariables)) {
    // A rule such as "a is above b" names no number, so one is added to start from.
    const startingNumber = 1;
    // Both variables may have to be above every fixed number and still differ, which takes two such numbers.
    return [startingNumber, ...numbersAround([startingNumber, ...numbers], { countOutside: 2 })];
  }
  if (rules.some(isOrdering)) return numbersAround(numbers, { countOutside: 1 });
  const areAllNumbers = numbers.length > 0 && numbers.length === operands.length;
  return [areAllNumbers ? Math.max(...numbers) + 1 : SAMPLE_TEXT];
}

/** Returns values that make each of the rules true, and values that make it false. */
function candidatesFor(rules: SingleRule[]): unknown[] {
  const operands = fixedOperands(rules);
  const candidates = [...operands, ...valuesContainingParts(rules), ...valuesBesideOperands(rules, operands)];
  const testsForEmpty = rules.some(({ is }) => !takesOperand(is));
  return testsForEmpty ? [...candidates, ''] : candidates;
}

/**
 * Converts candidates to lists, and adds the empty list. If there are `choices`, the lists hold only those, and each
 * choice is also tried alone.
 */
function fitToList(candidates: unknown[], choices: string[] = []): unknown[][] {
  // The empty text is there for a rule that tests for emptiness. For a list, the empty list takes its place.
  const notEmpty = candidates.filter((value) => value !== '');
  const lists = notEmpty.map((value) => (Array.isArray(value) ? value : [value]));
  if (choices.length === 0) return [...lists, []];
  // The list may hold nothing but choices, so any other item is replaced by the first choice.
  const asChoice = (item: unknown): string | undefined =>
    choices.find((choice) => choice === String(item)) ?? choices[0];
  const listsOfChoices = lists.map((list) => list.map(asChoice));
  const singleChoices = choices.map((choice) => [choice]);
  return [...listsOfChoices, ...singleChoices, []];
}

/** Converts candidates to the type of a result field. */
function fitToField({ type, choices = [] }: Output, candidates: unknown[]): unknown[] {
  if (type === 'boolean') return [true, false];
  if (type === 'number') return numbersAmong(candidates);
  if (type === 'string') return choices.length > 0 ? choices : candidates.map(String);
  return fitToList(candidates, choices);
}

/** A failed command exits with 1 to 255. The usual code 1 is always tried. */
function failureCodesNear(candidates: unknown[]): number[] {
  const codes = numbersAmong(candidates).flatMap((code) => [Math.floor(code), Math.ceil(code)]);
  return [...codes.filter((code) => code >= 1 && code <= 255), 1];
}

/** Converts candidates to values that a scenario can hold at this location. */
function fitToLocation({ step, path }: ScenarioLocation, candidates: unknown[]): unknown[] {
  const isWorkflowInput = step === undefined;
  if (isWorkflowInput) return candidates;
  const [answerKey, ...pathInOutput] = path;
  if (answerKey === 'exitCode') return failureCodesNear(candidates);
  if (answerKey === 'stderr') return candidates.map(String);
  return fitToOutput(step, pathInOutput, candidates);
}

/** Converts candidates to the type that a step declares for this part of its output, if it declares one. */
function fitToOutput(step: RunStep, pathInOutput: ScenarioLocation['path'], candidates: unknown[]): unknown[] {
  const isMultipleChoice = step.implicitFields?.includes(CHOSEN);
  if (isMultipleChoice) return fitToList(candidates, step.options);
  const [fieldName, ...pathInField] = pathInOutput;
  const hasDeclaredType = step.outputs !== undefined && pathInField.length === 0;
  if (!hasDeclaredType) return candidates;
  const field = step.outputs?.find(({ name }) => name === fieldName);
  // A result with fields can be set only field by field.
  return field ? fitToField(field, candidates) : [];
}

/** Finds where a scenario sets a variable, or the list of a for-each. Some cannot be set, such as `git.branch`. */
class LocationFinder {
  private readonly stepsByName: Map<string, RunStep>;

  constructor(plan: RunPlan) {
    this.stepsByName = new Map(plan.steps.map((step) => [step.name, step]));
  }

  /** Where a scenario sets a for-each's list. `visited` has the for-each steps through which the search has come. */
  ofList(step: RunStep, visited: RunStep[] = []): ScenarioLocation | undefined {
    // In a workflow with errors, two for-each steps may take their lists from each other.
    if (visited.includes(step)) return undefined;
    const variable = wholeVariable(step.forEach?.list);
    if (variable) return this.ofVariable(variable, [...visited, step]);
    // Without a variable, the agent reports the list as the step's own output.
    return { step, path: ['output'] };
  }

  /** Where a scenario sets an input or a step's result. `visited` is for `ofList`, which stops at a cycle. */
  ofVariable({ scope, name, field }: Variable, visited: RunStep[] = []): ScenarioLocation | undefined {
    if (scope === 'inputs') return { path: [name] };
    const step = scope === 'steps' ? this.stepsByName.get(name) : undefined;
    if (!step) return undefined;
    if (!step.forEach) return locationInAnswer(step, field);

    // Of a for-each's variables, only its item can be set, and that is done in its list.
    const [first, ...keysInItem] = field?.split('.') ?? [];
    const list = first === 'item' ? this.ofList(step, visited) : undefined;
    return list && { step: list.step, path: [...list.path, EVERY_ITEM, ...keysInItem] };
  }
}

/** Where a step's answer holds its result, or one of its fields. */
function locationInAnswer(step: RunStep, field: string | undefined): ScenarioLocation | undefined {
  if (field === undefined) return { step, path: ['output'] };
  if (step.implicitFields?.includes(field)) {
    // The options chosen at a multiple-choice question are its output. The other implicit field, `outcome`, cannot be
    // set: it follows from whether the step fails or is skipped.
    return field === CHOSEN ? { step, path: ['output'] } : undefined;
  }
  if (step.command && (field === 'exitCode' || field === 'stderr')) return { step, path: [field] };
  return { step, path: ['output', ...field.split('.')] };
}

/** For each variable that a rule reads: its own rules, and those of the variables that it is compared with. */
function rulesByVariable(plan: RunPlan): Map<string, { variable: Variable; rules: SingleRule[] }> {
  const uses = plan.steps
    .flatMap(rulesOfStep)
    .flatMap((rule) => variablesOfRule(rule).map((variable) => ({ variable, rule })));
  const usesByPath = groupBy(uses, ({ variable }) => variable.path);
  const rulesReading = (path: string): SingleRule[] => usesByPath.get(path)?.map(({ rule }) => rule) ?? [];

  const groups = new Map<string, { variable: Variable; rules: SingleRule[] }>();
  for (const { variable } of uses) {
    if (groups.has(variable.path)) continue;
    const selfAndCompared = rulesReading(variable.path).flatMap(variablesOfRule);
    const distinctPaths = new Set(selfAndCompared.map(({ path }) => path));
    groups.set(variable.path, { variable, rules: [...distinctPaths].flatMap(rulesReading) });
  }
  return groups;
}

/** The list lengths to try for a for-each. One item and none are always tried. */
function listLengths(step: RunStep, { list: listVariable, maxItems }: RunForEach, indexRules: SingleRule[]): number[] {
  const lengths = [1, 0];
  if (indexRules.length > 0) {
    // An index counts from 1, so a list needs N items to reach index N.
    const highestCompared = Math.max(1, ...numbersAmong(fixedOperands(indexRules)));
    const firstIndexAbove = Math.floor(highestCompared) + 1;
    lengths.push(Math.min(firstIndexAbove, maxItems));
  }
  // A scenario cannot answer "failed" for a for-each over a variable. It reaches the failure path by too many items.
  if (listVariable && hasFailurePath(step)) lengths.push(maxItems + 1);
  return lengths;
}

/** Whether the location is inside the items of a list, and is not a whole item. */
function isFieldOfItem({ path }: ScenarioLocation): boolean {
  return path.includes(EVERY_ITEM) && path.at(-1) !== EVERY_ITEM;
}

/**
 * Lists the places in a scenario whose values decide a run's path, each with the values to try. A list comes before
 * the values inside its items, which is the order in which to set them.
 */
export function findValuesToVary({ workflow, exportPlan, plan }: PreparedWorkflow): ValueToVary[] {
  const finder = new LocationFinder(plan);
  const valuesToVary = new Map<string, ValueToVary>();
  const keyOf = ({ step, path }: ScenarioLocation): string => JSON.stringify([step?.id, path]);

  function add(location: ScenarioLocation | undefined, candidates: unknown[]): void {
    if (!location) return;
    const earlier = valuesToVary.get(keyOf(location))?.candidates ?? [];
    const all = [...earlier, ...fitToLocation(location, candidates)];
    const distinct = new Map(all.map((value) => [JSON.stringify(value), value]));
    if (distinct.size > 0) valuesToVary.set(keyOf(location), { ...location, candidates: [...distinct.values()] });
  }

  const groups = rulesByVariable(plan);
  for (const step of plan.steps) {
    if (!step.forEach) continue;
    const indexRules = groups.get(`steps.${step.name}.index`)?.rules ?? [];
    add(finder.ofList(step), listLengths(step, step.forEach, indexRules).map(sampleList));
  }
  for (const { variable, rules } of groups.values()) add(finder.ofVariable(variable), candidatesFor(rules));

  // A hook or a command fails if it reads a field that an item lacks, so such a field needs some value too.
  for (const variable of variablesOfRunsheet(workflow, exportPlan)) {
    const location = finder.ofVariable(variable);
    if (location && isFieldOfItem(location) && !valuesToVary.has(keyOf(location))) add(location, [SAMPLE_TEXT]);
  }
  return [...valuesToVary.values()].sort((a, b) => a.path.length - b.path.length);
}
