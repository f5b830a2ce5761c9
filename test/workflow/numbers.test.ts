import { expect, test } from 'vitest';
import { parseResult } from '../../src/engine/results.ts';
import { evaluateRule } from '../../src/engine/rules.ts';
import { withExactResult, withExactResults } from '../../src/mcp/connect/digits.ts';
import { checkArguments } from '../../src/workflow/mcp/arguments/check.ts';
import { exactNumber, findInexactNumeral, findRoundedNumber, parseKeepingDigits } from '../../src/workflow/numbers.ts';

test.each(['0', '-0.0', '1.50', '1e3', '.5', '9007199254740992', '1234567890123456800', '1e21', '0.10000000000000001'])(
  '%s is held',
  (text) => expect(exactNumber(text)).toBe(Number(text)),
);

test.each([
  '9007199254740993',
  '-1234567890123456789',
  '9007199254740993.0',
  '9.007199254740993e15',
  '1.0000000000000001',
  '3.14159265358979323846',
  '1e400',
  '1e-400',
])('%s is not held, and keeps its digits', (text) => {
  expect(exactNumber(text)).toBeUndefined();
  expect(findInexactNumeral(`{"a": [1, ${text}]}`)).toBe(text);
  expect(parseKeepingDigits(`{"a": [1, ${text}]}`)).toEqual({ a: [1, text] });
});

test('digits inside text are left alone', () => {
  const value = { 'a\\': 'id "1234567890123456789" \\', b: '1234567890123456789' };
  expect(parseKeepingDigits(JSON.stringify(value))).toEqual(value);
});

test('a number that was parsed elsewhere is suspect by its look', () => {
  expect(findRoundedNumber({ a: [2 ** 53 - 1, 1e30, 0.1] })).toBeUndefined();
  expect(findRoundedNumber({ a: [JSON.parse('1234567890123456789')] })).toBe(1234567890123456800);
});

test('a report keeps the digits as text, and cannot give them as a number', () => {
  const report = (type) => parseResult([{ name: 'id', type }], '{"id": 1234567890123456789}');
  expect(report('string')).toEqual({ id: '1234567890123456789' });
  expect(() => report('number')).toThrow('more digits');
});

test('a rule is never decided by rounding', () => {
  const holds = (is, to) =>
    evaluateRule({ value: '9007199254740993', is, to }, undefined, { value: (one) => one }).holds;
  expect([holds('equals', 2 ** 53), holds('above', 3)]).toEqual([false, true]);
  expect(() => holds('above', 2 ** 53)).toThrow('would be rounded');
});

const RESULT = '{"result": {"structuredContent":\t{"id": 1234567890123456789}}}';
const EXACT = RESULT.replace(/\d+/, '"$&"');
const event = (data) => `id: 1234567890123456789\r\ndata: ${data}\r\n\r\n`;
const LIST = '{"maximum": 9223372036854775807}';

test.each([
  ['application/json', RESULT.replace('\t', '\n'), EXACT.replace('\t', '\n')],
  ['text/event-stream', event(LIST) + event(RESULT), event(LIST) + event(EXACT)],
])('a result in %s keeps its digits, however it is cut', async (type, body, exact) => {
  const chunks = body.match(/.{1,7}/gs).map((part) => Buffer.from(part));
  const response = new Response(ReadableStream.from(chunks), { headers: { 'content-type': type } });
  expect(await withExactResults(response).text()).toBe(exact);
});

test('a schema keeps the digits of its choices, and such a choice is refused as a number', () => {
  const id = '{"type": "number", "enum": [1, 1234567890123456789], "maximum": 9223372036854775807}';
  const { inputSchema } = JSON.parse(withExactResult(`{"inputSchema": {"properties": {"id": ${id}}}}`));
  expect(inputSchema.properties.id).toEqual({ type: 'number', enum: [1, '1234567890123456789'], maximum: 2 ** 63 });
  expect(checkArguments(inputSchema, { id: '1234567890123456789' })[0].message).toContain('more digits');
});
