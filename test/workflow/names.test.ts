import { expect, test } from 'vitest';
import { closestName, nameClaimer, toName } from '../../src/workflow/names.ts';

test.each([
  ['setup (initial) {a} <b> #1', 'setup-initial-a-b-1'],
  ['調査 と 修正', '調査-と-修正'],
  ['हिन्दी_1', 'हिन्दी_1'],
  ['🙂', 'step'],
])('%s is named %s', (text, name) => {
  expect(toName(text, 'step')).toBe(name);
});

test('a name is handed out once', () => {
  expect(['A', 'A1', 'A', 'A-2', 'a'].map(nameClaimer(['A']))).toEqual(['A-2', 'A1', 'A-3', 'A-4', 'a']);
});

test('only a near miss is suggested', () => {
  expect(['citty', 'City', 'weather'].map((typed) => closestName(typed, ['country', 'city']))).toEqual([
    'city',
    'city',
    undefined,
  ]);
});
