import { expect, test } from 'vitest';
import { argumentsSchema } from '../../../src/workflow/mcp/arguments/shapes.ts';

const TEXT = { type: 'string' };
const object = (properties, required) => ({ type: 'object', properties, required });

test('arguments with several forms have the fields of all, and need only what each form needs', () => {
  const schema = argumentsSchema({
    anyOf: [
      object({ repo: TEXT, id: { type: 'number' } }, ['repo', 'id']),
      object({ repo: TEXT, url: TEXT }, ['repo']),
    ],
  });
  expect(Object.keys(schema.properties)).toEqual(['repo', 'id', 'url']);
  expect(schema.required).toEqual(['repo']);
});

test('a field that two parts of an allOf describe keeps the limits of both', () => {
  const schema = argumentsSchema({
    allOf: [object({ name: TEXT }, ['name']), object({ name: { maxLength: 5 }, note: TEXT }, ['note'])],
  });
  expect(schema.required.toSorted()).toEqual(['name', 'note']);
  expect(schema.properties.name.allOf).toEqual(expect.arrayContaining([TEXT, { maxLength: 5 }]));
});

test.each([
  ['Page<Item>', 'Page%3CItem%3E'],
  ['größe', 'gr%C3%B6%C3%9Fe'],
  ['a/b', 'a%7E1b'],
  ['100%', '100%'],
])('a reference finds the definition %s by %s', (name, written) => {
  const schema = argumentsSchema({ $ref: `#/%24defs/${written}`, $defs: { [name]: object({ id: TEXT }, ['id']) } });
  expect(schema.required).toEqual(['id']);
});
