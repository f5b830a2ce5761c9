// `.mcp.json` is usually in git, so a secret that is typed into a server's entry becomes a variable.
import { isDistinctive, isPlaceholder } from './find.ts';
import { finderOf } from './finder.ts';
import { findSecretsInJson, mapTexts } from './json.ts';
import { secretsInArguments, secretsInConnection, secretsInValues } from './mask.ts';
import { toVariableName } from './names.ts';

interface Entry {
  command?: string;
  args?: string[];
  url?: string;
  env?: Record<string, string>;
  headers?: Record<string, string>;
}

interface Options {
  known?: readonly string[];
  /** Whether a variable already has some other value. */
  isTaken?(variable: string, value: string): boolean;
}

/**
 * The values in a server's entry that are certainly secrets, and so are to be moved into variables. `known` has values
 * that are already known to be secret. A value may be listed more than once.
 */
function secretsOf(entry: Entry, known: readonly string[]): string[] {
  const { command = '', args = [], url = '', env = {}, headers = {} } = entry;
  const texts = [command, ...args, url, ...Object.values(env), ...Object.values(headers)];
  // These are recognised by where they stand in a server's entry, such as after a flag or in a header.
  const likely = [
    ...secretsInArguments([command, ...args, url]),
    ...secretsInValues(env),
    ...secretsInValues(headers),
    ...texts.flatMap(secretsInConnection),
  ];
  function isWorthMoving(value: string): boolean {
    // In a login such as `user:${PASSWORD}`, only the password decides whether it is a placeholder.
    const withoutUser = value.replace(/^\w+:/, '');
    // The token after a scheme such as `Bearer` is listed by itself, and only that is moved.
    const hasScheme = /^(?:Bearer|Basic|token) /i.test(value);
    return isDistinctive(value) && !isPlaceholder(withoutUser) && !hasScheme;
  }
  const foundByPlace = likely.filter(({ value, certain }) => certain && isWorthMoving(value));
  const foundByGeneralSearch = findSecretsInJson(entry, known);
  // A mask or a `${VARIABLE}` only stands for a secret, so there is nothing to move.
  const isMaskOrVariable = (value: string): boolean => value.includes('••') || value.includes('${');
  const values = [...foundByPlace, ...foundByGeneralSearch].map(({ value }) => value);
  return values.filter((value) => !isMaskOrVariable(value));
}

/** The entry with `${NAME}` in place of each secret, and the value of each such variable. */
export function moveSecretsToVariables<Typed extends Entry>(
  server: string,
  entry: Typed,
  { known = [], isTaken }: Options = {},
): { entry: Typed; values: Record<string, string> } {
  const secrets = secretsOf(entry, known);
  if (secrets.length === 0) return { entry, values: {} };
  const values = new Map<string, string>();
  const entryJson = JSON.stringify(entry);
  const isUsedInEntry = (variable: string): boolean => entryJson.includes(`\${${variable}}`);

  /**
   * Returns the variable that already holds `value`. Otherwise it assigns `wanted`, with a number if that name is
   * taken.
   */
  function variableFor(value: string, wanted: string): string {
    for (const [variable, assigned] of values) {
      if (assigned === value) return variable;
    }
    const isFree = (name: string): boolean => !values.has(name) && !isUsedInEntry(name) && !isTaken?.(name, value);
    let variable = wanted;
    for (let number = 2; !isFree(variable); number++) variable = `${wanted}_${number}`;
    values.set(variable, value);
    return variable;
  }

  const finder = finderOf(secrets);
  const moved = mapTexts(entry, (text, { path, field }) => {
    // A text with no field is a key, and keys stay as they are.
    if (field === undefined) return text;
    return finder.replaceIn(text, (value) => {
      const isWholeEnvValue = path[0] === 'env' && value === text;
      const wanted = toVariableName(isWholeEnvValue ? field : `${server} secret`);
      return `\${${variableFor(value, wanted)}}`;
    });
  });
  return { entry: moved, values: Object.fromEntries(values) };
}
