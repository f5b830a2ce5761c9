// Reads a file that is to become a workflow, with the files that belong to it if it is a skill or a command.
import { readdirSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { commandName } from '../export/file-names.ts';
import { AGENTS_FOLDER } from '../export/targets.ts';
import { textOf } from '../import/decode.ts';
import { namingFile, type ReadResult, readWorkflow } from '../import/index.ts';
import { isMarkdown } from '../import/is-markdown.ts';
import { UserError } from '../workflow/errors.ts';
import { staysInside } from '../workflow/values.ts';
import { readAttachment } from './attachments.ts';
import { userFolder } from './claude-code/settings.ts';
import { projectPath, realFolder, resolveInside, statsOf } from './paths.ts';
import { readBytes } from './read.ts';
import { writeInside } from './write.ts';

/** Holds copies of attachments that came from outside the project. */
const COPIES_FOLDER = '.runsheet/attachments';
const MAX_SIDE_FILES = 1000;

interface FileContent {
  bytes: Uint8Array;
  executable: boolean;
}

export interface Source {
  bytes: Uint8Array;
  fileName?: string;
  /** Its folder, if it is on this disk. */
  location?: string;
  sideFiles(): string[];
  /** By its path from the entry file's folder. */
  fileAt(path: string): FileContent | undefined;
}

export interface Copy extends FileContent {
  path: string;
}

function readIfThere(folder: string, path: string): FileContent | undefined {
  try {
    return statsOf(join(folder, path))?.isFile() ? readAttachment(folder, path) : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** People link shared agents into place, so a link is followed here. One among a skill's side files is not. */
function readThroughLinks(path: string): FileContent | undefined {
  const real = realFolder(path);
  return readIfThere(dirname(real), basename(real));
}

function filesUnder(folder: string): string[] {
  const [files, folders] = [[] as string[], ['']];
  for (const inner of folders) {
    if (files.length + folders.length > MAX_SIDE_FILES) break;
    for (const entry of entriesOf(join(folder, inner))) {
      if (/^\.|^(?:node_modules|__pycache__)$/.test(entry.name)) continue;
      if (entry.isDirectory()) folders.push(`${inner}${entry.name}/`);
      else files.push(inner + entry.name);
    }
  }
  return files.sort();
}

function entriesOf(folder: string): { name: string; isDirectory(): boolean }[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export function sourceOnDisk(path: string): Source {
  const [location, name] = [dirname(resolve(path)), basename(path)];
  return {
    bytes: readBytes(path),
    // A skill is named after its folder.
    fileName: path === name && /^skill\.md$/i.test(name) ? resolve(path) : path,
    location,
    sideFiles: () => (/^skill\.md$/i.test(name) ? filesUnder(location).filter((one) => one !== name) : []),
    fileAt: (one) => (staysInside(one) ? readIfThere(location, one) : readThroughLinks(join(location, one))),
  };
}

/** An agent that does not lie beside the file may be where Claude Code looks. */
function installedAgent(root: string, path: string): FileContent | undefined {
  const name = /^\.\.\/\.\.\/\.\.\/agents\/([^/\\]+)$/.exec(path)?.[1];
  if (!name) return undefined;
  return readThroughLinks(join(root, AGENTS_FOLDER, name)) ?? readThroughLinks(join(userFolder(), 'agents', name));
}

/** Attachments must lie in the project, so those from elsewhere come back as `copies`, which are still to be written. */
export async function readToConvert(root: string, source: Source): Promise<ReadResult & { copies: Copy[] }> {
  const { bytes, fileName, location } = source;
  const text = namingFile(fileName, () => textOf(bytes));
  if (!isMarkdown(text, fileName)) return { ...readWorkflow(text, { fileName }), copies: [] };
  const { readSkill } = await import('../import/markdown/index.ts');
  const sideFiles = source.sideFiles();
  const readFile = (path: string): Uint8Array | undefined => (source.fileAt(path) ?? installedAgent(root, path))?.bytes;
  const readIn = (folder: string): ReadResult => readSkill(text, { fileName, readFile, sideFiles, folder });

  const inProject = location && projectPath(realFolder(root), realFolder(location));
  if (inProject !== undefined && staysInside(inProject)) return { ...readIn(inProject), copies: [] };
  const first = readIn('');
  const files = (first.workflow.attachments ?? []).flatMap(({ path }) => {
    const file = staysInside(path) && source.fileAt(path);
    return file ? [{ ...file, path }] : [];
  });
  if (files.length === 0) return { ...first, copies: [] };
  const folder = freeFolder(root, commandName(first.workflow.name), files);
  return { ...readIn(folder), copies: files.map((file) => ({ ...file, path: `${folder}/${file.path}` })) };
}

/** One that is new, or that already holds these very files. */
function freeFolder(root: string, name: string, files: Copy[]): string {
  for (let number = 1; ; number++) {
    const folder = `${COPIES_FOLDER}/${name}${number > 1 ? `-${number}` : ''}`;
    const isThere = ({ path, bytes }: Copy): boolean => {
      const found = readIfThere(root, `${folder}/${path}`);
      return found !== undefined && Buffer.compare(found.bytes, bytes) === 0;
    };
    if (!statsOf(join(root, folder)) || files.every(isThere)) return folder;
  }
}

export async function copyAttachments(root: string, copies: Copy[]): Promise<void> {
  for (const { path, bytes, executable } of copies) {
    await writeInside(root, path, bytes);
    if (executable) await chmod(resolveInside(root, path), 0o755);
  }
}
