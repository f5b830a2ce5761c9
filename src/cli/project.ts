import { resolve } from 'node:path';
import { findProject } from '../project/root.ts';
import { printable } from './output.ts';

/** The project that encloses the current folder. If that is a parent folder, it is printed, because other paths start there. */
export function currentProject(): string {
  const root = findProject(process.cwd());
  if (root !== process.cwd()) console.error(printable(`The project is ${root}.`));
  return root;
}

/** Operations read a relative path from `root`, so one that was typed in a subfolder is made absolute. */
export const typedPath = (root: string, path: string): string => (root === process.cwd() ? path : resolve(path));
