import { type ParseError, parse } from 'jsonc-parser';
import type { ServerEntry } from '../../server/contract.ts';
import { isRecord, recordOf } from '../../workflow/values.ts';

export interface EntryForm {
  type: 'stdio' | 'http' | 'sse';
  /** The command line, or the URL. */
  target: string;
  /** `NAME=value` for the environment, or `Name: value` for headers, one a line. */
  pairs: string;
  /** Where a local program starts. */
  cwd?: string;
  /** Fields of a pasted entry that the form has no place for. They are written as they came. */
  others?: Record<string, unknown>;
}

export type EntryErrors = Partial<Record<'target' | 'pairs', string>>;

type Pair = [name: string, value: string];

const QUOTED = /"([^"]*)"|'([^']*)'/g;
/** Any run of quoted parts and of characters that are not spaces. */
const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
const WHOLLY_QUOTED = /^(["'])(.*)\1$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const ENV_LINE = /^(?:export\s+)?([^\s=]+)\s*=\s*(.*)$/;
const HEADER_LINE = /^([^\s:]+)\s*:\s*(.*)$/;
const SHELL_OPERATOR = /(?:^|\s)(&&|\|\|?|2?>>?|<)(?=\s|$)/;

/** Splits at spaces outside quotes. A backslash is itself, as in a Windows path. */
function splitCommand(line: string): string[] {
  const words = line.match(WORD) ?? [];
  return words.map((word) => word.replace(QUOTED, '$1$2'));
}

/** Returns undefined if the text does not match. The pattern's two groups are the name and the value. */
function matchPair(text: string, pattern: RegExp): Pair | undefined {
  const [, name, value] = pattern.exec(text) ?? [];
  return name === undefined || value === undefined ? undefined : [name, value];
}

/** As in a shell, `NAME=value` before the program sets a variable. `command` is empty if there is no program. */
function parseCommand(line: string): { variables: Pair[]; command: string; args: string[] } {
  const words = splitCommand(line);
  const variables: Pair[] = [];
  for (const word of words) {
    const variable = matchPair(word, ASSIGNMENT);
    if (!variable) break;
    variables.push(variable);
  }
  const [command = '', ...args] = words.slice(variables.length);
  return { variables, command, args };
}

function targetError({ type, target }: EntryForm): string | undefined {
  if (type !== 'stdio') {
    // A URL may also start with `${NAME}`, which is read from the environment.
    const isUrl = /^(https?:\/\/|\$\{)\S+$/i.test(target.trim());
    return isUrl ? undefined : 'Enter a URL that starts with https:// or http://.';
  }
  // Each quoted part becomes a plain character, so that the quotes and operators inside it are not reported.
  const outsideQuotes = target.replace(QUOTED, '_');
  if (/["']/.test(outsideQuotes)) return 'A quotation mark is not closed.';
  const operator = SHELL_OPERATOR.exec(outsideQuotes)?.[1];
  if (operator) return `No shell runs this command, so ${operator} does not work. Give one program, or use sh -c "…".`;
  return parseCommand(target).command ? undefined : 'Enter the command that starts the server.';
}

const unquoted = (text: string): string => text.replace(WHOLLY_QUOTED, '$2');

/** Reads lines as a shell or a `.env` file has them. Returns undefined if one is not a name with a value. */
function parsePairs({ type, pairs }: EntryForm): Pair[] | undefined {
  const pattern = type === 'stdio' ? ENV_LINE : HEADER_LINE;
  const lines = pairs.split('\n').map((line) => line.trim());
  const parsed: Pair[] = [];
  for (const line of lines) {
    if (line === '' || line.startsWith('#')) continue;
    const pair = matchPair(line, pattern);
    if (!pair) return undefined;
    const [name, value] = pair;
    parsed.push([unquoted(name), unquoted(value)]);
  }
  return parsed;
}

const toRecord = (pairs: Pair[]): Record<string, string> | undefined =>
  pairs.length > 0 ? Object.fromEntries(pairs) : undefined;

function remoteEntry(type: 'http' | 'sse', { target, others }: EntryForm, headers: Pair[]): ServerEntry {
  return { type, url: target.trim(), headers: toRecord(headers), ...others };
}

function localEntry({ target, cwd = '', others }: EntryForm, environment: Pair[]): ServerEntry {
  const { variables, command, args } = parseCommand(target);
  const env = toRecord([...environment, ...variables]);
  const folder = unquoted(cwd.trim());
  return { command, args, env, cwd: folder || undefined, ...others };
}

/** The `.mcp.json` entry that a filled form stands for. There is no entry if there are errors. */
export function toEntry(form: EntryForm): { entry?: ServerEntry; errors: EntryErrors } {
  const { type } = form;
  const pairs = parsePairs(form);
  const pairFormat = type === 'stdio' ? 'NAME=value' : 'Name: value';
  const errors = { target: targetError(form), pairs: pairs ? undefined : `Write each line as ${pairFormat}.` };
  if (errors.target || !pairs) return { errors };
  const entry = type === 'stdio' ? localEntry(form, pairs) : remoteEntry(type, form, pairs);
  return { errors, entry };
}

function quotedWord(word: unknown): string {
  const text = String(word);
  const isPlain = /^[^\s"']+$/.test(text) && !SHELL_OPERATOR.test(text);
  if (isPlain) return text;
  // There is no escape character, so a double quote is written between single quotes, outside the double ones.
  const escaped = text.replaceAll('"', `"'"'"`);
  return `"${escaped}"`;
}

function pairLines(pairs: unknown, separator: string): string {
  const lines = Object.entries(recordOf(pairs)).map(([name, value]) => {
    const text = String(value ?? '');
    // `parsePairs` takes one pair of quotes off, so a value that is itself in quotes gets a second pair.
    return name + separator + (WHOLLY_QUOTED.test(text) ? `'${text}'` : text);
  });
  return lines.join('\n');
}

/** Finds the first object with a command or a URL, at any depth of objects. Its name is the key that holds it. */
function findEntry(value: unknown, name = ''): { name: string; entry: Record<string, unknown> } | undefined {
  if (!isRecord(value)) return undefined;
  if (typeof (value.command ?? value.url) === 'string') return { name, entry: value };
  return Object.entries(value)
    .map(([key, inner]) => findEntry(inner, key))
    .find(Boolean);
}

/** The first server in JSON as a README gives it: a whole config, one entry, or `"name": {…}`. */
export function fromSnippet(text: string): { name: string; form: EntryForm } | undefined {
  const errors: ParseError[] = [];
  const lacksBraces = /^\s*"/.test(text);
  const parsed = parse(lacksBraces ? `{${text}}` : text, errors, { allowTrailingComma: true });
  const found = findEntry(parsed);
  if (!found || errors.length > 0) return undefined;
  return { name: found.name, form: toForm(found.entry) };
}

/** Fills the form from an entry of `.mcp.json`. It is the reverse of `toEntry`. */
export function toForm(entry: Record<string, unknown>): EntryForm {
  const { command, args = [], env, cwd, url, headers, type, ...rest } = entry;
  const others = Object.keys(rest).length > 0 ? rest : undefined;
  if (url && !command) {
    return { type: type === 'sse' ? 'sse' : 'http', target: String(url), pairs: pairLines(headers, ': '), others };
  }
  // The entry for a new server is empty, so it has no command.
  const words = [command ?? [], args].flat();
  const target = words.map(quotedWord).join(' ');
  return { type: 'stdio', target, pairs: pairLines(env, '='), cwd: typeof cwd === 'string' ? cwd : undefined, others };
}
