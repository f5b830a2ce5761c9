import {
  accessSync,
  constants,
  type Dirent,
  lstatSync,
  readdirSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { UserError } from '../workflow/errors.ts';

/** Compares the paths as they are given, and follows no link. */
export function isOutside(folder: string, path: string): boolean {
  const fromFolder = relative(folder, path);
  // On Windows, `relative` gives an absolute path for a location on another drive.
  return fromFolder.split(sep)[0] === '..' || isAbsolute(fromFolder);
}

/** The real location of `path`, which need not exist yet. Throws if it is outside `root`, even through a link. */
export function resolveInside(root: string, path: string): string {
  if (path.includes('\0')) throw new UserError('invalid', 'A file name cannot hold a NUL character. Remove it.');
  const realRoot = realLocation(resolve(root));
  const real = realLocation(resolve(root, path), root);
  if (isOutside(realRoot, real)) {
    throw new UserError(
      'invalid',
      `"${path}" leads outside ${root}, and Runsheet works only inside it. Use a path there that is not a link out.`,
    );
  }
  return real;
}

/** `path` as files and replies name it: from `root`, with forward slashes on every system. */
export function projectPath(root: string, path: string): string {
  return relative(root, resolve(root, path)).replaceAll(sep, '/');
}

/** Resolves the links in the part of `path` that exists, and appends the rest. An error names a link from `root`, if given. */
function realLocation(path: string, root?: string): string {
  const missing: string[] = [];
  let existing = path;
  while (!hasEntry(existing) && existing !== dirname(existing)) {
    missing.unshift(basename(existing));
    existing = dirname(existing);
  }
  try {
    return join(realpathSync(existing), ...missing);
  } catch {
    const link = root === undefined ? existing : projectPath(root, existing);
    throw new UserError('invalid', `${link} is a link that leads nowhere. Fix the link or remove it.`);
  }
}

/** Unlike `existsSync`, this is also true for a link that leads nowhere. */
function hasEntry(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch {
    return false;
  }
}

/** Returns undefined on any error. Node's `throwIfNoEntry` still throws if a parent is a file or is unreadable. */
export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** The entries of a folder. One that cannot be read has none. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** An entry's name, with a slash at the end if it is a folder. */
export const nameWithSlash = (entry: Dirent): string => (entry.isDirectory() ? `${entry.name}/` : entry.name);

/** The canonical path of a folder, with links resolved. A path that cannot be resolved is only made absolute. */
export function realFolder(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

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
 * a Claude Code that is started separately will not have, so those count only `withProjectPrograms`.
 */
export function isOnPath(name: string, { withProjectPrograms = false } = {}): boolean {
  const endings = process.platform === 'win32' ? (process.env.PATHEXT ?? '.EXE;.CMD').split(';') : [''];
  const onPath = (process.env.PATH ?? '').split(delimiter).filter((folder) => folder !== '');
  const folders = withProjectPrograms ? onPath : onPath.filter((folder) => !/node_modules[\\/]\.bin/.test(folder));
  return folders.some((folder) => endings.some((ending) => isRunnable(join(folder, name + ending))));
}
