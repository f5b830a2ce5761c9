import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';

function isRunnable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * Whether the user's own shell finds a program. `npm run` and `npx` put `node_modules/.bin` folders on the PATH, which
 * a Claude Code that is started separately will not have, so those do not count.
 */
export function isOnPath(name: string): boolean {
  const endings = process.platform === 'win32' ? (process.env.PATHEXT ?? '.EXE;.CMD').split(';') : [''];
  const folders = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => /^(?!.*node_modules[\\/]\.bin)./.test(folder));
  return folders.some((folder) => endings.some((ending) => isRunnable(join(folder, name + ending))));
}
