import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

const EDITOR = join(import.meta.dirname, '../../src/editor');

// To the type checker, a CSS module has every name.
it('uses no class that its CSS module lacks', () => {
  const files = readdirSync(EDITOR, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const missing = files.flatMap((file) => {
    const code = readFileSync(join(EDITOR, file), 'utf8');
    return [...code.matchAll(/import (\w+) from '(.+\.module\.css)'/g)].flatMap(([, name, path]) => {
      const defined = readFileSync(join(EDITOR, dirname(file), path), 'utf8').match(/\.\w+/g);
      const used = code.match(new RegExp(String.raw`(?<=[^\w./]${name})\.\w+`, 'g')) ?? [];
      return used.filter((one) => !defined.includes(one)).map((one) => `${file}: ${name}${one}`);
    });
  });
  expect(missing).toEqual([]);
});
