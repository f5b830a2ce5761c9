import { resolve } from 'node:path';
import { findProject } from '../project/root.ts';
import { printable } from './output.ts';

/** The project that encloses the current folder. It is named if it lies above, since printed paths start there. */
export function currentProject(): string {
  const root = findProject(process.cwd());
  if (root !== process.cwd()) console.error(printable(`The project is ${root}.`));
  return root;
}

/** A path that the user typed, as operations take it: they would read a relative one from `root`. */
export const typedPath = (root: string, path: string): string => (root === process.cwd() ? path : resolve(path));
