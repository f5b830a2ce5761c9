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
