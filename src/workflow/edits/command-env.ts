// Values reach a command only through its environment. These edits keep the command and its environment
// consistent.
import { ENV_USE } from '../command-text.ts';
import type { Command } from '../kinds/kind.ts';
import { withKeysRenamed } from '../values.ts';
import { findVariables, indexOfVariable, type Variable } from '../variables.ts';

type Script = Pick<Command, 'command' | 'env'>;

const PREFIXES = { inputs: 'INPUT', steps: 'STEP', files: 'FILE', free: 'VALUE' };

export function freeEnvName(wanted: string, env: Script['env'] = {}): string {
  let name = wanted;
  for (let number = 2; Object.hasOwn(env, name); number++) name = `${wanted}_${number}`;
  return name;
}

/** The name has a prefix, so that a field called `path` does not replace PATH. */
function envNameFor({ scope, name, field = '' }: Variable): string {
  const words = `${PREFIXES[scope]} ${name} ${field}`.toUpperCase().match(/[A-Z\d]+/g) ?? [];
  return words.join('_');
}

const ESCAPED_CHARACTER = /\\./;
const SINGLE_QUOTED = /'[^']*'/;
const DOUBLE_QUOTED = /"(?:\\.|[^"\\])*"/;
const UNCLOSED_QUOTE = /(?<openQuote>["']).*/;
const COMMENT = /(?<!\S)#[^\n]*/;
/** The parts of a command that can contain a quote mark. An unclosed quote matches only where a closed one does not. */
const QUOTING_PARTS = [ESCAPED_CHARACTER, SINGLE_QUOTED, DOUBLE_QUOTED, UNCLOSED_QUOTE, COMMENT];
const QUOTING = new RegExp(QUOTING_PARTS.map(({ source }) => source).join('|'), 'gs');

/** The quote mark that is still open at the end of a shell text, if there is one. */
function openQuoteAfter(text: string): string | undefined {
  const lastPart = [...text.matchAll(QUOTING)].at(-1);
  return lastPart?.groups?.openQuote;
}

/** Writes `$name` for use after the text `before`, quoted so that the shell keeps the value as one word. */
export function referenceAfter(before: string, name: string): string {
  const openQuote = openQuoteAfter(before);
  if (openQuote === '"') return `\${${name}}`;
  // Single quotes expand nothing, so they are closed before the reference and opened again after it.
  if (openQuote === "'") return `'"$${name}"'`;
  return `"$${name}"`;
}

/** Moves our variables out of the command and into `env`. Other braces, as in `--format {{.Id}}`, stay. */
export function withVariablesInEnv(script: Script, isDefined: (variable: Variable) => boolean): Script {
  let { command, env } = script;
  for (const variable of findVariables(command).filter(isDefined)) {
    const { raw } = variable;
    const existingName = Object.keys(env ?? {}).find((key) => env?.[key] === raw);
    const name = existingName ?? freeEnvName(envNameFor(variable), env);
    const at = indexOfVariable(command, variable);
    // In `${{inputs.name}}`, the `$` is replaced together with the variable.
    const before = command.slice(0, variable.afterDollar ? at - 1 : at);
    command = before + referenceAfter(before, name) + command.slice(at + raw.length);
    env = { ...env, [name]: raw };
  }
  return { command, env };
}

/** Renames an environment variable, also where the command uses it. */
export function withEnvRenamed({ command, env = {} }: Script, from: string, name: string): Script {
  return {
    command: command.replace(ENV_USE, (used) => (used === from ? name : used)),
    env: withKeysRenamed(env, new Map([[from, name]])),
  };
}
