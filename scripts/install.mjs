// Installs the locked dependencies unless they are already there, so that `npm start` works on a fresh clone.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  const npmCi = [process.env.npm_execpath, 'ci', '--include=dev', '--ignore-scripts'];
  process.exit(spawnSync(process.execPath, npmCi, { stdio: 'inherit' }).status ?? 1);
}
