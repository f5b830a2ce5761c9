// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the shell's own
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withEnvRenamed, withVariablesInEnv } from '../../src/workflow/edits/command-env.ts';

const moved = (command, env?) => withVariablesInEnv({ command, env }, ({ scope }) => scope !== 'free');

test.each([
  ['{{inputs.a}}', 'V'],
  ['x{{inputs.a}}y', 'xVy'],
  ['"it\'s {{inputs.a}}y"', "it's Vy"],
  ['\'say "{{inputs.a}}"\'', 'say "V"'],
  ['\\"{{inputs.a}}', '"V'],
  ['"a\\"{{inputs.a}}"\'b\'{{inputs.a}}', 'a"VbV'],
  ['${{inputs.a}}', 'V'],
  ['{{name}}', '{{name}}'],
])('in %s the shell gets the value as it is, in one word', (written, meant) => {
  const value = 'two  words * $HOME';
  const { command } = moved(`# don't\nprintf '<%s>' ${written}`);
  const printed = execFileSync('/bin/sh', ['-c', command], { env: { INPUT_A: value }, encoding: 'utf8' });
  expect(printed).toBe(`<${meant.replaceAll('V', () => value)}>`);
});

test('a value that is set already is used again, and no name is taken twice', () => {
  expect(moved('a {{inputs.x}} {{steps.s.path}}', { OWN: '{{inputs.x}}', STEP_S_PATH: '1' })).toEqual({
    command: 'a "$OWN" "$STEP_S_PATH_2"',
    env: { OWN: '{{inputs.x}}', STEP_S_PATH: '1', STEP_S_PATH_2: '{{steps.s.path}}' },
  });
});

test('a new name reaches the command, and leaves longer names alone', () => {
  expect(withEnvRenamed({ command: 'A $A ${A} $AB', env: { A: '1', AB: '2' } }, 'A', 'C')).toEqual({
    command: 'A $C ${C} $AB',
    env: { C: '1', AB: '2' },
  });
});

test('another tool’s expression stays when a variable with the same text follows it', () => {
  const braces = '{{ inputs.a }}';
  expect(moved(`echo '$${braces}' ${braces}`)).toEqual({
    command: `echo '$${braces}' "$INPUT_A"`,
    env: { INPUT_A: braces },
  });
});
