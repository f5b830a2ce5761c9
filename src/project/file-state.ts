// Reduces a working tree to one digest, so that a run can tell whether files have changed since a check passed.
// It lets timers run while it works, because the caller holds a lock that a timer keeps alive.
import { execFile } from 'node:child_process';
import { createHash, type Hash } from 'node:crypto';
import { closeSync, lstatSync, openSync, readdirSync, readFileSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { dataPath } from './data-path.ts';
import { replaceFile } from './replace-file.ts';

/** A path with one character for each byte, because a file's name need not be valid UTF-8. */
type BytePath = string;
const toBytePath = (path: string): BytePath => Buffer.from(path).toString('latin1');
const bytesOf = (path: BytePath): Buffer => Buffer.from(path, 'latin1');

/** Skipped where there is no git to say what is ignored. */
const GENERATED_FOLDERS = new Set(['.git', '.hg', '.svn', '.jj', 'node_modules', '.venv', '__pycache__']);
/** These change during a run, but are not part of the user's work. */
const RUN_FILES = /(?:^|\/)(?:\.runsheet\/runs\/|\.claude\/worktrees\/|\.runsheet-[^/]*\.relay)/;
/** How long after its last change a file's times can be relied on. */
const SETTLE_MS = 2000;
/** Hashes are saved only where making them again would take longer than this. */
const SAVE_AFTER_MS = 200;

const MAX_BLOCKING_MS = 100;

const readBuffer = Buffer.allocUnsafe(64 * 1024);
let pausedAt = 0;

/** Ends a hash, and keeps its first 22 characters of base64, which hold 132 bits. */
const shortBase64Of = (hash: Hash): string => hash.digest('base64').slice(0, 22);

/**
 * Yields to the event loop if it has been blocked for `MAX_BLOCKING_MS`. Synchronous reads with such pauses are
 * several times faster than asynchronous ones.
 */
async function letTimersRun(): Promise<void> {
  if (performance.now() - pausedAt < MAX_BLOCKING_MS) return;
  await setImmediate();
  pausedAt = performance.now();
}

/** What git prints, or undefined if it fails or is missing. */
async function git(folder: string, ...args: string[]): Promise<Buffer | undefined> {
  // A Claude hook comes here from outside the sandbox, and must not start a program that the repository names.
  const safeArgs = ['-c', 'core.fsmonitor=false', ...args];
  const options = { cwd: folder, maxBuffer: Number.POSITIVE_INFINITY, encoding: 'buffer' } as const;
  try {
    return (await promisify(execFile)('git', safeArgs, options)).stdout;
  } catch {
    return undefined;
  }
}

/** The top of the working tree. Undefined outside a repository, and in a folder that an outer repository ignores. */
async function repositoryOf(folder: string): Promise<string | undefined> {
  const answer = await git(folder, 'rev-parse', '--show-toplevel', '--show-prefix');
  const [top, pathBelowTop] = answer?.toString().split('\n') ?? [];
  if (top === undefined) return undefined;
  const isTopFolder = !pathBelowTop;
  if (isTopFolder) return top;
  // This command succeeds only if git ignores the folder.
  const isIgnored = (await git(folder, 'check-ignore', '--quiet', '.')) !== undefined;
  return isIgnored ? undefined : top;
}

/** The tracked files, and the untracked ones that are not ignored. Undefined if git fails. */
async function filesKnownToGit(top: string): Promise<BytePath[] | undefined> {
  const listing = await git(top, 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  const names = listing?.toString('latin1').split('\0').filter(Boolean);
  // Git puts a slash after a nested repository only while it is untracked.
  return names?.map((name) => name.replace(/\/$/, ''));
}

async function filesOnDisk(top: BytePath): Promise<BytePath[]> {
  const files: BytePath[] = [];
  // The loop also visits the folders that it adds.
  const folders = [''];
  for (const folder of folders) {
    await letTimersRun();
    try {
      for (const entry of readdirSync(bytesOf(`${top}/${folder}`), { withFileTypes: true, encoding: 'latin1' })) {
        if (!entry.isDirectory()) files.push(folder + entry.name);
        else if (!GENERATED_FOLDERS.has(entry.name)) folders.push(`${folder}${entry.name}/`);
      }
    } catch {
      // A folder that cannot be read is skipped. A check cannot read it either, so it cannot affect the result.
    }
  }
  return files;
}

function lstatOf(path: BytePath): Stats | undefined {
  try {
    return lstatSync(bytesOf(path), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Undefined if the file cannot be read. */
async function contentHash(path: BytePath): Promise<string | undefined> {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(bytesOf(path), 'r');
    const hash = createHash('sha256');
    for (let size = readSync(descriptor, readBuffer); size > 0; size = readSync(descriptor, readBuffer)) {
      hash.update(readBuffer.subarray(0, size));
      await letTimersRun();
    }
    return shortBase64Of(hash);
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The hashes of file contents. As in git, a file is read again only if its identity, size or times have changed. */
class ContentHashes {
  private readonly cachedByStamp = new Map<string, string>();
  private readonly linesToSave: string[] = [];
  private readonly settledBefore = Date.now() - SETTLE_MS;
  private readingMs = 0;

  /** Loads the cache, in which each line has a file's stamp, a space and the hash of its content. */
  constructor(private readonly cacheFile: string) {
    try {
      for (const line of readFileSync(cacheFile, 'latin1').split('\n')) {
        const space = line.indexOf(' ');
        this.cachedByStamp.set(line.slice(0, space), line.slice(space + 1));
      }
    } catch {
      // Without the cache, every file is read.
    }
  }

  /** The hash of a file's content. For a file that cannot be read, its identity, size and times are used instead. */
  async of(path: BytePath, { dev, ino, size, mtimeMs, ctimeMs }: Stats): Promise<string> {
    const stamp = `${dev}:${ino}:${size}:${mtimeMs}:${ctimeMs}`;
    let hash = this.cachedByStamp.get(stamp);
    if (!hash) {
      const began = performance.now();
      hash = await contentHash(path);
      this.readingMs += performance.now() - began;
    }
    // Some file systems have no inode numbers, so there a stamp does not tell two files apart.
    const hasInode = ino > 0;
    // File times are coarse, so a file that has only just changed could change again and keep its stamp.
    const hasSettled = ctimeMs < this.settledBefore;
    if (hash && hasInode && hasSettled) this.linesToSave.push(`${stamp} ${hash}`);
    return hash ?? stamp;
  }

  save(): void {
    if (this.readingMs < SAVE_AFTER_MS) return;
    try {
      replaceFile(this.cacheFile, this.linesToSave.join('\n'), 0o600);
    } catch {
      // A sandbox or a full disk only makes the next digest slower.
    }
  }
}

/** One hash of the names and contents of the files below `folder`. In a repository, git says which files count. */
async function digestOfTree(
  folder: string,
  hashes: ContentHashes,
  { isRepository }: { isRepository: boolean },
): Promise<string> {
  const top = toBytePath(folder);
  const dataFolder = `${toBytePath(dataPath())}/`;
  const knownToGit = isRepository ? await filesKnownToGit(folder) : undefined;
  const names = knownToGit ?? (await filesOnDisk(top));
  const treeHash = createHash('sha256');
  // The order must not depend on whether git tracks a file, because committing is no change.
  names.sort();
  // Git lists a file that has a merge conflict more than once.
  for (const name of new Set(names)) {
    const path = `${top}/${name}`;
    // A run itself changes these files, which must not count as a change to the user's work.
    if (RUN_FILES.test(name) || path.startsWith(dataFolder)) continue;
    await letTimersRun();
    const fingerprint = await fingerprintOf(path, hashes);
    if (fingerprint !== undefined) treeHash.update(`${name}\0${fingerprint}\0`, 'latin1');
  }
  return shortBase64Of(treeHash);
}

/** A text that changes whenever a file, link or nested repository does. Undefined if `path` is none of these. */
async function fingerprintOf(path: BytePath, hashes: ContentHashes): Promise<string | undefined> {
  const stats = lstatOf(path);
  if (stats?.isFile()) {
    const isExecutable = (stats.mode & 0o100) !== 0;
    return `${isExecutable ? 'program' : 'file'} ${await hashes.of(path, stats)}`;
  }
  if (stats?.isSymbolicLink()) return `link ${readlinkSync(bytesOf(path), 'latin1')}`;
  // Git lists a submodule or a nested repository as one entry.
  const isRepository = stats?.isDirectory() && lstatOf(`${path}/.git`);
  if (!isRepository) return undefined;
  const folder = bytesOf(path).toString();
  return `repository ${await digestOfTree(folder, hashes, { isRepository: true })}`;
}

/** A digest of the names and contents in the working tree around `folder`, without what git ignores. */
export async function workingTreeDigest(folder: string, cacheFile: string): Promise<string> {
  const hashes = new ContentHashes(cacheFile);
  const repository = await repositoryOf(folder);
  const digest = await digestOfTree(repository ?? folder, hashes, { isRepository: repository !== undefined });
  hashes.save();
  return digest;
}
