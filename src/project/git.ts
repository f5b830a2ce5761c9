import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { UserError } from '../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';

/** Returns what git prints, or undefined if it fails. */
export const git = (folder: string, ...args: string[]): Buffer | undefined => runGit(folder, args);

/** Returns what git prints, or undefined if it fails. Throws if git is not installed. */
function runGit(folder: string, args: string[], input?: Uint8Array | string): Buffer | undefined {
  try {
    return execFileSync('git', ['--literal-pathspecs', ...args], {
      cwd: folder,
      input,
      stdio: 'pipe',
      maxBuffer: 2 * MAX_FILE_BYTES,
      timeout: 30_000,
    });
  } catch (error) {
    const isGitMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    if (!isGitMissing) return undefined;
    throw new UserError('invalid', 'git is not on the PATH. Install it to compare or merge versions.');
  }
}

/** What git prints as one trimmed text. Undefined if it fails or prints nothing. */
function gitText(folder: string, ...args: string[]): string | undefined {
  const output = git(folder, ...args);
  return output?.toString().trim() || undefined;
}

/** The fields that git prints when `args` include `-z`. Empty if it fails. */
function gitFields(folder: string, ...args: string[]): string[] {
  const output = git(folder, ...args);
  return output ? output.toString().split('\0').filter(Boolean) : [];
}

/** The value of `{{git.user}}` or `{{git.branch}}`. Absent if git cannot say. */
export function gitFact(folder: string, fact: 'user' | 'branch'): string | undefined {
  try {
    if (fact === 'user') return gitText(folder, 'config', 'user.name');
    // A detached HEAD is on no branch, so its commit is given instead.
    return gitText(folder, 'branch', '--show-current') ?? gitText(folder, 'rev-parse', '--short', 'HEAD');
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
  const commit = gitText(folder, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`);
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
  gitFields(folder, 'ls-tree', '-z', '--name-only', commit);

/** The user's settings could add signatures to the output, or change its encoding. */
const LOG_FORMAT = ['--format=%h %s', '--no-show-signature', '--encoding=UTF-8'];

interface Commit {
  id: string;
  subject: string;
}

/** The latest commits that changed a file. */
export function commitsOf(path: string): Commit[] {
  const log = git(dirname(path), 'log', '-20', '--follow', ...LOG_FORMAT, '--', basename(path))?.toString() ?? '';
  return [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, id = '', subject = '']) => ({ id, subject }));
}

/** The old name of a file whose rename to `name` is staged. Undefined if there is no such rename. */
function nameBeforeStagedRename(folder: string, name: string): string | undefined {
  const fields = gitFields(folder, 'diff', '--cached', '--relative', '-z', '-M', '--diff-filter=R', '--name-status');
  // Each rename is three fields: a status, the old name and the new name.
  for (let start = 0; start < fields.length; start += 3) {
    const [, oldName, newName] = fields.slice(start, start + 3);
    if (newName === name) return oldName;
  }
  return undefined;
}

/** The names that git has known a file of this folder by, through staged and committed renames. */
export function namesInHistory(folder: string, name: string): string[] {
  const committedName = nameBeforeStagedRename(folder, name) ?? name;
  const onlyPaths = ['-z', '--name-only', '--format=', '--no-show-signature'];
  const paths = gitFields(folder, 'log', '--follow', ...onlyPaths, '--', committedName);
  return [...new Set(paths.map((path) => basename(path)))];
}

/** Converts between a file as git stores it and as it is checked out. */
interface Filter {
  smudge(stored: Uint8Array): Buffer;
  clean(text: string): Buffer;
}

/** The filter that `.gitattributes` gives a path, if any. */
export function filterOf(folder: string, path: string): Filter | undefined {
  // Git prints three fields: the path, the attribute and its value.
  const name = git(folder, 'check-attr', '-z', 'filter', '--', path)?.toString().split('\0')[2];
  if (name === undefined || name === 'unspecified' || name === 'unset') return undefined;

  // Git runs a filter only when it stores or reads an object, so the content is stored and then read back.
  function storeAndRead(content: Uint8Array | string, storeOption: string, readOptions: string[]): Buffer {
    const id = runGit(folder, ['hash-object', '-w', '--stdin', storeOption], content)?.toString().trim();
    const converted = id && git(folder, 'cat-file', ...readOptions, id);
    if (converted) return converted;
    throw new UserError('failed', `git's filter "${name}" failed on ${path}. Check that its program is installed.`);
  }
  return {
    // Git smudges as it reads an object, and cleans as it stores one. The other step leaves the content as it is.
    smudge: (stored) => storeAndRead(stored, '--no-filters', ['--filters', `--path=${path}`]),
    clean: (text) => storeAndRead(text, `--path=${path}`, ['blob']),
  };
}

/** Where git keeps the state of the rebase that is under way, if one is. */
function rebaseFolder(folder: string): string | undefined {
  const paths = gitText(folder, 'rev-parse', '--git-path', 'rebase-merge', '--git-path', 'rebase-apply');
  return paths
    ?.split('\n')
    .map((path) => resolve(folder, path))
    .find(existsSync);
}

/** The two commits of the merge, rebase, cherry-pick or revert that is in progress. Empty if there is none. */
export function commitsBeingMerged(folder: string): string[] {
  const exists = (name: string): boolean => git(folder, 'rev-parse', '--verify', '--quiet', name) !== undefined;
  // Git can leave REBASE_HEAD behind when a rebase ends.
  const rebase = rebaseFolder(folder) ? ['REBASE_HEAD'] : [];
  const theirs = ['MERGE_HEAD', ...rebase, 'CHERRY_PICK_HEAD', 'REVERT_HEAD'].find(exists);
  return theirs ? ['HEAD', theirs] : [];
}

/** A branch that points at a commit, or else the commit's id and subject. */
function nameOfCommit(folder: string, commit: string): string | undefined {
  const branches = ['--count=1', '--format=%(refname:short)', 'refs/heads', 'refs/remotes'];
  return (
    gitText(folder, 'for-each-ref', `--points-at=${commit}`, ...branches) ??
    gitText(folder, 'log', '-1', ...LOG_FORMAT, commit, '--')
  );
}

/** What to call the two sides of the merge that is under way. In a rebase, git's "theirs" is the user's own branch. */
export function namesOfSides(folder: string): { ours?: string; theirs?: string } {
  const rebase = rebaseFolder(folder);
  // `git am` keeps its state in a rebase's folder too, but writes no `onto` file.
  if (rebase && existsSync(resolve(rebase, 'onto'))) {
    const readState = (file: string): string => readFileSync(resolve(rebase, file), 'utf8').trim();
    const newBase = nameOfCommit(folder, readState('onto'));
    const rebasedBranch = readState('head-name').replace('refs/heads/', '');
    return { ours: newBase, theirs: rebasedBranch };
  }
  const [, theirCommit] = commitsBeingMerged(folder);
  const theirName = theirCommit && nameOfCommit(folder, theirCommit);
  const theirs = theirCommit === 'REVERT_HEAD' ? `Revert of ${theirName}` : theirName;
  return { ours: gitFact(folder, 'branch'), theirs };
}

/** The latest merge commit, followed by its parents. */
export const latestMerge = (folder: string): string[] =>
  git(folder, 'rev-list', '--merges', '--parents', '-1', 'HEAD')?.toString().match(/\w+/g) ?? [];
