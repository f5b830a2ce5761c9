import { expect, onTestFinished, test } from 'vitest';
import { listProjectFiles } from '../../src/project/list-files.ts';
import { createSandbox } from '../support/sandbox.ts';

test('the files to attach leave out what git ignores, and the nearest come first', () => {
  const sandbox = createSandbox();
  onTestFinished(() => sandbox.remove());
  sandbox.write('.gitignore', '.env\ndist/\n');
  for (const path of ['.env', 'dist/a.js', 'node_modules/a/a.js', 'docs/a/deep.md', 'docs/style.md', 'z.md'])
    sandbox.write(path, 'Text');
  expect(listProjectFiles(sandbox.root)).toEqual(['.gitignore', 'z.md', 'docs/style.md', 'docs/a/deep.md']);
});
