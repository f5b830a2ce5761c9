import { expect, test } from 'vitest';
import { fromSnippet, toEntry } from '../../../src/editor/servers/server-entry.ts';

const local = { command: 'C:\\My Tools\\node', args: ['-y', '', '{"a": "it\'s"}'], env: { KEY: 'a=b' } };
const remote = { type: 'sse', url: 'https://example.com/sse', headers: { Authorization: 'Bearer a:b' } };

test.each([
  [JSON.stringify({ mcpServers: { notes: local } }), 'notes', local],
  [JSON.stringify({ mcp: { inputs: [], servers: { notes: remote } } }), 'notes', remote],
  [`"notes": ${JSON.stringify(local)}, // and so on\n`, 'notes', local],
  [JSON.stringify(remote), '', remote],
])('%s comes through the form unchanged', (text, name, entry) => {
  const snippet = fromSnippet(text);
  expect([snippet.name, toEntry(snippet.form).entry]).toEqual([name, entry]);
});

test.each(['npx -y notes', '"C:\\My Tools\\node" run', '{"command": "npx", "args": [', '{}', ''])(
  '%j is pasted as plain text',
  (text) => expect(fromSnippet(text)).toBeUndefined(),
);

test.each([
  ['stdio', 'node "open', '', { target: 'A quotation mark is not closed.' }],
  ['stdio', 'node', 'KEY: value', { pairs: 'Write each line as NAME=value.' }],
  ['http', 'example.com', '', { target: 'Enter a URL that starts with https:// or http://.' }],
])('%s %j %j is refused', (type, target, pairs, errors) => {
  expect(toEntry({ type, target, pairs })).toEqual({ errors });
});

test.each([
  ['KEY=x MODE="a b" node server.js A=1', '', { env: { KEY: 'x', MODE: 'a b' }, args: ['server.js', 'A=1'] }],
  ['node', `MODE="a b"\n# A note\nexport NAME='c'`, { env: { MODE: 'a b', NAME: 'c' }, args: [] }],
])('%j with %j is read as a shell would', (target, pairs, expected) => {
  expect(toEntry({ type: 'stdio', target, pairs }).entry).toEqual({ command: 'node', ...expected });
});

test('a pasted entry keeps its folder, its other fields and quotes that belong to a value', () => {
  const entry = { command: 'sh', args: ['&&'], env: { MODE: '"a b"' }, cwd: 'tools/db', envFile: '.env', timeout: 5 };
  expect(toEntry(fromSnippet(JSON.stringify(entry)).form).entry).toEqual(entry);
});

test.each([
  ['cd tools && node server.js', '&& does not work'],
  ['KEY=x', 'Enter the command'],
])('the command %j is refused', (target, message) => {
  expect(toEntry({ type: 'stdio', target, pairs: '' }).errors.target).toContain(message);
});
