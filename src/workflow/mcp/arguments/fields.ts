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
  // Rounding up drops the small penalty for missing keys, which only breaks ties.
  const score = (shape: Shape): number => Math.ceil(affinity(shape, value, root));
  return shapes.some((shape) => shape !== best && shape.kind === 'object' && score(shape) === score(best));
}

const JOINT_RULE =
  /"(?:(?:any|one|all)Of|if|not|dependen\w+|contains|propertyNames|patternProperties|unevaluated\w+)":/;

/** Whether a schema may have rules that span several fields, which `checkFields` does not check. */
export const hasJointRules = (root: Schema = {}): boolean => JOINT_RULE.test(JSON.stringify(root));

export type CheckArguments = (root: Schema, values: Schema) => Issue[];

type Fault = Omit<Issue, 'path'>;

/** The JSON Schema that allows every value. */
const ANY_VALUE = true;

interface Advice {
  /** A message about a wrong type adds that one variable would do too. */
  suggestsVariable: boolean;
}

/** Says why a value has none of the shapes that its field allows. */
function wrongTypeFault(shapes: Shape[], value: unknown, { suggestsVariable }: Advice): Fault {
  const takesNumber = shapes.some(({ kind }) => kind === 'number');
  if (takesNumber && typeof value === 'string' && wouldRound(value)) return { cause: 'type', message: tooLong(value) };
  const alternative = suggestsVariable ? ', or one {{variable}}' : '';
  return { cause: 'type', message: `Must be ${expectation(shapes)}${alternative}.` };
}

/** Checks a value against the limits of the shape that it has. It does not check the value's members. */
function faultInShape({ kind, schema }: Shape, value: unknown): Fault | undefined {
  // A number with too many digits for JavaScript is stored as text, and cannot be sent as a number.
  const isNumeric = ['integer', 'number'].includes(String(schema.type));
  if (isNumeric && typeof value === 'string' && wouldRound(value)) return { cause: 'type', message: tooLong(value) };
  if (schema.type === 'integer' && !Number.isInteger(value))
    return { cause: 'type', message: 'Must be a whole number.' };
  if (kind === 'choice') return undefined;
  const message = limitFault(schema, value);
  if (!message) return undefined;
  const hasMembers = Array.isArray(value) || isRecord(value);
  return { cause: hasMembers ? 'rule' : 'value', message };
}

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

  function visit(schema: unknown, value: unknown, path: string[], isInTuple = false): void {
    const fault = checkValue(schema, value, path);
    if (fault) issues.push({ path, ...fault, ...(isInTuple && { isInTuple }) });
  }

  function visitItems(schema: Schema, items: unknown[], path: string[]): void {
    // An index past the end of any tuple gives the schema of the items whose position does not matter.
    const schemaOfOtherItems = memberSchema(schema, Infinity);
    for (const [index, item] of items.entries()) {
      const itemSchema = memberSchema(schema, index);
      const isInTuple = itemSchema !== schemaOfOtherItems;
      visit(itemSchema, item, [...path, String(index)], isInTuple);
    }
  }

  function visitProperties(schema: Schema, object: Schema, path: string[]): void {
    for (const name of new Set([...requiredOf(schema), ...Object.keys(object)])) {
      visitProperty(memberSchema(schema, name), name, ownValue(object, name), path);
    }
  }

  function visitProperty(schema: unknown, name: string, value: unknown, objectPath: string[]): void {
    const path = [...objectPath, name];
    // A key that contains a variable is not known yet, so Ajv cannot check this object, and the key may be allowed.
    const keyHasVariable = allowsVariables && name.includes('{{');
    if (keyHasVariable) unknownPaths.push(objectPath);

    // A malformed key is checked as if it were the value, which reports it. The schema `false` forbids a key.
    if (keyHasVariable && brokenVariable(name)) visit(ANY_VALUE, name, path);
    else if (value === undefined) issues.push({ path, cause: 'unfilled' });
    else if (keyHasVariable && schema === false) visit(ANY_VALUE, value, path);
    else visit(schema, value, path);
  }

  /** Visits the members of a value, and returns the fault of the value itself. */
  function checkValue(schema: unknown, written: unknown, path: string[]): Fault | undefined {
    const isTemplate = allowsVariables && typeof written === 'string' && written.includes('{{');
    if (isTemplate || written === undefined) unknownPaths.push(path);
    if (written === undefined) return { cause: 'unfilled' };
    if (schema === false) return { cause: 'value', message: 'The tool does not take this.' };
    if (isTemplate) return checkTemplate(schema, written, path);
    return checkKnownValue(schema, written, path, { suggestsVariable: false });
  }

  function checkTemplate(schema: unknown, template: string, path: string[]): Fault | undefined {
    const broken = brokenVariable(template);
    if (broken) {
      const message = `“${broken}” is not a complete variable. Write it as {{inputs.name}} or {{steps.name}}.`;
      return { cause: 'variable', message };
    }
    if (findVariables(template).length === 0) {
      // It has only escaped braces, so it is checked as the text that the tool will get.
      const text = fillVariables(template, () => '');
      return checkKnownValue(schema, text, path, { suggestsVariable: true });
    }
    // The value is not known yet, so only its type can be checked.
    const variable = wholeVariable(template);
    const canHaveAnyType = variable !== undefined && !variable.type;
    if (canHaveAnyType) return undefined;
    const shapes = shapesOf(schema, root);
    if (matchShape(shapes, template, root)) return undefined;
    return wrongTypeFault(shapes, template, { suggestsVariable: !variable });
  }

  /** For a value that is not a template. Adds its members' faults to `issues`, and returns its own. */
  function checkKnownValue(schema: unknown, value: unknown, path: string[], advice: Advice): Fault | undefined {
    const shapes = shapesOf(schema, root);
    const shape = matchShape(shapes, value, root);
    if (!shape) return wrongTypeFault(shapes, value, advice);
    if (isShapeAmbiguous(shapes, shape, value, root)) issues.push({ path, cause: 'unfilled' });
    else if (Array.isArray(value)) visitItems(shape.schema, value, path);
    else if (isRecord(value)) visitProperties(shape.schema, value, path);
    return faultInShape(shape, value);
  }

  visitProperties(argumentsSchema(root), values, []);
  return issues;
}

const MAX_FIELDS_NAMED = 3;

/** Summarises the issues in one sentence. Unfilled fields come first. Returns undefined if there are no issues. */
export function summarize(issues: Issue[], labelOf = (name: string): string => name): string | undefined {
  const [firstIssue] = issues;
  if (!firstIssue) return undefined;
  const placeOf = ({ path: [field, ...rest] }: Issue): string =>
    field === undefined ? 'The arguments' : placeName([labelOf(field), ...rest]);
  const unfilled = issues.filter(({ message }) => !message).map(placeOf);
  if (unfilled.length === 0) return `${placeOf(firstIssue)}: ${firstIssue.message}`;
  const more = unfilled.length > MAX_FIELDS_NAMED ? ` and ${unfilled.length - MAX_FIELDS_NAMED} more` : '';
  return `Fill in ${unfilled.slice(0, MAX_FIELDS_NAMED).join(', ')}${more}.`;
}
