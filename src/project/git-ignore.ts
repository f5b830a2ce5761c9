// Asks git which files it ignores. Those often hold secrets, so they are never attached automatically.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';

/** Undefined if git cannot answer, as outside a repository. Its exit code is 1 when nothing is ignored. */
function checkIgnore(folder: string, paths: string[], ...options: string[]): Set<string> | undefined {
  const { status, stdout } = spawnSync('git', [...options, 'check-ignore', '--stdin', '-z'], {
    cwd: folder,
    // The prefix keeps a name that begins with a colon from being read as a pattern.
    input: paths.map((path) => `./${path}\0`).join(''),
    encoding: 'utf8',
    maxBuffer: MAX_FILE_BYTES,
    timeout: 30_000,
  });
  if (status !== 0 && status !== 1) return undefined;
  const found = stdout.split('\0').filter(Boolean);
  return new Set(found.map((path) => path.slice('./'.length)));
}

function withScratchFolder<Result>(work: (scratch: string) => Result): Result {
  const scratch = mkdtempSync(join(tmpdir(), 'runsheet-'));
  try {
    return work(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Outside a repository, an empty one lets git apply the folder's .gitignore files and the user's global one. */
function checkOutsideRepository(folder: string, paths: string[]): Set<string> | undefined {
  // The work tree must hold every path, also those that begin with `../`.
  const stepsUpward = (path: string): number => path.match(/(?<=^|\/)\.\.\//g)?.length ?? 0;
  const depth = Math.max(...paths.map(stepsUpward));
  const top = join(folder, '../'.repeat(depth));
  return withScratchFolder((scratch) => {
    spawnSync('git', ['init', '--bare', '--quiet', '--template=', scratch]);
    return checkIgnore(folder, paths, `--git-dir=${scratch}`, `--work-tree=${top}`);
  });
}

const isHiddenOrInstalled = (path: string): boolean => /(?:^|\/)(?:\.[^./]|node_modules\/|__pycache__\/)/.test(path);

/** Returns the paths that git ignores. They are relative to `folder`. Without git, it returns hidden and installed files. */
export function ignoredIn(folder: string, paths: string[]): Set<string> {
  if (paths.length === 0) return new Set();
  return (
    checkIgnore(folder, paths) ?? checkOutsideRepository(folder, paths) ?? new Set(paths.filter(isHiddenOrInstalled))
  );
}

/** Like `ignoredIn`, for files that are not on this disk. `ruleFiles` holds their .gitignore files, by path. */
export function ignoredByRules(ruleFiles: ReadonlyMap<string, Uint8Array>, paths: string[]): Set<string> {
  if (ruleFiles.size === 0) return new Set();
  return withScratchFolder((scratch) => {
    for (const [path, bytes] of ruleFiles) {
      mkdirSync(dirname(join(scratch, path)), { recursive: true });
      writeFileSync(join(scratch, path), bytes);
    }
    return ignoredIn(scratch, paths);
  });
}
