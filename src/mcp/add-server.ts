import { existsSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import { realFolder } from '../project/paths.ts';
import { replaceFile } from '../project/write.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { isRecord, recordOf } from '../workflow/values.ts';
import { parseConfig, readText } from './config/read.ts';
import { isBareMap } from './config/sections.ts';
import { specOf } from './config/spec.ts';
import type { ServerEntry } from './types.ts';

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
  const { transport, url } = specOf(entry, 'claude');
  if (transport !== 'stdio' && !/^(https?:\/\/\S|\$\{)/i.test(url)) {
    throw new UserError('invalid', 'The URL must start with https:// or http://.');
  }
  const file = realFolder(join(root, '.mcp.json'));
  const steps = relative(realFolder(root), file);
  if (existsSync(file) && (steps.split(sep)[0] === '..' || isAbsolute(steps))) {
    throw new UserError(
      'invalid',
      '.mcp.json is a link out of the project, where Runsheet never writes. Add the server by hand.',
    );
  }
  const { text, document } = readProjectFile(file);
  const path = isBareMap(document) ? [name] : ['mcpServers', name];
  const existing = isBareMap(document) ? document : { ...recordOf(document.servers), ...recordOf(document.mcpServers) };
  if (Object.hasOwn(existing, name)) {
    if (isDeepStrictEqual(existing[name], entry)) return;
    throw new UserError('conflict', `.mcp.json already has a server named "${name}". Choose another name.`);
  }
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = {
    insertSpaces: indent[0] === ' ',
    tabSize: indent.length,
    eol: text.includes('\r\n') ? '\r\n' : '\n',
  };
  const changed = applyEdits(text, modify(text, path, entry, { formattingOptions }));
  try {
    replaceFile(file, changed);
  } catch (error) {
    throw new UserError(
      'failed',
      `.mcp.json could not be written (${messageOf(error)}). Check the folder's permissions and free space.`,
    );
  }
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
