export interface Variable {
  /** As written, braces included. */
  raw: string;
  /** Between the braces, trimmed: `inputs.city`. */
  path: string;
  /** `free` is anything else: an older file's `{{name}}`, or a hook's `{{git.branch}}`. */
  scope: 'inputs' | 'steps' | 'free';
  /** The path without its scope. */
  name: string;
}

// `${{ x }}` is GitHub Actions and `{{a: 1}}` is JSX; prompts quote both, and neither is ours.
const VARIABLE = /(?<!\$(?=\{\{ ))\{\{ {0,4}([\p{L}\p{N}_-][\p{L}\p{M}\p{N}_./ -]{0,200})\}\}/gu;

function toVariable(raw: string, inner: string): Variable {
  const path = inner.trim();
  const scope = path.startsWith('inputs.') ? 'inputs' : path.startsWith('steps.') ? 'steps' : 'free';
  return { raw, path, scope, name: scope === 'free' ? path : path.slice(scope.length + 1) };
}

export function findVariables(text: string): Variable[] {
  if (!text.includes('{{')) return [];
  return Array.from(text.matchAll(VARIABLE), ([raw, inner = '']) => toVariable(raw, inner));
}

export function replaceVariables(text: string, replace: (variable: Variable) => string): string {
  if (!text.includes('{{')) return text;
  return text.replace(VARIABLE, (raw, inner: string) => replace(toVariable(raw, inner)));
}

/** The variable that is the whole of `value`. Such a field takes the variable's own type. */
export function wholeVariable(value: unknown): Variable | undefined {
  return typeof value === 'string' ? findVariables(value).find(({ raw }) => raw === value) : undefined;
}

/** The first thing in `text` that sets out to be a variable and is not one, such as `{{inputs.city}`. */
export function brokenVariable(text: string): string | undefined {
  const withoutVariables = replaceVariables(text, () => '');
  return /(?<!\$)\{\{ {0,4}(?:inputs|steps)\.[^\s{}]{0,60}\}{0,2}/.exec(withoutVariables)?.[0];
}

export function renameVariable(text: string, fromPath: string, toPath: string): string {
  return replaceVariables(text, ({ path, raw }) => (path === fromPath ? `{{${toPath}}}` : raw));
}
