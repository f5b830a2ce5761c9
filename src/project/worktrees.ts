import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { realFolder } from './paths.ts';

/** The repository that a linked worktree belongs to. It must also list the worktree, because anyone can ship a `.git` file. */
function repositoryOf(top: string): string | undefined {
  const read = (path: string): string => readFileSync(path, 'utf8').trim();
  try {
    // A worktree's `.git` file names `REPOSITORY/worktrees/NAME`, and the `gitdir` file there points back to it.
    const namedFolder = read(join(top, '.git')).replace(/^gitdir: /, '');
    const gitFolder = realFolder(resolve(top, namedFolder));
    const listedGitFile = realFolder(resolve(gitFolder, read(join(gitFolder, 'gitdir'))));
    const isWorktree = dirname(listedGitFile) === top && basename(dirname(gitFolder)) === 'worktrees';
    return isWorktree ? dirname(dirname(gitFolder)) : undefined;
  } catch {
    return undefined;
  }
}

/** The same project in its repository's main worktree, so that all worktrees share trust and history. */
export function sharedRoot(root: string): string {
  const real = realFolder(root);
  let top = real;
  while (!existsSync(join(top, '.git')) && top !== dirname(top)) top = dirname(top);
  const repository = repositoryOf(top);
  if (!repository) return real;
  const isBare = basename(repository) !== '.git';
  const mainWorktree = isBare ? repository : dirname(repository);
  return join(mainWorktree, relative(top, real));
}
