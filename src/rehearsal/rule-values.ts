// Finds the values that rules and for-each steps read, and a few candidates for each.

import type { RunPlan, RunStep } from '../engine/plan.ts';
import { hasFailurePath } from '../engine/plan.ts';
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

/** Returns one number from each gap between the given numbers, and `margin` more numbers beyond each end. */
function numbersAround(numbers: number[], margin: number): number[] {
  const sorted = [...new Set(numbers)].sort((a, b) => a - b);
  const lowest = sorted[0] ?? 0;
  const highest = sorted.at(-1) ?? 0;
  const around: number[] = [];
  for (const [index, number] of sorted.slice(0, -1).entries()) {
    const next = sorted[index + 1] ?? number;
    const hasRoomForOneMore = number + 1 < next;
    around.push(hasRoomForOneMore ? number + 1 : (number + next) / 2);
  }
  for (let distance = 1; distance <= margin; distance++) around.push(highest + distance, lowest - distance);
  return around;
}

/** Returns values that make each of the rules true, and values that make it false. */
function candidatesFor(rules: SingleRule[]): unknown[] {
  const operands = fixedOperands(rules);
  const numbers = numbersAmong(operands);
  const candidates = [...operands];

  // For `contains`, this adds a longer text around each part, and a list that has all the parts.
  const parts = fixedOperands(rules.filter(({ is }) => is === 'contains'));
  for (const part of parts) candidates.push(`${part} ${SAMPLE_TEXT}`);
  if (parts.length > 1) candidates.push(parts);

  if (rules.some(comparesVariables)) {
    // Two variables may each have to differ from a fixed number and also from each other, so two numbers are added
    // beyond each end. The 1 gives a number to start from if no rule names one.
    candidates.push(1, ...numbersAround([1, ...numbers], 2));
  } else if (rules.some(isOrdering)) {
    candidates.push(...numbersAround(numbers, 1));
  } else if (numbers.length > 0 && numbers.length === operands.length) {
    // All operands are numbers, so the value that matches none of them is a number too.
    candidates.push(Math.max(...numbers) + 1);
  } else {
    candidates.push(SAMPLE_TEXT);
  }
  const testsForEmpty = rules.some(({ is }) => !takesOperand(is));
  if (testsForEmpty) candidates.push('');
  return candidates;
}

/** Converts candidates to the type of a result field. */
function fitToField({ type, choices = [] }: Output, candidates: unknown[]): unknown[] {
  if (type === 'boolean') return [true, false];
  if (type === 'number') return numbersAmong(candidates);
  if (type === 'string') return choices.length > 0 ? choices : candidates.map(String);

  const lists = candidates.filter((value) => value !== '').map((value) => [value].flat());
  if (choices.length === 0) return [...lists, []];
  const asChoice = (item: unknown): string | undefined =>
    choices.find((choice) => choice === String(item)) ?? choices[0];
  const listsOfChoices = lists.map((list) => list.map(asChoice));
  const singleChoices = choices.map((choice) => [choice]);
  return [...listsOfChoices, ...singleChoices, []];
}

/** Converts candidates to values that the slot can hold: exit codes of a failure, text, or a result field's type. */
function fitToSlot({ source, path }: Slot, candidates: unknown[]): unknown[] {
  const [key, fieldName] = path;
  if (source && key === 'exitCode') {
    const codes = numbersAmong(candidates).flatMap((code) => [Math.floor(code), Math.ceil(code)]);
    // A failed command exits with 1 to 255. The usual code 1 is always tried.
    return [...codes.filter((code) => code >= 1 && code <= 255), 1];
  }
  if (source?.implicitFields?.includes(CHOSEN)) {
    return fitToField({ name: CHOSEN, type: 'list', choices: source.options }, candidates);
  }
  if (source && key === 'stderr') return candidates.map(String);
  // The path of a result field is `['output', FIELD]`. A value deeper than that has no declared type.
  const isInsideField = path.length > 2;
  if (!source?.outputs || isInsideField) return candidates;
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

  /** `visited` has the for-each steps through which the search has come. */
  ofList(step: RunStep, visited: RunStep[] = []): Slot | undefined {
    // In a workflow with errors, two for-each steps may take their lists from each other.
    if (visited.includes(step)) return undefined;
    const variable = wholeVariable(step.forEach?.list);
    return variable ? this.ofVariable(variable, [...visited, step]) : { source: step, path: ['output'] };
  }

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
    // An outcome follows from whether a step fails, which the search tries anyway.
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

/**
 * The list lengths to try for a for-each: one item, none, enough for the rules on its index, and one too many if that
 * has a failure path.
 */
function listLengths(step: RunStep, indexRules: SingleRule[]): number[] {
  const { forEach } = step;
  const maxItems = forEach?.maxItems ?? 0;
  const lengths = [1, 0];
  if (indexRules.length > 0) {
    const highest = Math.max(1, ...numbersAmong(fixedOperands(indexRules)));
    lengths.push(Math.min(Math.floor(highest) + 1, maxItems));
  }
  if (forEach?.list && hasFailurePath(step)) lengths.push(maxItems + 1);
  return lengths;
}

/**
 * Lists the places in a scenario whose values decide a run's path, each with the values to try. The slot of a list
 * comes before the slots inside its items, which is the order in which to fill them.
 */
export function valueSlotsOf({ workflow, exportPlan, plan }: PreparedWorkflow): ValueSlot[] {
  const find = new SlotFinder(plan);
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
  for (const step of plan.steps.filter(({ forEach }) => forEach)) {
    const indexRules = groups.get(`steps.${step.name}.index`)?.rules ?? [];
    add(find.ofList(step), listLengths(step, indexRules).map(sampleList));
  }
  for (const { variable, rules } of groups.values()) add(find.ofVariable(variable), candidatesFor(rules));

  // A hook or a command fails if it reads a field that an item lacks, so such a field needs some value too.
  for (const variable of variablesOfRunsheet(workflow, exportPlan)) {
    const slot = find.ofVariable(variable);
    const isItemField = slot?.path.includes(EVERY_ITEM) && slot.path.at(-1) !== EVERY_ITEM;
    if (slot && isItemField && !slots.has(keyOf(slot))) add(slot, [SAMPLE_TEXT]);
  }
  return [...slots.values()].sort((a, b) => a.path.length - b.path.length);
}
