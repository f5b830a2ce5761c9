import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { UserError } from '../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';

/** What git prints, or nothing if it fails. */
export function git(folder: string, ...args: string[]): Buffer | undefined {
  try {
    return execFileSync('git', ['--literal-pathspecs', ...args], {
      cwd: folder,
      stdio: 'pipe',
      maxBuffer: 2 * MAX_FILE_BYTES,
      timeout: 30_000,
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') return undefined;
    throw new UserError('invalid', 'git is not on the PATH. Install it to compare or merge versions.');
  }
}

/** The value of `{{git.user}}` or `{{git.branch}}`. Absent if git cannot say. */
export function gitFact(folder: string, fact: 'user' | 'branch'): string | undefined {
  const said = (...args: string[]): string | undefined =>
    git(folder, ...args)
      ?.toString()
      .trim() || undefined;
  try {
    if (fact === 'user') return said('config', 'user.name');
    return said('branch', '--show-current') ?? said('rev-parse', '--short', 'HEAD');
  } catch {
    return undefined;
  }
}

export function assertRepository(folder: string): void {
  if (!git(folder, 'rev-parse', '--git-dir')) {
    throw new UserError(
      'invalid',
      `${folder} is not in a git repository. Run git init there, and commit the workflow.`,
    );
  }
}

/** The commit that a revision names. */
export function commitOf(folder: string, revision: string): string {
  assertRepository(folder);
  const commit = git(folder, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`)
    ?.toString()
    .trim();
  if (commit) return commit;
  throw new UserError(
    'notFound',
    revision === 'HEAD'
      ? 'The repository has no commit yet. Commit the workflow first.'
      : `git knows no revision "${revision}". Give a branch, a tag or a commit.`,
  );
}

/** A file as git would check it out from a commit, or from a stage of the index such as `:1`. */
export const fileAt = (path: string, commit: string): Buffer | undefined =>
  git(dirname(path), 'cat-file', '--filters', `${commit}:./${basename(path)}`);

/** The names of the files in a folder as it is in a commit. */
export const namesAt = (folder: string, commit: string): string[] =>
  git(folder, 'ls-tree', '-z', '--name-only', commit)?.toString().split('\0').filter(Boolean) ?? [];

export interface Commit {
  id: string;
  subject: string;
}

/** The latest commits that changed a file. */
export function commitsOf(path: string): Commit[] {
  // The user's settings can add signatures to the output, or change its encoding.
  const format = ['--format=%h %s', '--no-show-signature', '--encoding=UTF-8'];
  const log = git(dirname(path), 'log', '-20', '--follow', ...format, '--', basename(path))?.toString() ?? '';
  return [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, id = '', subject = '']) => ({ id, subject }));
}

function isRebasing(folder: string): boolean {
  const paths = git(folder, 'rev-parse', '--git-path', 'rebase-merge', '--git-path', 'rebase-apply')?.toString() ?? '';
  return paths.split('\n').some((path) => path !== '' && existsSync(resolve(folder, path)));
}

/** The commits that git is joining, as in a merge or a rebase. None, if it is at rest. */
export function commitsBeingMerged(folder: string): string[] {
  const exists = (name: string): boolean => git(folder, 'rev-parse', '--verify', '--quiet', name) !== undefined;
  // Git can leave REBASE_HEAD behind when a rebase ends.
  const rebase = isRebasing(folder) ? ['REBASE_HEAD'] : [];
  const theirs = ['MERGE_HEAD', ...rebase, 'CHERRY_PICK_HEAD', 'REVERT_HEAD'].find(exists);
  return theirs ? ['HEAD', theirs] : [];
}

/** The latest merge commit, followed by its parents. */
export const latestMerge = (folder: string): string[] =>
  git(folder, 'rev-list', '--merges', '--parents', '-1', 'HEAD')?.toString().match(/\w+/g) ?? [];
