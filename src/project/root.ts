import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { realFolder } from './paths.ts';

const PROJECT_MARKS = ['.runsheet', '.vscode/workflows', '.mcp.json'];

/**
 * The nearest project at or above `folder`, or else `folder` itself. The search ends at the top of a git repository,
 * and below the home folder, whose files are the user's and not a project's.
 */
export function findProject(folder: string): string {
  const start = resolve(folder);
  const home = realFolder(homedir());
  for (let root = start; realFolder(root) !== home; root = dirname(root)) {
    if (PROJECT_MARKS.some((mark) => existsSync(join(root, mark)))) return root;
    if (existsSync(join(root, '.git')) || root === dirname(root)) break;
  }
  return start;
}
