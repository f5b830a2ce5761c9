import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../project/digest.ts';
import { isOutside, realFolder } from '../project/paths.ts';
import { replaceFile } from '../project/replace-file.ts';
import { masker, secretsInArguments, secretsInValues } from '../secrets/mask.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { isRecord, type JsonObject, listOf, mapStrings, recordOf } from '../workflow/values.ts';
import { editJson } from './config/edit.ts';
import { parseConfig, readText } from './config/read.ts';
import { isBareMap } from './config/sections.ts';
import { specOf } from './config/spec.ts';
import type { ServerEntry } from './types.ts';

export const PROJECT_FILE = '.mcp.json';

/** What the editor's form holds. An entry's other fields are left as they are. */
const FORM_FIELDS = ['type', 'command', 'args', 'env', 'cwd', 'url', 'headers'];
const PLACEHOLDER = /••(\d+)••/g;

/** An entry to edit. Each secret in it is a numbered placeholder, which gets its value back when the entry is saved. */
interface EditableEntry {
  entry: JsonObject;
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

/** Saves an edit of what `editableEntry` returned, given its `revision`. Changes only the fields that differ. */
export function updateProjectServer(root: string, name: string, edited: ServerEntry, revision: string): void {
  const { entry, path, write } = openEntry(root, name);
  if (digestOf(entry) !== revision)
    throw new UserError('conflict', `"${name}" has changed in .mcp.json since you opened it. Open it again.`);
  const fromForm = withoutPlaceholders(edited, withPlaceholders(entry).hidden);
  checkEntry(fromForm);
  const next = undoFormSideEffects(fromForm, entry);
  const changed = FORM_FIELDS.filter((field) => !isDeepStrictEqual(entry[field], next[field]));
  write(changed.map((field) => [[...path, field], next[field]]));
}

/** The form changes some things that the user did not edit. This puts them back as they are in the saved entry. */
function undoFormSideEffects(fromForm: JsonObject, saved: JsonObject): JsonObject {
  const next = { ...fromForm };
  const isLocalServer = Boolean(next.command);
  // The form cannot show a variable that is set to null.
  const nullVariables = Object.entries(recordOf(saved.env)).filter(([, value]) => value === null);
  if (isLocalServer && nullVariables.length > 0) {
    next.env = { ...Object.fromEntries(nullVariables), ...recordOf(next.env) };
  }
  // The form leaves out a local server's `type`. The saved type is right only if the server was local before too.
  const wasLocalServer = Boolean(saved.command);
  if (isLocalServer && wasLocalServer) next.type ??= saved.type;
  // The form sends a local server's `args` even if there are none.
  if (saved.args === undefined && listOf(next.args).length === 0) next.args = undefined;
  return next;
}

export function removeProjectServer(root: string, name: string): void {
  const { entry, path, write } = openFile(root, name);
  if (entry !== undefined) write([[path, undefined]]);
}

/** Throws if a remote server's URL is not a web address. One that starts with a variable cannot be checked yet. */
export function checkEntry(entry: unknown): void {
  const { transport, url } = specOf(entry, 'claude');
  const isWebAddress = /^https?:\/\/\S/i.test(url);
  const startsWithVariable = url.startsWith('${');
  if (transport !== 'stdio' && !isWebAddress && !startsWithVariable) {
    throw new UserError('invalid', 'The URL must start with https:// or http://.');
  }
}

/** The values of a map as text, without those that are null. */
function textValues(map: unknown): Record<string, string> {
  const pairs = Object.entries(recordOf(map)).filter(([, value]) => value !== null);
  return Object.fromEntries(pairs.map(([key, value]) => [key, String(value)]));
}

/** The form's fields with a placeholder for each secret. Placeholder 1 stands for `hidden[0]`, and so on. */
function withPlaceholders(entry: JsonObject): { shown: JsonObject; hidden: string[] } {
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

/**
 * Puts back the values that `withPlaceholders` hid. Placeholders are numbered from 1. Text that only looks like one,
 * and has no hidden value, stays as it is.
 */
function withoutPlaceholders(edited: ServerEntry, hidden: string[]): JsonObject {
  return mapStrings(edited, (text) =>
    text.replace(PLACEHOLDER, (placeholder, number) => hidden[number - 1] ?? placeholder),
  );
}

interface OpenFile<Entry> {
  /** The JSON path of the server's entry, whether or not it exists. */
  path: string[];
  entry: Entry;
  /** A value of `undefined` removes the value at its path. */
  write(changes: [path: string[], value: unknown][]): void;
}

function openEntry(root: string, name: string): OpenFile<JsonObject> {
  const { entry, ...file } = openFile(root, name);
  if (isRecord(entry)) return { ...file, entry };
  throw new UserError('notFound', `.mcp.json has no entry "${name}" that can be edited. Add the server again.`);
}

/**
 * Opens `.mcp.json` at one server's entry, which need not exist yet. The file may list its servers under `mcpServers`
 * or `servers`, or be a bare map of servers. A new entry goes under `mcpServers`, unless the file is a bare map.
 */
function openFile(root: string, name: string): OpenFile<unknown> {
  const file = resolveProjectFile(root);
  const { text, document } = readProjectFile(file);
  const listsServer = (listKey: string): boolean => Object.hasOwn(recordOf(document[listKey]), name);
  const key = ['mcpServers', 'servers'].find(listsServer) ?? 'mcpServers';
  const isBare = isBareMap(document);
  const servers = isBare ? document : recordOf(document[key]);
  return {
    path: isBare ? [name] : [key, name],
    entry: Object.hasOwn(servers, name) ? servers[name] : undefined,
    write(changes) {
      let changed = text;
      for (const [path, value] of changes) changed = editJson(changed, path, value);
      if (changed !== text) writeProjectFile(file, changed);
    },
  };
}

/** The path of `.mcp.json`, with links resolved. Throws if it is a link out of the project. */
function resolveProjectFile(root: string): string {
  const file = realFolder(join(root, PROJECT_FILE));
  // The path of a missing file is not resolved, so it cannot be compared with the resolved root.
  if (!existsSync(file)) return file;
  if (!isOutside(realFolder(root), file)) return file;
  throw new UserError(
    'invalid',
    '.mcp.json is a link out of the project, where Runsheet never writes. Change it by hand.',
  );
}

function writeProjectFile(file: string, text: string): void {
  try {
    replaceFile(file, text);
  } catch (error) {
    throw new UserError(
      'failed',
      `.mcp.json could not be written (${messageOf(error)}). Check the folder's permissions and free space.`,
    );
  }
}

/** A missing or blank file is read as an empty object. */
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
