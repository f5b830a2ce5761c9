import { type ParseError, parse } from 'jsonc-parser';
import type { ServerEntry } from '../../server/contract.ts';
import { isRecord } from '../../workflow/values.ts';

export interface EntryForm {
  type: 'stdio' | 'http' | 'sse';
  /** The command line, or the URL. */
  target: string;
  /** `NAME=value` for the environment, or `Name: value` for headers, one a line. */
  pairs: string;
}

export type EntryErrors = Partial<Record<'target' | 'pairs', string>>;

const QUOTED = /"([^"]*)"|'([^']*)'/g;

/** Splits at spaces outside quotes. A backslash is itself, as in a Windows path. */
function splitCommand(line: string): string[] {
  return (line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) => word.replace(QUOTED, '$1$2'));
}

function targetError({ type, target }: EntryForm): string | undefined {
  if (type !== 'stdio') {
    return /^(https?:\/\/|\$\{)\S+$/i.test(target.trim())
      ? undefined
      : 'Enter a URL that starts with https:// or http://.';
  }
  if (/["']/.test(target.replace(QUOTED, ''))) return 'A quotation mark is not closed.';
  return splitCommand(target)[0] ? undefined : 'Enter the command that starts the server.';
}

/** The `.mcp.json` entry that a filled form stands for. */
export function toEntry(form: EntryForm): { entry?: ServerEntry; errors: EntryErrors } {
  const pattern = form.type === 'stdio' ? /^([^\s=]+)\s*=\s*(.*)$/ : /^([^\s:]+)\s*:\s*(.*)$/;
  const lines = form.pairs.split('\n').filter((line) => line.trim());
  const matches = lines.map((line) => pattern.exec(line.trim()));
  const errors = {
    target: targetError(form),
    pairs: matches.includes(null)
      ? `Write each line as ${form.type === 'stdio' ? 'NAME=value' : 'Name: value'}.`
      : undefined,
  };
  if (errors.target || errors.pairs) return { errors };
  const pairs = lines.length > 0 ? Object.fromEntries(matches.map((match) => [match?.[1], match?.[2]])) : undefined;
  if (form.type !== 'stdio') return { errors, entry: { type: form.type, url: form.target.trim(), headers: pairs } };
  const [command = '', ...args] = splitCommand(form.target);
  return { errors, entry: { command, args, env: pairs } };
}

function quoted(word: unknown): string {
  const text = String(word);
  return /^[^\s"']+$/.test(text) ? text : `"${text.replaceAll('"', `"'"'"`)}"`;
}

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
  const found = findEntry(parse(/^\s*"/.test(text) ? `{${text}}` : text, errors, { allowTrailingComma: true }));
  return found && errors.length === 0 ? { name: found.name, form: toForm(found.entry) } : undefined;
}

export function toForm({ command, args = [], env, url, headers, type }: Record<string, unknown>): EntryForm {
  const lines = (pairs: unknown, separator: string): string =>
    Object.entries(isRecord(pairs) ? pairs : {})
      .map((pair) => pair.join(separator))
      .join('\n');
  return command || !url
    ? { type: 'stdio', target: [command ?? [], args].flat().map(quoted).join(' '), pairs: lines(env, '=') }
    : { type: type === 'sse' ? 'sse' : 'http', target: String(url), pairs: lines(headers, ': ') };
}
