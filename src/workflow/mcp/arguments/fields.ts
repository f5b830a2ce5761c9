import { tooLong, wouldRound } from '../../numbers.ts';
import { isRecord } from '../../values.ts';
import { brokenVariable, fillVariables, findVariables, wholeVariable } from '../../variables.ts';
import { limitFault } from './limits.ts';
import { argumentsSchema, memberSchema, requiredOf, type Schema, type Shape, shapesOf } from './shapes.ts';
import { affinity, matchShape, ownValue, placeName } from './values.ts';

export interface Issue {
  path: string[];
  /** `type` and `value` concern this value alone. A `rule` concerns several values, such as a list's length. */
  cause: 'unfilled' | 'type' | 'value' | 'rule' | 'variable';
  /** Absent when the field is only unfilled. */
  message?: string;
  /** The value is an item of a tuple, so its position matters. */
  isInTuple?: true;
}

const MAX_CHOICES_NAMED = 12;

function nounOf({ kind, label, options }: Shape): string {
  switch (kind) {
    case 'choice':
      if (options.length > MAX_CHOICES_NAMED) return 'one of the choices';
      return options.map((option) => option.label).join(' or ');
    case 'text':
    case 'null':
      return kind;
    case 'number':
      return `a ${label.replace('integer', 'whole number')}`;
    case 'array':
      return 'a list';
    default:
      return 'an object';
  }
}

/** Names the values that the shapes allow, such as "text or a list". */
const expectation = (shapes: Shape[]): string => [...new Set(shapes.map(nounOf))].join(' or ');

/**
 * Whether an unfinished object matches several shapes equally well, so that we cannot know which one the form
 * shows.
 */
function isShapeAmbiguous(shapes: Shape[], best: Shape, value: unknown, root: Schema): boolean {
  if (!isRecord(value) || requiredOf(best.schema).every((name) => Object.hasOwn(value, name))) return false;
  const score = (shape: Shape): number => Math.ceil(affinity(shape, value, root));
  return shapes.some((shape) => shape !== best && shape.kind === 'object' && score(shape) === score(best));
}

const JOINT_RULE =
  /"(?:(?:any|one|all)Of|if|not|dependen\w+|contains|propertyNames|patternProperties|unevaluated\w+)":/;

/** Whether a schema may have rules that span several fields, which `checkFields` does not check. */
export const hasJointRules = (root: Schema = {}): boolean => JOINT_RULE.test(JSON.stringify(root));

export type CheckArguments = (root: Schema, values: Schema) => Issue[];

/**
 * Checks each field against the shape that it matches. Adds the paths whose values are not known yet to
 * `unknownPaths`.
 */
export function checkFields(
  root: Schema,
  values: Schema,
  allowsVariables = true,
  unknownPaths: string[][] = [],
): Issue[] {
  const issues: Issue[] = [];

  function visitMembers(schema: Schema, value: Schema | unknown[], path: string[]): void {
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) {
        const member = memberSchema(schema, index);
        visit(member, item, [...path, String(index)], member !== memberSchema(schema, Infinity));
      }
      return;
    }
    for (const name of new Set([...requiredOf(schema), ...Object.keys(value)])) {
      const member = ownValue(value, name);
      // A key that contains a variable is not known yet, so Ajv cannot check this object.
      const keyHasVariable = allowsVariables && name.includes('{{');
      if (keyHasVariable) unknownPaths.push(path);
      if (keyHasVariable && brokenVariable(name)) visit(true, name, [...path, name]);
      else if (member === undefined) issues.push({ path: [...path, name], cause: 'unfilled' });
      else if (keyHasVariable && memberSchema(schema, name) === false) visit(true, member, [...path, name]);
      else visit(memberSchema(schema, name), member, [...path, name]);
    }
  }

  function faultOf(schema: unknown, written: unknown, path: string[]): Omit<Issue, 'path'> | undefined {
    const isTemplate = allowsVariables && typeof written === 'string' && written.includes('{{');
    if (isTemplate || written === undefined) unknownPaths.push(path);
    if (written === undefined) return { cause: 'unfilled' };
    if (schema === false) return { cause: 'value', message: 'The tool does not take this.' };
    const broken = isTemplate && brokenVariable(written);
    if (broken) {
      const message = `“${broken}” is not a complete variable. Write it as {{inputs.name}} or {{steps.name}}.`;
      return { cause: 'variable', message };
    }
    const hasVariables = isTemplate && findVariables(written).length > 0;
    const value = isTemplate && !hasVariables ? fillVariables(written, () => '') : written;
    const shapes = shapesOf(schema, root);
    const shape = matchShape(shapes, value, root);
    const whole = hasVariables ? wholeVariable(value) : undefined;
    if (hasVariables && (shape || (whole && !whole.type))) return undefined;
    if (!shape) {
      const isLong = typeof value === 'string' && wouldRound(value) && shapes.some(({ kind }) => kind === 'number');
      const variable = isTemplate && !whole ? ', or one {{variable}}' : '';
      return { cause: 'type', message: isLong ? tooLong(value) : `Must be ${expectation(shapes)}${variable}.` };
    }
    const hasMembers = Array.isArray(value) || isRecord(value);
    if (isShapeAmbiguous(shapes, shape, value, root)) issues.push({ path, cause: 'unfilled' });
    else if (hasMembers) visitMembers(shape.schema, value, path);
    if (/^(integer|number)$/.test(String(shape.schema.type)) && typeof value === 'string' && wouldRound(value))
      return { cause: 'type', message: tooLong(value) };
    if (shape.schema.type === 'integer' && !Number.isInteger(value))
      return { cause: 'type', message: 'Must be a whole number.' };
    const message = shape.kind === 'choice' ? undefined : limitFault(shape.schema, value);
    return message ? { cause: hasMembers ? 'rule' : 'value', message } : undefined;
  }

  function visit(schema: unknown, value: unknown, path: string[], isInTuple = false): void {
    const fault = faultOf(schema, value, path);
    if (fault) issues.push({ path, ...fault, ...(isInTuple && { isInTuple }) });
  }

  visitMembers(argumentsSchema(root), values, []);
  return issues;
}

/** Summarises the issues in one sentence. */
export function summarize(issues: Issue[], labelOf = (name: string): string => name): string | undefined {
  const name = ({ path: [first, ...rest] }: Issue): string =>
    first === undefined ? 'The arguments' : placeName([labelOf(first), ...rest]);
  const unfilled = issues.filter(({ message }) => !message).map(name);
  const more = unfilled.length > 3 ? ` and ${unfilled.length - 3} more` : '';
  if (unfilled.length > 0) return `Fill in ${unfilled.slice(0, 3).join(', ')}${more}.`;
  return issues[0] && `${name(issues[0])}: ${issues[0].message}`;
}
