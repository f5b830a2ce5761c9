import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { toEntry, toForm } from '../../src/editor/servers/server-entry.ts';
import { addProjectServer, editableEntry } from '../../src/mcp/project-file.ts';
import { removeServer, updateServer } from '../../src/operations/servers.ts';
import { useProject } from './support/project.ts';

const project = useProject();
const entry = { command: 'node' };
const add = (name, added = entry) => addProjectServer(project.root, name, added);

it('creates the file, and grants no trust', () => {
  add('one');
  add('one');
  expect(project.readJson('.mcp.json')).toEqual({ mcpServers: { one: entry } });
  expect(project.info('one').status).toBe('untrusted');
});

it('keeps comments, other keys, indentation and line ends', () => {
  const lines = [
    '{',
    '\t// Ours',
    '\t"x": 1.0,',
    '\t"mcpServers": {',
    '\t\t"old": {',
    '\t\t\t"command": "a"',
    '\t\t}',
    '\t}',
    '}',
    '',
  ];
  project.write('.mcp.json', lines.join('\r\n'));
  add('new');
  lines.splice(6, 0, '\t\t},', '\t\t"new": {', '\t\t\t"command": "node"');
  expect(project.read('.mcp.json')).toBe(lines.join('\r\n'));
});

it('keeps a bare map bare', () => {
  project.write('.mcp.json', { old: entry });
  add('new');
  expect(project.readJson('.mcp.json')).toEqual({ old: entry, new: entry });
});

it.each([
  ['{"mcpServers": {"one": {"command": "other"}}}', 'one', entry, 'already has'],
  ['{"mcpServers": ', 'one', entry, 'not valid JSON'],
  ['{}', 'two words', entry, 'Name the server'],
  ['{}', 'one', { command: '' }, 'no "command"'],
  ['{}', 'one', { type: 'http', url: 'example.test' }, 'https://'],
])('leaves %s alone when it cannot add %s', (before, name, added, message) => {
  project.write('.mcp.json', before);
  expect(() => add(name, added)).toThrow(message);
  expect(project.read('.mcp.json')).toBe(before);
});

it('does not write through a link out of the project', () => {
  project.writeHome('shared.json', '{}');
  symlinkSync(join(project.home, 'shared.json'), join(project.root, '.mcp.json'));
  expect(() => add('one')).toThrow('link out of the project');
  expect(project.read('.mcp.json')).toBe('{}');
});

/** As the editor does it, through its form. */
function edit(name, change) {
  const { entry: shown, revision } = editableEntry(project.root, name);
  return updateServer(project.root, { name, entry: toEntry(change(toForm(shown))).entry, revision });
}

it('edits an entry without showing its secrets or losing anything else, and keeps its trust', async () => {
  const env = { API_KEY: 'hunter2-hunter2', PEM: 'a\nb', GONE: null };
  const one = { type: 'stdio', command: 'node', args: ['a b.js', '--token', 'hunter2'], env, timeout: 5 };
  project.define({ one, two: entry });
  const before = project.read('.mcp.json');
  expect(JSON.stringify(editableEntry(project.root, 'one'))).not.toContain('hunter2');
  await edit('one', (form) => form);
  expect(project.read('.mcp.json')).toBe(before);
  await edit('one', (form) => ({ ...form, target: `${form.target} -v`, pairs: form.pairs.replace('API_KEY', 'KEY') }));
  const edited = { ...one, args: [...one.args, '-v'], env: { ...env, API_KEY: undefined, KEY: env.API_KEY } };
  expect(project.readJson('.mcp.json').mcpServers).toEqual({ one: edited, two: entry });
  expect(project.info('one').status).toBe('idle');
});

it('grants no trust by an edit, and refuses one of an entry that has changed since', async () => {
  add('one');
  const { revision } = editableEntry(project.root, 'one');
  await edit('one', () => ({ type: 'http', target: 'https://example.test', pairs: '' }));
  expect(project.readJson('.mcp.json').mcpServers.one).toEqual({ type: 'http', url: 'https://example.test' });
  expect(project.info('one').status).toBe('untrusted');
  await expect(updateServer(project.root, { name: 'one', entry: entry, revision: revision })).rejects.toThrow(
    'has changed',
  );
});

it('removes one entry, also twice', async () => {
  project.write('.mcp.json', '// Ours\n{"mcpServers": {"one": {"command": "a"}, "two": {"command": "b"}}}');
  await removeServer(project.root, 'one');
  await removeServer(project.root, 'one');
  expect(project.read('.mcp.json')).toContain('// Ours');
  expect(project.hub.list().servers.map(({ name }) => name)).toEqual(['two']);
});
