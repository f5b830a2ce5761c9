import { format } from 'prettier';
import { expect, it } from 'vitest';
import { isSameButForFormatting } from '../../src/project/exports/formatting.ts';

it.each([
  ['a.js', `const a = {'b':'it\\'s', c:[1,2,],\n d: x => \`a  \${ x?\`b\`:'c' }\`}`],
  ['a.js', "function f(a){\n  if (!a) return\n  for(let i=0;i<2;i++) a.split(/[;'] +/)\n  ;[a].map(g)   // it's so\n}"],
  ['a.css', "a   .b,a[type=text]{color:red;content:'x';border:1px solid #fff}"],
])('what Prettier does to %s is formatting', async (filepath, text) => {
  const formatted = await format(text, { filepath });
  expect(formatted).not.toBe(text);
  expect(await isSameButForFormatting(filepath, text, formatted)).toBe(true);
});

it.each([
  ['a.js', 'run("name")', 'run(name)'],
  ['a.js', 'a ? "b" : c', 'a ? b : c'],
  ['a.js', 'run(`rm a b`)', 'run(`rm a  b`)'],
  ['a.js', 'run(`cd a; ls`)', 'run(`cd a ls`)'],
  ['a.js', `run("echo '$A'")`, `run('echo "$A"')`],
  ['a.js', 'split("a,)")', 'split("a)")'],
  ['a.js', 'split(/, +/)', 'split(/,+/)'],
  ['a.js', 'split(/[;,]/)', 'split(/[,]/)'],
  ['a.js', '// run\nstop()', '// run stop()'],
  ['a.js', 'return\n1', 'return 1'],
  ['a.js', 'if (a); stop()', 'if (a) stop()'],
  ['a.js', 'for (;a();) {}', 'for (a();;) {}'],
  ['a.js', 'a = b\n[c].map(d)', 'a = b;\n[c].map(d)'],
  ['a.js', 'a++ + b', 'a + ++b'],
  ['a.css', 'a :hover { top: 0 }', 'a:hover { top: 0 }'],
  ['a.css', 'a { top: 0 left: 0 }', 'a { top: 0; left: 0 }'],
  ['a.css', 'a { margin: 1px -2px }', 'a { margin: 1px-2px }'],
  ['a.html', '<p>Wait; go</p>', '<p>Wait go</p>'],
  ['a.css', 'a .b { top: 0 }', 'a.b { top: 0 }'],
])('in %s, %s and %s differ in meaning', async (path, one, other) => {
  expect(await isSameButForFormatting(path, one, other)).toBe(false);
});
