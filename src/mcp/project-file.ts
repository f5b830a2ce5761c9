import { existsSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../project/digest.ts';
import { realFolder } from '../project/paths.ts';
import { replaceFile } from '../project/replace-file.ts';
import { masker, secretsInArguments, secretsInValues } from '../secrets/mask.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { isRecord, listOf, mapStrings, recordOf } from '../workflow/values.ts';
import { editJson } from './config/edit.ts';
import { parseConfig, readText } from './config/read.ts';
import { isBareMap } from './config/sections.ts';
import { specOf } from './config/spec.ts';
import type { ServerEntry } from './types.ts';

type Json = Record<string, unknown>;

export const PROJECT_FILE = '.mcp.json';

/** What the editor's form holds. An entry's other fields are left as they are. */
const FORM_FIELDS = ['type', 'command', 'args', 'env', 'cwd', 'url', 'headers'];
const PLACEHOLDER = /••(\d+)••/g;

/** An entry to edit. Each secret in it is a numbered placeholder, which gets its value back when the entry is saved. */
export interface EditableEntry {
  entry: Json;
  /** A digest of the entry in the file. */
  revision: string;
}

/**
 * Adds a server to the project's `.mcp.json`, keeping the rest of the file, comments included. It grants no trust.
 * Adding the very same entry again changes nothing; another entry of that name is a conflict.
 */
export function addProjectServer(root: string, name: string, entry: ServerEntry): void {
  if (!/^[A-Za-z0-9][\w-]*$/.test(name)) {
    throw new UserError(
      'invalid',
      'Name the server with letters, digits, "_" and "-", starting with a letter or digit.',
    );
  }
  checkEntry(entry);
  const file = openFile(root, name);
  if (file.entry === undefined) file.write([[file.path, entry]]);
  else if (!isDeepStrictEqual(file.entry, entry))
    throw new UserError('conflict', `.mcp.json already has a server named "${name}". Choose another name.`);
}

export function editableEntry(root: string, name: string): EditableEntry {
  const { entry } = openEntry(root, name);
  return { entry: withPlaceholders(entry).shown, revision: digestOf(entry) };
}

/** Changes only the fields that differ. */
export function updateProjectServer(root: string, name: string, edited: ServerEntry, revision: string): void {
  const { entry, path, write } = openEntry(root, name);
  if (digestOf(entry) !== revision)
    throw new UserError('conflict', `"${name}" has changed in .mcp.json since you opened it. Open it again.`);
  const { hidden } = withPlaceholders(entry);
  const next: Json = mapStrings({ ...edited }, (text) =>
    text.replace(PLACEHOLDER, (mark, number) => hidden[number - 1] ?? mark),
  );
  checkEntry(next);
  // The form cannot show a variable that is set to null, so those are kept.
  const unset = Object.entries(recordOf(entry.env)).filter(([, value]) => value === null);
  if (next.command && unset.length > 0) next.env = { ...Object.fromEntries(unset), ...recordOf(next.env) };
  // For a local server, the form leaves out `type` and always sends `args`. Neither is an edit by the user, so the
  // entry keeps its `type`, and gets no empty `args`.
  if (next.command && entry.command) next.type ??= entry.type;
  if (entry.args === undefined && listOf(next.args).length === 0) next.args = undefined;
  const changed = FORM_FIELDS.filter((field) => !isDeepStrictEqual(entry[field], next[field]));
  write(changed.map((field) => [[...path, field], next[field]]));
}

export function removeProjectServer(root: string, name: string): void {
  const { entry, path, write } = openFile(root, name);
  if (entry !== undefined) write([[path, undefined]]);
}

export function checkEntry(entry: unknown): void {
  const { transport, url } = specOf(entry, 'claude');
  if (transport !== 'stdio' && !/^(https?:\/\/\S|\$\{)/i.test(url)) {
    throw new UserError('invalid', 'The URL must start with https:// or http://.');
  }
}

/** The values of a map as text, without those that are null. */
function textValues(map: unknown): Record<string, string> {
  const pairs = Object.entries(recordOf(map)).filter(([, value]) => value !== null);
  return Object.fromEntries(pairs.map(([key, value]) => [key, String(value)]));
}

/** The form's fields with a placeholder for each secret. Placeholder 1 stands for `hidden[0]`, and so on. */
function withPlaceholders(entry: Json): { shown: Json; hidden: string[] } {
  const hidden: string[] = [];
  function hide(text: string): string {
    hidden.push(text);
    return `••${hidden.length}••`;
  }
  const { type, command, args, cwd, url } = entry;
  const env = textValues(entry.env);
  const headers = textValues(entry.headers);
  const secrets = [
    ...secretsInArguments([command, args, url].flat().map(String)),
    ...secretsInValues(env),
    ...secretsInValues(headers),
  ];
  // A value such as `${TOKEN}` only names a secret, so it stays visible.
  const literalSecrets = secrets.filter(({ value }) => !/\$\{\w+\}/.test(value));
  const mask = masker(literalSecrets, hide);
  // The form's fields would lose line breaks and outer spaces, so such a value is hidden whole, like a secret.
  const hasBreakOrOuterSpace = (text: string): boolean => /^\s|\s$|[\r\n]/.test(text);
  const shown = mapStrings({ type, command, args, env, cwd, url, headers }, (text) =>
    hasBreakOrOuterSpace(text) ? hide(text) : mask(text),
  );
  return { shown, hidden };
}

interface OpenFile<Entry> {
  /** The JSON path of the server's entry, whether or not it exists. */
  path: string[];
  entry: Entry;
  /** A value of `undefined` removes the value at its path. */
  write(changes: [path: string[], value: unknown][]): void;
}

function openEntry(root: string, name: string): OpenFile<Json> {
  const { entry, ...file } = openFile(root, name);
  if (isRecord(entry)) return { ...file, entry };
  throw new UserError('notFound', `.mcp.json has no entry "${name}" that can be edited. Add the server again.`);
}

function openFile(root: string, name: string): OpenFile<unknown> {
  const file = realFolder(join(root, PROJECT_FILE));
  const fromRoot = relative(realFolder(root), file);
  const isOutside = fromRoot.split(sep)[0] === '..' || isAbsolute(fromRoot);
  if (isOutside && existsSync(file)) {
    throw new UserError(
      'invalid',
      '.mcp.json is a link out of the project, where Runsheet never writes. Change it by hand.',
    );
  }
  const { text, document } = readProjectFile(file);
  const listsServer = (listKey: string): boolean => Object.hasOwn(recordOf(document[listKey]), name);
  const key = ['mcpServers', 'servers'].find(listsServer) ?? 'mcpServers';
  const holder = isBareMap(document) ? document : recordOf(document[key]);
  return {
    path: holder === document ? [name] : [key, name],
    entry: Object.hasOwn(holder, name) ? holder[name] : undefined,
    write(changes) {
      let changed = text;
      for (const [path, value] of changes) changed = editJson(changed, path, value);
      try {
        if (changed !== text) replaceFile(file, changed);
      } catch (error) {
        throw new UserError(
          'failed',
          `.mcp.json could not be written (${messageOf(error)}). Check the folder's permissions and free space.`,
        );
      }
    },
  };
}

function readProjectFile(file: string): { text: string; document: Record<string, unknown> } {
  try {
    const found = readText(file);
    const text = found?.trim() ? found : '{}\n';
    const document = parseConfig(text, 'json');
    if ('mcpServers' in document && !isRecord(document.mcpServers)) throw new Error('"mcpServers" must be an object.');
    return { text, document };
  } catch (error) {
    throw new UserError('invalid', `.mcp.json was left as it is. ${messageOf(error)}`);
  }
}
