import type { ServerEntry } from '../../server/mcp-types.ts';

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
