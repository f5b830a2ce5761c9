const VARIABLE_TYPES = ['string', 'number', 'boolean', 'list', 'object'] as const;
export type VariableType = (typeof VARIABLE_TYPES)[number];

export interface Variable {
  /** As written, braces included. */
  raw: string;
  /** What it names, without braces, type or `?`, such as `steps.review.risk`. */
  path: string;
  /** `free` is anything else: an older file's `{{name}}`, or a hook's `{{git.branch}}` and `{{result}}`. */
  scope: 'inputs' | 'steps' | 'files' | 'free';
  /** The name of the input, step or file. For a free variable, the whole path. */
  name: string;
  /** What follows a step's name: `files`, `exitCode`, `item.path`. */
  field?: string;
  /** Written `{{steps.NAME?}}`: it is empty where it has no value. */
  optional: boolean;
  /** Written `{{inputs.NAME:number}}`: the type that it is sent as when it is a whole argument of a tool. */
  type?: VariableType;
  /** It follows a `$`, as the expressions of CI files do. See `withForeignAsText`. */
  afterDollar: boolean;
}

/**
 * `{{literal:name}}` is the text `{{name}}`. A backslash cannot be the escape, because of
 * `C:\out\{{inputs.name}}`.
 */
const LITERAL = '{{literal:';

// This captures a variable's path, its type and its `?`. Only an input, a step or `tool.*` may have a type, and only an
// input or a step may be optional.
// `${{ x }}` is GitHub Actions and `{{a: 1}}` is JSX; prompts quote both, and neither is ours.
const VARIABLE =
  /(?<!\$(?=\{\{ ))\{\{ {0,4}([\p{L}\p{N}_-][\p{L}\p{M}\p{N}_./ -]{0,200})(?:(?<=\{\{ {0,4}(?:inputs|steps|tool)\.[^{}]+):(string|number|boolean|list|object) {0,4})?((?<=\{\{ {0,4}(?:inputs|steps)\.[^{}]+)\? {0,4})?\}\}/gu;

/**
 * Splits `steps.review.risk` into scope, name and field. Only a step has fields, so after `inputs.` or `files.` all the
 * rest is the name. Any other path, or a scope with nothing after it, is a `free` variable.
 */
function partsOfPath(path: string): Pick<Variable, 'scope' | 'name' | 'field'> {
  const [scope, ...rest] = path.split('.');
  const isScope = scope === 'inputs' || scope === 'steps' || scope === 'files';
  if (!isScope || rest.length === 0) return { scope: 'free', name: path };
  if (scope !== 'steps') return { scope, name: rest.join('.') };
  const [name = '', ...fieldParts] = rest;
  return { scope, name, field: fieldParts.length > 0 ? fieldParts.join('.') : undefined };
}

const followsDollar = (text: string, index: number): boolean => text[index - 1] === '$';

/** `match` is the text that `VARIABLE` matched, followed by its three groups. */
function toVariable(match: (string | undefined)[], afterDollar: boolean): Variable {
  const [raw = '', paddedPath = '', typeName, optionalMark] = match;
  const path = paddedPath.trim();
  const { scope, name, field } = partsOfPath(path);
  const type = typeName as VariableType | undefined;
  return { raw, path, scope, name, field, optional: optionalMark !== undefined, type, afterDollar };
}

export function findVariables(text: string): Variable[] {
  if (!text.includes('{{')) return [];
  return Array.from(text.matchAll(VARIABLE), (match) => toVariable(match, followsDollar(text, match.index)));
}

/** Where a variable of `text` starts, at or after `from`. */
export function indexOfVariable(text: string, { raw, afterDollar }: Variable, from = 0): number {
  let index = text.indexOf(raw, from);
  if (afterDollar) return index;
  // This variable has no `$` before it, so the same text in an earlier `${{…}}` is skipped.
  while (followsDollar(text, index)) index = text.indexOf(raw, index + 1);
  return index;
}

/**
 * Replaces each variable and leaves `{{literal:` escaped, so the result can go back into the workflow. To give
 * variables their values, use `fillVariables`.
 */
export function replaceVariables(text: string, replace: (variable: Variable) => string): string {
  if (!text.includes('{{')) return text;
  return text.replace(
    VARIABLE,
    (raw, path: string, type: string | undefined, optionalMark: string | undefined, index: number) =>
      replace(toVariable([raw, path, type, optionalMark], followsDollar(text, index))),
  );
}

/** Replaces variables with their values and unescapes literal braces. The values are not searched for variables. */
export function fillVariables(text: string, lookup: (variable: Variable) => string): string {
  return text
    .split(LITERAL)
    .map((part) => replaceVariables(part, lookup))
    .join('{{');
}

/** Unescapes literal braces, and leaves variables as they are. */
export const withPlainBraces = (text: string): string => text.replaceAll(LITERAL, '{{');

/** Escapes `{{…}}` so that it is plain text. */
export const asLiteral = (raw: string): string => LITERAL + raw.slice(2);

/** Escapes all braces that could be read as a variable. */
export const asPlainText = (text: string): string => text.replaceAll('{{', LITERAL);

/** Returns the variable if it is the whole of `value`. Such a field can receive a value that is not text. */
export function wholeVariable(value: unknown): Variable | undefined {
  return typeof value === 'string' ? findVariables(value).find(({ raw }) => raw === value) : undefined;
}

/** Finds the first malformed variable in `text`, such as `{{inputs.city}`. */
export function brokenVariable(text: string): string | undefined {
  const withoutVariables = replaceVariables(text, () => '');
  return /(?<!\$)\{\{ {0,4}(?:inputs|steps)\.[^\s{}]{0,60}\}{0,2}/.exec(withoutVariables)?.[0];
}

/** Writes the variable with another path. It keeps its type, and stays optional if it was. */
export const withPath = ({ optional, type }: Pick<Variable, 'optional' | 'type'>, path: string): string =>
  `{{${path}${type ? `:${type}` : ''}${optional ? '?' : ''}}}`;

/** Writes the variable with another type or none. A variable that is always text is returned unchanged. */
export function withType({ raw }: Variable, type: VariableType | undefined): string {
  // This matches the present type or, if there is none, the place for one before the closing `?}}` or `}}`.
  const placeOfType = /(?::\w+ *)?(?=(?:\? *)?\}\}$)/;
  const written = raw.replace(placeOfType, type ? `:${type}` : '');
  // A variable that cannot have a type, such as `{{files.NAME}}`, no longer parses once it has one.
  return wholeVariable(written) ? written : raw;
}

export const stepPath = (name: string, field?: string): string =>
  field === undefined ? `steps.${name}` : `steps.${name}.${field}`;

/** Undoes the escape of another tool's `${{…}}`. Only a tracked plan has it, and it must not affect trust. */
export const withoutForeignMarks = (text: string): string => text.replaceAll(`$${LITERAL}`, () => '${{');
