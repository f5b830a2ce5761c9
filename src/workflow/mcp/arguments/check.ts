import type { ErrorObject } from 'ajv';
import { isRecord } from '../../values.ts';
import { brokenVariable, findVariables, wholeVariable } from '../../variables.ts';
import type { FindMisfits } from '../drift.ts';
import { argumentsSchema, isSameJson, memberSchema, requiredOf, type Schema, type Shape, shapesOf } from './shapes.ts';
import { limitError, schemaErrors } from './validators.ts';
import { matchShape, ownValue } from './values.ts';

export interface Issue {
  path: string[];
  /** Absent when the field is only unfilled. */
  message?: string;
}

const COMPARISONS: Record<string, string> = { '>=': 'at least', '<=': 'at most', '>': 'more than', '<': 'less than' };

export const FORMAT_EXAMPLES: Record<string, string> = {
  uri: 'https://example.com',
  url: 'https://example.com',
  email: 'name@example.com',
  date: '2026-01-31',
  time: '09:30:00Z',
  'date-time': '2026-01-31T09:30:00Z',
  duration: 'PT15M',
  uuid: '123e4567-e89b-42d3-a456-426614174000',
};

function sentence({ keyword, params, message = 'is not valid' }: ErrorObject): string {
  if (params.comparison in COMPARISONS) return `Must be ${COMPARISONS[params.comparison]} ${params.limit}.`;
  if (keyword === 'type' && params.type === 'integer') return 'Must be a whole number.';
  if (keyword === 'format' && FORMAT_EXAMPLES[params.format]) return `Write it like ${FORMAT_EXAMPLES[params.format]}.`;
  return `${message.charAt(0).toUpperCase()}${message.slice(1).replace('NOT', 'not')}.`;
}

function expectation(shapes: Shape[]): string {
  const nouns = shapes.map(({ kind, label, options }) => {
    if (kind === 'choice')
      return options.length > 6 ? 'one of the choices' : options.map((one) => one.label).join(' or ');
    return (
      { text: 'text', null: 'null', number: `a ${label.replace('integer', 'whole number')}`, array: 'a list' }[
        kind as string
      ] ?? 'an object'
    );
  });
  return [...new Set(nouns)].join(' or ');
}

/**
 * What is wrong with a tool's arguments. Ajv cannot judge a value that holds a variable, and for a union it lists
 * the faults of every branch. So each field is checked against the branch it suits, and Ajv has the last word
 * on the whole wherever it can.
 */
export function checkArguments(root: Schema, values: Schema, allowsVariables = true): Issue[] {
  const issues: Issue[] = [];
  let isLiteral = true;

  function visitMembers(schema: Schema, value: Schema | unknown[], path: string[]): void {
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) visit(memberSchema(schema, index), item, [...path, String(index)]);
      return;
    }
    for (const name of new Set([...requiredOf(schema), ...Object.keys(value)])) {
      const member = ownValue(value, name);
      if (member === undefined) issues.push({ path: [...path, name] });
      else visit(memberSchema(schema, name), member, [...path, name]);
    }
  }

  function faultOf(schema: unknown, value: unknown, path: string[]): string | undefined {
    if (schema === false) return 'The tool does not take this. Remove it.';
    const shapes = shapesOf(schema, root);
    const shape = matchShape(shapes, value, root);
    if (allowsVariables && typeof value === 'string') {
      const broken = brokenVariable(value);
      const hasVariables = findVariables(value).length > 0;
      if (broken || hasVariables) isLiteral = false;
      if (broken) return `“${broken}” is not a whole variable. Write it as {{inputs.name}} or {{steps.name}}.`;
      if (wholeVariable(value) || (hasVariables && shape)) return undefined;
    }
    if (!shape) return `Must be ${expectation(shapes)}${allowsVariables ? ', or one {{variable}}' : ''}.`;
    // An empty object does not tell which of a union's objects the form is showing.
    const isUndecided = isSameJson(value, {}) && shapes.filter(({ kind }) => kind === 'object').length > 1;
    if (isUndecided && requiredOf(shape.schema).length > 0) issues.push({ path });
    else if (Array.isArray(value) || isRecord(value)) visitMembers(shape.schema, value, path);
    const error = shape.kind === 'choice' ? undefined : limitError(shape.schema, value);
    return error && sentence(error);
  }

  function visit(schema: unknown, value: unknown, path: string[]): void {
    if (value === undefined) {
      isLiteral = false;
      issues.push({ path });
      return;
    }
    const message = faultOf(schema, value, path);
    if (message) issues.push({ path, message });
  }

  visitMembers(argumentsSchema(root), values, []);
  const errors = isLiteral ? schemaErrors(root, values) : undefined;
  if (errors?.length === 0) return [];
  const [first] = errors ?? [];
  if (!first || issues.length > 0) return issues;
  return [{ path: first.instancePath.split('/').slice(1), message: sentence(first) }];
}

/** A value that only lacks a new inner field is kept, for the author to complete. */
export const findMisfits: FindMisfits = (schema, values) =>
  checkArguments(schema, values).flatMap(({ path, message }) => (message ? path.slice(0, 1) : []));

/** A place in a value, with items counted from 1 as their fields are: `edits 1 › newText`. */
function placeName(path: string[]): string {
  const parts = path.map((key, depth) => (depth > 0 && /^\d+$/.test(key) ? ` ${Number(key) + 1}` : ` › ${key}`));
  return parts.join('').slice(' › '.length);
}

/** One sentence on what stands in the way. */
export function summarize(issues: Issue[], labelOf: (name: string) => string): string | undefined {
  const name = ({ path: [first, ...rest] }: Issue): string =>
    first === undefined ? 'The arguments' : placeName([labelOf(first), ...rest]);
  const unfilled = issues.filter(({ message }) => !message).map(name);
  const more = unfilled.length > 3 ? ` and ${unfilled.length - 3} more` : '';
  if (unfilled.length > 0) return `Fill in ${unfilled.slice(0, 3).join(', ')}${more}.`;
  return issues[0] && `${name(issues[0])}: ${issues[0].message}`;
}
