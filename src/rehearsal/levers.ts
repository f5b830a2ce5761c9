import type { RunStep } from '../engine/plan.ts';
import { variablesOfRunsheet } from '../export/hooks/run-steps.ts';
import type { Output } from '../workflow/results.ts';
import type { Rule } from '../workflow/rules.ts';
import { groupBy } from '../workflow/values.ts';
import { findVariables, type Variable, wholeVariable } from '../workflow/variables.ts';
import type { Stage } from './stage.ts';

/** A value that a scenario gives and the engine reads, and so a way to steer a rule or a for-each. */
export interface Lever {
  /** The step whose answer holds it. Without one it is an input. */
  source?: RunStep;
  /** The way to it within that answer, or among the inputs. */
  keys: (string | number)[];
  /** What is worth trying. The first is the one to begin with. */
  values: unknown[];
  /** The ids of the steps that go by it. */
  readers: string[];
}

export const SAMPLE = 'example';

const listOfLength = (length: number): string[] => Array.from({ length }, (_, index) => `item ${index + 1}`);

const variablesOf = ({ value, to }: Rule): Variable[] => findVariables(`${value} ${to}`);
const hasFixedOperand = ({ to }: Rule): boolean => findVariables(String(to)).length === 0;
const numbersIn = ({ to = '' }: Rule): number[] =>
  to === '' || typeof to === 'boolean' ? [] : [Number(to)].filter(Number.isFinite);

/** Values on each side of a rule. `related` are the rules that read any of the same variables. */
function around(rule: Rule, related: Rule[]): unknown[] {
  const { is, to = '' } = rule;
  if (is === 'empty' || is === 'filled') return [SAMPLE, ''];
  const marks = related.flatMap(numbersIn).sort((a, b) => a - b);
  if (!hasFixedOperand(rule)) {
    const near = [1, ...marks].flatMap((mark) => [0, 1, -1, 2, -2].map((step) => mark + step));
    return [...near, ...related.filter(hasFixedOperand).flatMap((other) => other.to ?? [])];
  }
  const [number] = numbersIn(rule);
  if (number === undefined) return [to, SAMPLE, ...(is === 'contains' ? [`${to} ${SAMPLE}`, ''] : [])];
  const next = marks.find((mark) => mark > number) ?? Infinity;
  return [to, number + 1, number - 1, ...(next <= number + 1 ? [(number + next) / 2] : [])];
}

function ofType({ type, choices = [] }: Output, values: unknown[]): unknown[] {
  if (type === 'boolean') return [true, false];
  if (type === 'number') return [...values.map(Number).filter(Number.isFinite), 0];
  if (type === 'string') return choices.length > 0 ? choices : values.map(String);
  const items = choices.length > 0 ? choices : values.flat().filter((value) => value !== '');
  const lists = values
    .filter(Array.isArray)
    .map((list) => list.map((item) => (choices.includes(item) ? item : (choices[0] ?? item))));
  return [...(lists.length > 0 && choices.length === 0 ? [] : items.map((item) => [item])), ...lists, []];
}

export function leversOf({ workflow, flow, plan }: Stage): Lever[] {
  const byName = new Map(plan.steps.map((step) => [step.name, step]));
  const levers = new Map<string, Lever>();

  function placeOf({ scope, name, field }: Variable, depth = 0): Pick<Lever, 'source' | 'keys'> | undefined {
    if (scope === 'inputs') return { keys: [name] };
    const source = scope === 'steps' ? byName.get(name) : undefined;
    const [first, ...deeper] = field?.split('.') ?? [];
    if (source?.command && (first === 'exitCode' || first === 'stderr')) return { source, keys: [first] };
    if (!source?.forEach) return source && { source, keys: ['output', ...(first ? [first] : []), ...deeper] };
    const list = first === 'item' && depth < plan.steps.length ? listOf(source, depth + 1) : undefined;
    return list && { ...list, keys: [...list.keys, 0, ...deeper] };
  }

  function listOf(step: RunStep, depth = 0): Pick<Lever, 'source' | 'keys'> | undefined {
    const variable = wholeVariable(step.forEach?.list);
    return variable ? placeOf(variable, depth) : { source: step, keys: ['output'] };
  }

  function add(place: Pick<Lever, 'source' | 'keys'> | undefined, values: unknown[], reader?: RunStep): void {
    if (!place) return;
    const { source, keys } = place;
    const key = JSON.stringify([source?.id, keys]);
    const lever = levers.get(key) ?? { ...place, values: [], readers: [] };
    const field = keys.length === 2 ? source?.outputs?.find(({ name }) => name === keys[1]) : undefined;
    lever.values = [...new Set([...lever.values, ...(field ? ofType(field, values) : values)])];
    if (reader) lever.readers.push(reader.id);
    // A result with fields cannot be replaced as a whole.
    if (!(source?.outputs && keys.join() === 'output')) levers.set(key, lever);
  }

  const uses = plan.steps
    .flatMap(({ exits }) => exits.flatMap(({ rule }) => rule ?? []))
    .flatMap((rule) => variablesOf(rule).map(({ path }) => ({ path, rule })));
  const usesOf = groupBy(uses, ({ path }) => path);
  for (const step of plan.steps) {
    const { forEach, failure, exits } = step;
    const lengths = forEach ? [1, 0, 2, ...(failure && forEach.list ? [forEach.maxItems + 1] : [])] : [];
    if (forEach) add(listOf(step), lengths.map(listOfLength), step);
    for (const { rule } of exits) {
      if (!rule) continue;
      const related = variablesOf(rule).flatMap(({ path }) => usesOf.get(path)?.map((use) => use.rule) ?? []);
      const parts = related.filter((other) => other.is === 'contains' && hasFixedOperand(other)).map(({ to }) => to);
      for (const place of variablesOf(rule).map((variable) => placeOf(variable))) {
        add(place, around(rule, related), step);
        if (rule.is === 'contains' && parts.length > 1) add(place, [parts]);
      }
    }
  }
  // Hooks and commands need values too, though they choose nothing by them.
  for (const variable of variablesOfRunsheet(workflow, flow)) {
    const place = placeOf(variable);
    const isField = place?.source && !place.source.outputs && place.keys.length > 1 && place.keys.at(-1) !== 0;
    if (isField && !levers.has(JSON.stringify([place.source?.id, place.keys]))) add(place, [SAMPLE]);
  }
  // A list is set before its first item.
  return [...levers.values()].sort((a, b) => a.keys.length - b.keys.length);
}

/** `value` with `item` put at `keys`. Nothing is put into a list that is too short. */
export function withValue(value: unknown, [key, ...keys]: Lever['keys'], item: unknown): unknown {
  if (key === undefined) return item;
  if (typeof key === 'number') {
    return Array.isArray(value) && key < value.length ? value.with(key, withValue(value[key], keys, item)) : value;
  }
  const record: Record<string, unknown> = typeof value === 'object' ? { ...value } : {};
  return { ...record, [key]: withValue(record[key], keys, item) };
}
