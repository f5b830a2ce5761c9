import { expect, it } from 'vitest';
import { parseYaml } from '../../src/import/yaml.ts';
import { quickYaml } from '../../src/rehearsal/quick-yaml.ts';
import { FILE_TEXT } from './support.ts';

it.each([
  FILE_TEXT,
  '[1, -2, 0.5, 0.50, 12.10, 007, 0x1F, 0o7, 1e3, 1e+21, +1, -0, 1_000, .inf, -Infinity, .nan, 12345678901234567890]',
  '[yes, No, on, true, True, FALSE, null, Null, ~, "", "1", 2026-01-01, 12:30, !!str 1]',
  'a:\nb: |\n  one\n  two\nc: >-\n  one\n  two\nd: "\\u00e9\\n"\n1.0: x\ntrue: y',
  'a: {<<: {b: 1, c: 2}, c: 3}',
  '__proto__: {constructor: 1}',
])('reads as the full reader does (%#)', (text) => {
  expect(JSON.stringify(quickYaml(text))).toBe(JSON.stringify(parseYaml(text)));
});

it.each(['a: 1\na: 2', 'a: [1\nb: 2', 'a:\n\tb: 1', 'a: &x [1]\nb: *x', 'a: 1\n---\nb: 2', '['.repeat(5000)])(
  'leaves a fault or an alias to the full reader (%#)',
  (text) => expect(quickYaml(text)).toBeUndefined(),
);
