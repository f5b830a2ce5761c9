// biome-ignore-all lint/suspicious/noTemplateCurlyInString: prompts quote GitHub Actions
import { expect, test } from 'vitest';
import { brokenVariable, findVariables, renameVariable, wholeVariable } from '../../src/workflow/variables.ts';

test('variables have a scope and a name', () => {
  const found = findVariables('{{ inputs.city }} {{steps.調査}} {{user name}} ${{inputs.price}}');
  expect(found.map(({ scope, name }) => `${scope}:${name}`)).toEqual([
    'inputs:city',
    'steps:調査',
    'free:user name',
    'inputs:price',
  ]);
});

test.each(['${{ steps.build.outputs.sha }}', 'style={{color: "red"}}', '{{#each items}}', '{{}}'])(
  '%s is not ours',
  (text) => {
    expect([findVariables(text), brokenVariable(text)]).toEqual([[], undefined]);
  },
);

test('a variable that is not closed is found', () => {
  expect(brokenVariable('{{inputs.a}} and {{steps.b} later')).toBe('{{steps.b}');
});

test('only a value that is one variable is a whole variable', () => {
  expect(['{{inputs.n}}', '{{inputs.n}} ', 5].map((value) => wholeVariable(value)?.name)).toEqual([
    'n',
    undefined,
    undefined,
  ]);
});

test('renaming leaves longer names alone', () => {
  expect(renameVariable('{{ steps.a }} {{steps.a-2}}', 'steps.a', 'steps.b')).toBe('{{steps.b}} {{steps.a-2}}');
});
