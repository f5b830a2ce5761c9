import { expect, test } from 'vitest';
import { readPastedTools } from '../../src/workflow/mcp/pasted-tools.ts';

const tools = [{ name: 'echo', description: 'Echoes', inputSchema: { type: 'object' } }];
const message = JSON.stringify({ jsonrpc: '2.0', id: 1, result: { tools } });

test.each([
  ['the message', message],
  ['its result', JSON.stringify({ tools }, null, 2).replaceAll('\n', '\r\n')],
  ['the bare list', `\uFEFF${JSON.stringify(tools)}\n`],
  ['an event', `event: message\r\nid: 1\r\ndata: ${message}\r\n\r\n`],
])('reads %s', (_form, text) => {
  expect(readPastedTools(text)).toMatchObject({ tools, skipped: [] });
});

test('says what it leaves out, and that a list has more pages', () => {
  const list = readPastedTools(JSON.stringify({ tools: [...tools, ...tools, 5], nextCursor: '' }));
  expect(list.tools).toEqual(tools);
  expect(list.skipped.join(' ')).toMatch(/same name.*no name.*more tools/);
});

test.each([
  [message.slice(0, -5), 'not complete JSON'],
  ['{"mcpServers":{}}', 'no "tools" list'],
  ['null', 'no "tools" list'],
  ['{"error":{"code":-32601}}', 'is an error'],
  ['{"tools":[]}', 'no tools'],
  ['["echo"]', 'it has no name'],
])('refuses %s', (text, cause) => {
  expect(() => readPastedTools(text)).toThrow(cause);
});
