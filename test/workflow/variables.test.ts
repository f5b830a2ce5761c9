// biome-ignore-all lint/suspicious/noTemplateCurlyInString: prompts quote GitHub Actions
import { expect, test } from 'vitest';
import { brokenVariable, fillVariables, findVariables, wholeVariable } from '../../src/workflow/variables.ts';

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

test('a result has fields, and a use may be optional', () => {
  const found = findVariables('{{steps.each.item.path}} {{ steps.fix? }} {{files.guide}} {{result.count}} {{really?}}');
  expect(found.map(({ scope, name, field, optional }) => [scope, name, field, optional])).toEqual([
    ['steps', 'each', 'item.path', false],
    ['steps', 'fix', undefined, true],
    ['files', 'guide', undefined, false],
    ['free', 'result.count', undefined, false],
  ]);
});

test('filling in makes literal braces plain, and leaves those in a value alone', () => {
  const filled = fillVariables('C:\\{{inputs.a}} {{literal:inputs.a}} {{literal:literal:b}}', () => '{{literal:c}}');
  expect(filled).toBe('C:\\{{literal:c}} {{inputs.a}} {{literal:b}}');
});
