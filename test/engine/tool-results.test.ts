import { expect, test } from 'vitest';
import { parseResult, parseToolResult } from '../../src/engine/results.ts';

const title = { name: 'heading', type: 'string', path: ['issue', 'title'] };

test('a field is read at its path, from structured content or from JSON in text', () => {
  const value = { heading: 'Outer', issue: { title: 'Inner' } };
  const expected = { heading: 'Inner', issue: { title: 'Inner' } };
  expect(parseToolResult([title], { data: value, result: 'Done.' })).toEqual(expected);
  expect(parseToolResult([title], { result: JSON.stringify(value) })).toEqual(expected);
  expect(parseToolResult([title], { data: { issue: '{"title": "Inner"}' } }).heading).toBe('Inner');
});

test('a result that is a list gives itself and its items as fields, which also pass as a report', () => {
  const outputs = [
    { name: 'items', type: 'list', path: [] },
    { name: 'id', type: 'number', path: ['0', 'id'] },
  ];
  const result = parseToolResult(outputs, { result: '[{"id": 0}, {"id": 8}]' });
  expect(result).toEqual({ items: [{ id: 0 }, { id: 8 }], id: 0 });
  expect(parseResult(outputs, JSON.stringify(result))).toEqual(result);
});

test('a missing value is an error, also if the result has a key with the name of the field', () => {
  expect(() => parseToolResult([title], { data: { heading: 'Outer' } })).toThrow('result has no issue.title');
  expect(() => parseToolResult([title], { data: { issue: { title: 3 } } })).toThrow('"heading" must be text, not 3');
});
