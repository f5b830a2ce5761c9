import { type ParseError, parse } from 'jsonc-parser';
import type { ServerEntry } from '../../server/contract.ts';
import { isRecord } from '../../workflow/values.ts';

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

/** As in a shell, `NAME=value` before the program sets a variable. */
function parseCommand(line: string): { variables: string[][]; words: string[] } {
  const words = splitCommand(line);
  const programIndex = words.findIndex((word) => !ASSIGNMENT.test(word));
  const assignmentCount = programIndex < 0 ? words.length : programIndex;
  const assignments = words.slice(0, assignmentCount);
  // Each variable is a pair of its name and its value.
  const variables = assignments.map((word) => ASSIGNMENT.exec(word)?.slice(1) ?? []);
  return { variables, words: words.slice(assignmentCount) };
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
  return parseCommand(target).words[0] ? undefined : 'Enter the command that starts the server.';
}

const unquoted = (text: string): string => text.replace(WHOLLY_QUOTED, '$2');

/** Reads lines as a shell or a `.env` file has them. Returns undefined if one is not a name with a value. */
function parsePairs({ type, pairs }: EntryForm): string[][] | undefined {
  const pattern = type === 'stdio' ? ENV_LINE : HEADER_LINE;
  const lines = pairs.split('\n').map((line) => line.trim());
  const matches = lines.filter((line) => line && !line.startsWith('#')).map((line) => pattern.exec(line));
  if (matches.includes(null)) return undefined;
  return matches.map((match) => (match ?? []).slice(1).map(unquoted));
}

const toRecord = (pairs: string[][]): Record<string, string> | undefined =>
  pairs.length > 0 ? Object.fromEntries(pairs) : undefined;

/** The `.mcp.json` entry that a filled form stands for. */
export function toEntry(form: EntryForm): { entry?: ServerEntry; errors: EntryErrors } {
  const { type, target, others } = form;
  const pairs = parsePairs(form);
  const errors = {
    target: targetError(form),
    pairs: pairs ? undefined : `Write each line as ${type === 'stdio' ? 'NAME=value' : 'Name: value'}.`,
  };
  if (errors.target || !pairs) return { errors };
  if (type !== 'stdio') return { errors, entry: { type, url: target.trim(), headers: toRecord(pairs), ...others } };
  const { variables, words } = parseCommand(target);
  const [command = '', ...args] = words;
  const cwd = unquoted(form.cwd?.trim() ?? '') || undefined;
  return { errors, entry: { command, args, env: toRecord([...pairs, ...variables]), cwd, ...others } };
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
  const lines = Object.entries(isRecord(pairs) ? pairs : {}).map(([name, value]) => {
    const text = String(value ?? '');
    // `parsePairs` takes one pair of quotes off, so a value that is itself in quotes gets a second pair.
    return name + separator + (WHOLLY_QUOTED.test(text) ? `'${text}'` : text);
  });
  return lines.join('\n');
}

/** Finds the first object with a command or a URL, at any depth. Its name is the key that holds it. */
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
  const words = [command ?? [], args].flat();
  const target = words.map(quotedWord).join(' ');
  return { type: 'stdio', target, pairs: pairLines(env, '='), cwd: typeof cwd === 'string' ? cwd : undefined, others };
}
