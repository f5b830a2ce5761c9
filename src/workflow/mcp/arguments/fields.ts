import { tooManyDigitsMessage, wouldRound } from '../../numbers.ts';
import { isRecord } from '../../values.ts';
import { brokenVariable, fillVariables, findVariables, wholeVariable } from '../../variables.ts';
import { limitFault } from './limits.ts';
import { argumentsSchema, memberSchema, requiredOf, type Schema, type Shape, shapesOf } from './shapes.ts';
import { matchScore, matchShape, ownValue, placeName } from './values.ts';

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

function nounOf({ kind, schema, options }: Shape): string {
  switch (kind) {
    case 'choice':
      if (options.length > MAX_CHOICES_NAMED) return 'one of the choices';
      return options.map((option) => option.label).join(' or ');
    case 'text':
    case 'null':
      return kind;
    case 'number':
      return schema.type === 'integer' ? 'a whole number' : 'a number';
    case 'array':
      return 'a list';
    default:
      return 'an object';
  }
}

/** Names the values that the shapes allow, such as "text or a list". */
const describeShapes = (shapes: Shape[]): string => [...new Set(shapes.map(nounOf))].join(' or ');

/**
 * Whether an unfinished object matches several shapes equally well, so that we cannot know which one the form
 * shows.
 */
function isShapeAmbiguous(shapes: Shape[], best: Shape, value: unknown, root: Schema): boolean {
  if (!isRecord(value) || requiredOf(best.schema).every((name) => Object.hasOwn(value, name))) return false;
  // Scores are compared in whole points, so the small penalty for missing keys, which only breaks ties, is ignored.
  const score = (shape: Shape): number => Math.ceil(matchScore(shape, value, root));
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
/** The JSON Schema that allows no value. */
const FORBIDDEN = false;

interface Advice {
  /** A message about a wrong type adds that one variable would do too. */
  suggestsVariable: boolean;
}

/** A number with too many digits for JavaScript is stored as text, and cannot be sent as a number. */
const isNumberKeptAsText = (value: unknown): value is string => typeof value === 'string' && wouldRound(value);

/** Says why a value has none of the shapes that its field allows. */
function wrongTypeFault(shapes: Shape[], value: unknown, { suggestsVariable }: Advice): Fault {
  const takesNumber = shapes.some(({ kind }) => kind === 'number');
  if (takesNumber && isNumberKeptAsText(value)) return { cause: 'type', message: tooManyDigitsMessage(value) };
  const alternative = suggestsVariable ? ', or one {{variable}}' : '';
  return { cause: 'type', message: `Must be ${describeShapes(shapes)}${alternative}.` };
}

/** Checks a value against the limits of the shape that it has. It does not check the value's members. */
function faultInShape({ kind, schema }: Shape, value: unknown): Fault | undefined {
  // A number kept as text gets here only as one of the options of a choice, such as a very long id in an `enum`.
  const takesNumber = ['integer', 'number'].includes(String(schema.type));
  if (takesNumber && isNumberKeptAsText(value)) return { cause: 'type', message: tooManyDigitsMessage(value) };
  // The value is one of the options. They may come from several schemas, of which `schema` is only the first.
  if (kind === 'choice') return undefined;
  if (schema.type === 'integer' && !Number.isInteger(value)) {
    return { cause: 'type', message: 'Must be a whole number.' };
  }
  const message = limitFault(schema, value);
  if (!message) return undefined;
  const concernsSeveralValues = Array.isArray(value) || isRecord(value);
  return { cause: concernsSeveralValues ? 'rule' : 'value', message };
}

/** One walk through a tool's arguments, and what it has found so far. */
interface Inspection {
  root: Schema;
  allowsVariables: boolean;
  issues: Issue[];
  /** The paths of the values that are not known yet, because they contain a variable or are unfilled list items. */
  unknownPaths: string[][];
}

/** Checks each field against the shape that it matches. */
export const checkFields: CheckArguments = (root, values) =>
  inspectFields(root, values, { allowsVariables: true }).issues;

/** Like `checkFields`, but also says which values are not known yet. */
export function inspectFields(
  root: Schema,
  values: Schema,
  { allowsVariables }: { allowsVariables: boolean },
): Pick<Inspection, 'issues' | 'unknownPaths'> {
  const inspection: Inspection = { root, allowsVariables, issues: [], unknownPaths: [] };
  visitProperties(inspection, argumentsSchema(root), values, []);
  return inspection;
}

function visitProperties(inspection: Inspection, schema: Schema, object: Schema, objectPath: string[]): void {
  for (const name of new Set([...requiredOf(schema), ...Object.keys(object)])) {
    visitProperty(inspection, memberSchema(schema, name), name, ownValue(object, name), objectPath);
  }
}

function visitProperty(
  inspection: Inspection,
  schema: unknown,
  key: string,
  value: unknown,
  objectPath: string[],
): void {
  const path = [...objectPath, key];
  const keyHasVariable = inspection.allowsVariables && key.includes('{{');
  // Ajv cannot check an object until all its keys are known.
  if (keyHasVariable) inspection.unknownPaths.push(objectPath);

  let fault: Fault | undefined;
  if (keyHasVariable && brokenVariable(key)) {
    // Checking the key in place of the value reports its broken variable.
    fault = checkValue(inspection, ANY_VALUE, key, path);
  } else if (value === undefined) {
    fault = { cause: 'unfilled' };
  } else if (keyHasVariable && schema === FORBIDDEN) {
    // The key may be an allowed one once its variable has a value.
    fault = checkValue(inspection, ANY_VALUE, value, path);
  } else {
    fault = checkValue(inspection, schema, value, path);
  }
  if (fault) inspection.issues.push({ path, ...fault });
}

function visitItems(inspection: Inspection, schema: Schema, items: unknown[], listPath: string[]): void {
  // An index past the end of any tuple gives the schema of the items whose position does not matter.
  const schemaOfOtherItems = memberSchema(schema, Infinity);
  for (const [index, item] of items.entries()) {
    const path = [...listPath, String(index)];
    const itemSchema = memberSchema(schema, index);
    const isInTuple = itemSchema !== schemaOfOtherItems;
    const fault = checkValue(inspection, itemSchema, item, path);
    if (fault) inspection.issues.push({ path, ...fault, ...(isInTuple && { isInTuple }) });
  }
}

/** Visits the members of a value, and returns the fault of the value itself. */
function checkValue(inspection: Inspection, schema: unknown, written: unknown, path: string[]): Fault | undefined {
  const isTemplate = inspection.allowsVariables && typeof written === 'string' && written.includes('{{');
  // Only a list item is undefined here: one that the user has added and not filled in yet.
  if (isTemplate || written === undefined) inspection.unknownPaths.push(path);
  if (written === undefined) return { cause: 'unfilled' };
  if (schema === FORBIDDEN) return { cause: 'value', message: 'The tool does not take this.' };
  if (isTemplate) return checkTemplate(inspection, schema, written, path);
  return checkKnownValue(inspection, schema, written, path, { suggestsVariable: false });
}

/** Checks a text that contains `{{`. */
function checkTemplate(inspection: Inspection, schema: unknown, template: string, path: string[]): Fault | undefined {
  const broken = brokenVariable(template);
  if (broken) {
    const message = `“${broken}” is not a complete variable. Write it as {{inputs.name}} or {{steps.name}}.`;
    return { cause: 'variable', message };
  }
  if (findVariables(template).length === 0) {
    // It has only escaped braces, so it is checked as the text that the tool will get.
    const text = fillVariables(template, () => '');
    return checkKnownValue(inspection, schema, text, path, { suggestsVariable: true });
  }
  // The value is not known yet, so only its type can be checked.
  const variable = wholeVariable(template);
  const canHaveAnyType = variable !== undefined && !variable.type;
  if (canHaveAnyType) return undefined;
  const shapes = shapesOf(schema, inspection.root);
  if (matchShape(shapes, template, inspection.root)) return undefined;
  return wrongTypeFault(shapes, template, { suggestsVariable: !variable });
}

/** Checks a value that is not a template. Adds its members' faults to the inspection, and returns its own. */
function checkKnownValue(
  inspection: Inspection,
  schema: unknown,
  value: unknown,
  path: string[],
  advice: Advice,
): Fault | undefined {
  const { root, issues } = inspection;
  const shapes = shapesOf(schema, root);
  const shape = matchShape(shapes, value, root);
  if (!shape) return wrongTypeFault(shapes, value, advice);
  // If the shape is ambiguous, so are the fields that it lacks. The object is then reported as unfilled as a whole.
  if (isShapeAmbiguous(shapes, shape, value, root)) issues.push({ path, cause: 'unfilled' });
  else if (Array.isArray(value)) visitItems(inspection, shape.schema, value, path);
  else if (isRecord(value)) visitProperties(inspection, shape.schema, value, path);
  return faultInShape(shape, value);
}

const MAX_FIELDS_NAMED = 3;

/** Names the unfilled fields, or else describes the first issue. Returns undefined if there are no issues. */
export function summarize(issues: Issue[], labelOf = (name: string): string => name): string | undefined {
  const [firstIssue] = issues;
  if (!firstIssue) return undefined;
  const placeOf = ({ path: [field, ...rest] }: Issue): string =>
    field === undefined ? 'The arguments' : placeName([labelOf(field), ...rest]);
  const unfilled = issues.filter(({ cause }) => cause === 'unfilled').map(placeOf);
  if (unfilled.length === 0) return `${placeOf(firstIssue)}: ${firstIssue.message}`;
  const more = unfilled.length > MAX_FIELDS_NAMED ? ` and ${unfilled.length - MAX_FIELDS_NAMED} more` : '';
  return `Fill in ${unfilled.slice(0, MAX_FIELDS_NAMED).join(', ')}${more}.`;
}
