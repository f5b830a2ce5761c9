import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { addProjectServer } from '../../src/mcp/add-server.ts';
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
