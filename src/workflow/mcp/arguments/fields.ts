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
  // A score loses 0.01 for each missing key, only to break ties. Rounding up to whole points ignores that.
  const score = (shape: Shape): number => Math.ceil(matchScore(shape, value, root));
  return shapes.some((shape) => shape !== best && shape.kind === 'object' && score(shape) === score(best));
}

const JOINT_RULE =
  /"(?:(?:any|one|all)Of|if|not|dependen\w+|contains|propertyNames|patternProperties|unevaluated\w+)":/;

/** Whether a schema may have rules that span several fields, which `checkFields` does not check. */
export const hasJointRules = (root: Schema = {}): boolean => JOINT_RULE.test(JSON.stringify(root));

export type CheckArguments = (root: Schema, values: Schema) => Issue[];

type IssueWithoutPath = Omit<Issue, 'path'>;

/** The JSON Schema that allows every value. */
const ANY_VALUE = true;
/** The JSON Schema that allows no value. */
const FORBIDDEN = false;

interface MessageOptions {
  /** A message about a wrong type adds that one variable would do too. */
  suggestsVariable: boolean;
}

/** A number with too many digits for JavaScript is stored as text, and cannot be sent as a number. */
const isNumberKeptAsText = (value: unknown): value is string => typeof value === 'string' && wouldRound(value);

/** Says why a value has none of the shapes that its field allows. */
function wrongTypeIssue(shapes: Shape[], value: unknown, { suggestsVariable }: MessageOptions): IssueWithoutPath {
  const takesNumber = shapes.some(({ kind }) => kind === 'number');
  if (takesNumber && isNumberKeptAsText(value)) return { cause: 'type', message: tooManyDigitsMessage(value) };
  const alternative = suggestsVariable ? ', or one {{variable}}' : '';
  return { cause: 'type', message: `Must be ${describeShapes(shapes)}${alternative}.` };
}

/** Checks a value against the limits of the shape that it has. It does not check the value's members. */
function checkLimits({ kind, schema }: Shape, value: unknown): IssueWithoutPath | undefined {
  // An `enum` of numbers may include an id that JavaScript would round. It is stored as text, and cannot be sent.
  const takesNumber = ['integer', 'number'].includes(String(schema.type));
  if (takesNumber && isNumberKeptAsText(value)) return { cause: 'type', message: tooManyDigitsMessage(value) };
  // The value is one of the options. They may come from several schemas, of which `schema` is only the first.
  if (kind === 'choice') return undefined;
  if (schema.type === 'integer' && !Number.isInteger(value)) {
    return { cause: 'type', message: 'Must be a whole number.' };
  }
  const message = limitFault(schema, value);
  if (!message) return undefined;
  // The limit of a list or an object, such as `minItems`, is a rule about its members and not about one value.
  const concernsSeveralValues = Array.isArray(value) || isRecord(value);
  return { cause: concernsSeveralValues ? 'rule' : 'value', message };
}

/** One walk through a tool's arguments, and what it has found so far. */
interface Inspection {
  root: Schema;
  allowsVariables: boolean;
  issues: Issue[];
  /** The paths of the values that are not known yet, because they contain a variable or are unfilled list items. */
  pathsWithoutValue: string[][];
}

/** Checks each field against the shape that it matches. */
export const checkFields: CheckArguments = (root, values) =>
  inspectFields(root, values, { allowsVariables: true }).issues;

/** Like `checkFields`, but also says which values are not known yet. */
export function inspectFields(
  root: Schema,
  values: Schema,
  { allowsVariables }: { allowsVariables: boolean },
): Pick<Inspection, 'issues' | 'pathsWithoutValue'> {
  const inspection: Inspection = { root, allowsVariables, issues: [], pathsWithoutValue: [] };
  visitProperties(inspection, argumentsSchema(root), values, []);
  return inspection;
}

function visitProperties(inspection: Inspection, schema: Schema, object: Schema, objectPath: string[]): void {
  for (const name of new Set([...requiredOf(schema), ...Object.keys(object)])) {
    visitProperty(inspection, memberSchema(schema, name), name, ownValue(object, name), objectPath);
  }
}

/** Checks one key of an object with its value, and records what it finds. `schema` is that of the value. */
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
  if (keyHasVariable) inspection.pathsWithoutValue.push(objectPath);
  // A key that the tool does not take may be an allowed one once its variable has a value.
  const valueSchema = keyHasVariable && schema === FORBIDDEN ? ANY_VALUE : schema;

  let issue = keyHasVariable ? checkVariableSyntax(key) : undefined;
  issue ??= value === undefined ? { cause: 'unfilled' } : checkValue(inspection, valueSchema, value, path);
  if (issue) inspection.issues.push({ path, ...issue });
}

function visitItems(inspection: Inspection, schema: Schema, items: unknown[], listPath: string[]): void {
  // An index past the end of any tuple gives the schema of the items whose position does not matter.
  const schemaOfOtherItems = memberSchema(schema, Infinity);
  for (const [index, item] of items.entries()) {
    const path = [...listPath, String(index)];
    const itemSchema = memberSchema(schema, index);
    const isInTuple = itemSchema !== schemaOfOtherItems;
    const issue = checkValue(inspection, itemSchema, item, path);
    if (issue) inspection.issues.push({ path, ...issue, ...(isInTuple && { isInTuple }) });
  }
}

/** Visits the members of a value, and returns the issue of the value itself. */
function checkValue(
  inspection: Inspection,
  schema: unknown,
  written: unknown,
  path: string[],
): IssueWithoutPath | undefined {
  const isTemplate = inspection.allowsVariables && typeof written === 'string' && written.includes('{{');
  // Only a list item is undefined here: one that the user has added and not filled in yet.
  if (isTemplate || written === undefined) inspection.pathsWithoutValue.push(path);
  if (written === undefined) return { cause: 'unfilled' };
  if (schema === FORBIDDEN) return { cause: 'value', message: 'The tool does not take this.' };
  if (isTemplate) return checkTemplate(inspection, schema, written, path);
  return checkKnownValue(inspection, schema, written, path, { suggestsVariable: false });
}

function checkVariableSyntax(text: string): IssueWithoutPath | undefined {
  const broken = brokenVariable(text);
  if (!broken) return undefined;
  const message = `“${broken}” is not a complete variable. Write it as {{inputs.name}} or {{steps.name}}.`;
  return { cause: 'variable', message };
}

/** Checks a text that contains `{{`. */
function checkTemplate(
  inspection: Inspection,
  schema: unknown,
  template: string,
  path: string[],
): IssueWithoutPath | undefined {
  const syntaxIssue = checkVariableSyntax(template);
  if (syntaxIssue) return syntaxIssue;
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
  return wrongTypeIssue(shapes, template, { suggestsVariable: !variable });
}

/** Checks a value that is not a template. Adds its members' issues to the inspection, and returns its own. */
function checkKnownValue(
  inspection: Inspection,
  schema: unknown,
  value: unknown,
  path: string[],
  messageOptions: MessageOptions,
): IssueWithoutPath | undefined {
  const { root, issues } = inspection;
  const shapes = shapesOf(schema, root);
  const shape = matchShape(shapes, value, root);
  if (!shape) return wrongTypeIssue(shapes, value, messageOptions);
  // If `{}` may become `{url}` or `{path}`, there is no one missing field to name, so the whole object is reported.
  if (isShapeAmbiguous(shapes, shape, value, root)) issues.push({ path, cause: 'unfilled' });
  else if (Array.isArray(value)) visitItems(inspection, shape.schema, value, path);
  else if (isRecord(value)) visitProperties(inspection, shape.schema, value, path);
  return checkLimits(shape, value);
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
