// Finds the values that rules and for-each steps read, and a few candidates for each.

import { hasFailurePath, type RunForEach, type RunPlan, type RunStep } from '../engine/plan.ts';
import { variablesOfRunsheet } from '../export/hooks/used-results.ts';
import { CHOSEN, type Output } from '../workflow/results.ts';
import { partsOf, type SingleRule, takesOperand } from '../workflow/rules.ts';
import { groupBy } from '../workflow/values.ts';
import { findVariables, type Variable, wholeVariable } from '../workflow/variables.ts';
import type { PreparedWorkflow } from './prepare.ts';

/** In a slot's path, this stands for every item of a list. */
export const EVERY_ITEM = 0;

/** The place in a scenario where a variable gets its value. */
interface Slot {
  /** The step whose answer holds the value. An input has none. */
  source?: RunStep;
  /** The keys that lead to the value within that answer, or within the inputs. */
  path: (string | typeof EVERY_ITEM)[];
}

export interface ValueSlot extends Slot {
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

/** Returns one number from each gap between the given numbers, and `margin` more numbers beyond each end. */
function numbersAround(numbers: number[], margin: number): number[] {
  const [lowest = 0, ...higher] = [...new Set(numbers)].sort((a, b) => a - b);
  const around: number[] = [];
  let highest = lowest;
  for (const number of higher) {
    around.push(numberBetween(highest, number));
    highest = number;
  }
  for (let distance = 1; distance <= margin; distance++) around.push(highest + distance, lowest - distance);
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
  // Two variables may each have to differ from a fixed number and also from each other, so two numbers are added
  // beyond each end. The 1 gives a number to start from if no rule names one.
  if (rules.some(comparesVariables)) return [1, ...numbersAround([1, ...numbers], 2)];
  if (rules.some(isOrdering)) return numbersAround(numbers, 1);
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

/** Converts candidates to values that the slot can hold: exit codes of a failure, text, or a result field's type. */
function fitToSlot({ source, path }: Slot, candidates: unknown[]): unknown[] {
  const isInput = source === undefined;
  if (isInput) return candidates;
  const [key, fieldName] = path;
  if (key === 'exitCode') return failureCodesNear(candidates);
  const isMultipleChoice = source.implicitFields?.includes(CHOSEN);
  if (isMultipleChoice) return fitToList(candidates, source.options);
  if (key === 'stderr') return candidates.map(String);
  // The path of a result field is `['output', FIELD]`. A value deeper than that has no declared type.
  const isInsideField = path.length > 2;
  if (!source.outputs || isInsideField) return candidates;
  const field = source.outputs.find(({ name }) => name === fieldName);
  // A result with fields can be set only field by field.
  return field ? fitToField(field, candidates) : [];
}

/** Finds where a scenario sets a variable, or the list of a for-each. Some cannot be set, such as `git.branch`. */
class SlotFinder {
  private readonly stepsByName: Map<string, RunStep>;

  constructor(plan: RunPlan) {
    this.stepsByName = new Map(plan.steps.map((step) => [step.name, step]));
  }

  /** The slot of a for-each's list. `visited` has the for-each steps through which the search has come. */
  ofList(step: RunStep, visited: RunStep[] = []): Slot | undefined {
    // In a workflow with errors, two for-each steps may take their lists from each other.
    if (visited.includes(step)) return undefined;
    const variable = wholeVariable(step.forEach?.list);
    if (variable) return this.ofVariable(variable, [...visited, step]);
    // Without a variable, the agent reports the list as the step's own output.
    return { source: step, path: ['output'] };
  }

  /** The slot of an input or of a step's result. `visited` is only passed on to `ofList`, which stops at a cycle. */
  ofVariable({ scope, name, field }: Variable, visited: RunStep[] = []): Slot | undefined {
    if (scope === 'inputs') return { path: [name] };
    const source = scope === 'steps' ? this.stepsByName.get(name) : undefined;
    if (!source) return undefined;
    if (!source.forEach) return slotInAnswer(source, field);

    // Of a for-each's variables, only its item can be set, and that is done in its list.
    const [first, ...keysInItem] = field?.split('.') ?? [];
    const list = first === 'item' ? this.ofList(source, visited) : undefined;
    return list && { source: list.source, path: [...list.path, EVERY_ITEM, ...keysInItem] };
  }
}

/** The slot of a step's result, or of one of its fields. */
function slotInAnswer(source: RunStep, field: string | undefined): Slot | undefined {
  if (field === undefined) return { source, path: ['output'] };
  if (source.implicitFields?.includes(field)) {
    // The options chosen at a multiple-choice question are its output. The other implicit field, `outcome`, cannot be
    // set: it follows from whether the step fails or is skipped.
    return field === CHOSEN ? { source, path: ['output'] } : undefined;
  }
  if (source.command && (field === 'exitCode' || field === 'stderr')) return { source, path: [field] };
  return { source, path: ['output', ...field.split('.')] };
}

/** Groups the rules by the variable that they read. Variables that a rule compares with each other share their rules. */
function rulesByVariable(plan: RunPlan): Map<string, { variable: Variable; rules: SingleRule[] }> {
  const uses = plan.steps
    .flatMap(rulesOfStep)
    .flatMap((rule) => variablesOfRule(rule).map((variable) => ({ variable, rule })));
  const usesByPath = groupBy(uses, ({ variable }) => variable.path);
  const groups = new Map<string, { variable: Variable; rules: SingleRule[] }>();
  for (const { variable } of uses) {
    if (groups.has(variable.path)) continue;
    const ownUses = usesByPath.get(variable.path) ?? [];
    const compared = ownUses.flatMap(({ rule }) => variablesOfRule(rule));
    const comparedPaths = new Set(compared.map(({ path }) => path));
    const sharedUses = [...comparedPaths].flatMap((path) => usesByPath.get(path) ?? []);
    const rules = sharedUses.map(({ rule }) => rule);
    groups.set(variable.path, { variable, rules });
  }
  return groups;
}

/** The list lengths to try for a for-each. One item and none are always tried. */
function listLengths(step: RunStep, { list, maxItems }: RunForEach, indexRules: SingleRule[]): number[] {
  const lengths = [1, 0];
  if (indexRules.length > 0) {
    // An index counts from 1, so a list needs N items to reach index N.
    const highestCompared = Math.max(1, ...numbersAmong(fixedOperands(indexRules)));
    const firstIndexAbove = Math.floor(highestCompared) + 1;
    lengths.push(Math.min(firstIndexAbove, maxItems));
  }
  // A for-each over a variable gets no answer that could fail it, but a list over its limit does.
  if (list && hasFailurePath(step)) lengths.push(maxItems + 1);
  return lengths;
}

/** Whether the slot is inside the items of a list, and is not a whole item. */
function isFieldOfItem({ path }: Slot): boolean {
  return path.includes(EVERY_ITEM) && path.at(-1) !== EVERY_ITEM;
}

/**
 * Lists the places in a scenario whose values decide a run's path, each with the values to try. The slot of a list
 * comes before the slots inside its items, which is the order in which to fill them.
 */
export function valueSlotsOf({ workflow, exportPlan, plan }: PreparedWorkflow): ValueSlot[] {
  const finder = new SlotFinder(plan);
  const slots = new Map<string, ValueSlot>();
  const keyOf = ({ source, path }: Slot): string => JSON.stringify([source?.id, path]);

  function add(slot: Slot | undefined, candidates: unknown[]): void {
    if (!slot) return;
    const earlier = slots.get(keyOf(slot))?.candidates ?? [];
    const all = [...earlier, ...fitToSlot(slot, candidates)];
    const distinct = new Map(all.map((value) => [JSON.stringify(value), value]));
    if (distinct.size > 0) slots.set(keyOf(slot), { ...slot, candidates: [...distinct.values()] });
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
    const slot = finder.ofVariable(variable);
    if (slot && isFieldOfItem(slot) && !slots.has(keyOf(slot))) add(slot, [SAMPLE_TEXT]);
  }
  return [...slots.values()].sort((a, b) => a.path.length - b.path.length);
}
