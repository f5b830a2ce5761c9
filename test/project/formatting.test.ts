import { format } from 'prettier';
import { expect, it } from 'vitest';
import { isSameButForFormatting } from '../../src/project/exports/formatting.ts';

it.each([
  ['a.js', `const a = {'b':'it\\'s', c:[1,2,],\n d: x => \`a  \${ x?\`b\`:'c' }\`}`],
  ['a.css', "a   .b,a[type=text]{color:red;content:'x';border:1px solid #fff}"],
])('what Prettier does to %s is formatting', async (filepath, text) => {
  const formatted = await format(text, { filepath });
  expect(formatted).not.toBe(text);
  expect(isSameButForFormatting(filepath, text, formatted)).toBe(true);
});

it.each([
  ['a.js', 'run("name")', 'run(name)'],
  ['a.js', 'a ? "b" : c', 'a ? b : c'],
  ['a.js', 'run(`rm a b`)', 'run(`rm a  b`)'],
  ['a.js', 'run(`cd a; ls`)', 'run(`cd a ls`)'],
  ['a.js', `run("echo '$A'")`, `run('echo "$A"')`],
  ['a.js', 'split("a,)")', 'split("a)")'],
  ['a.css', 'a .b { top: 0 }', 'a.b { top: 0 }'],
])('in %s, %s and %s differ in meaning', (path, one, other) => {
  expect(isSameButForFormatting(path, one, other)).toBe(false);
});
