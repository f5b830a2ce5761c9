import { expect, test } from 'vitest';
import { checkFields } from '../../../src/workflow/mcp/arguments/fields.ts';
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

test('each option of a choice is valid, whatever type the other options have', () => {
  const root = object({
    n: {
      anyOf: [
        { type: 'integer', enum: [1, 2] },
        { type: 'string', const: 'auto' },
      ],
    },
  });
  for (const n of [1, 'auto']) expect(checkFields(root, { n })).toEqual([]);
  expect(checkFields(root, { n: 3 })).toMatchObject([{ path: ['n'], cause: 'type' }]);
});
