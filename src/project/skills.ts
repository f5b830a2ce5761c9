import { chmod } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { commandName } from '../export/file-names.ts';
import { AGENTS_FOLDER } from '../export/targets.ts';
import { textOf } from '../import/decode.ts';
import { namingFile, type ReadResult, readWorkflow } from '../import/index.ts';
import { isMarkdown } from '../import/is-markdown.ts';
import { COPIES_FOLDER, destinationOf } from '../workflow/attachments.ts';
import type { Attachment } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { staysInside } from '../workflow/values.ts';
import { readAttachment } from './attachments.ts';
import { userFolder } from './claude-code/settings.ts';
import { ignoredByRules, ignoredIn } from './git-ignore.ts';
import { entriesOf, nameWithSlash, projectPath, realFolder, resolveInside, statsOf } from './paths.ts';
import { readBytes } from './read.ts';
import { writeInside } from './write.ts';

const MAX_SIDE_FILES = 1000;

interface FileContent {
  bytes: Uint8Array;
  executable: boolean;
}

export interface SkillSource {
  bytes: Uint8Array;
  fileName?: string;
  /** Its folder, if it is on this disk. */
  location?: string;
  sideFiles(): string[];
  /** By its path from the entry file's folder. */
  fileAt(path: string): FileContent | undefined;
}

interface FileCopy extends FileContent {
  path: string;
}

/** Returns undefined for a file that is missing, unreadable, too large, or outside `folder`. */
function tryRead(folder: string, path: string): FileContent | undefined {
  try {
    return statsOf(join(folder, path))?.isFile() ? readAttachment(folder, path) : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Like `tryRead`, but a link may lead anywhere. It is for agents, because people link shared ones into place. */
function readThroughLinks(path: string): FileContent | undefined {
  const real = realFolder(path);
  return tryRead(dirname(real), basename(real));
}

/** Lists a folder's files, level by level. A subfolder that git ignores is not searched, and is listed as `name/`. */
function filesUnder(folder: string): string[] {
  const files: string[] = [];
  let level = [''];
  while (level.length > 0) {
    const entries = level.flatMap((inner) =>
      entriesOf(join(folder, inner))
        .filter(({ name }) => name !== '.git')
        .map((entry) => inner + nameWithSlash(entry)),
    );
    const folders = entries.filter((path) => path.endsWith('/'));
    const ignored = ignoredIn(folder, folders);
    level = folders.filter((path) => !ignored.has(path));
    for (const path of entries) if (!path.endsWith('/') || ignored.has(path)) files.push(path);
    if (files.length + level.length > MAX_SIDE_FILES) {
      throw new UserError(
        'invalid',
        `${folder} holds more than ${MAX_SIDE_FILES} files, which is the limit for a skill. Move some away, or list them in a .gitignore.`,
      );
    }
  }
  return files.sort();
}

/** Reads a file by its path from `folder`. The path may begin with steps upward, as `../../agents/a.md` does. */
function readNear(folder: string, path: string): FileContent | undefined {
  const [, stepsUpward = '', rest = ''] = /^((?:\.\.\/)*)(.*)$/s.exec(path) ?? [];
  // People link shared agents into place, so a link to an agent's file may lead anywhere. Other links may not.
  const isAgent = stepsUpward !== '' && /^agents\/[^/]+\.md$/.test(rest);
  if (isAgent) return readThroughLinks(join(folder, path));
  return tryRead(join(folder, stepsUpward), rest);
}

export function sourceOnDisk(path: string): SkillSource {
  const location = dirname(resolve(path));
  const name = basename(path);
  const isSkill = /^skill\.md$/i.test(name);
  return {
    bytes: readBytes(path),
    // A skill is named after its folder, which a bare `SKILL.md` does not show.
    fileName: isSkill && path === name ? resolve(path) : path,
    location,
    sideFiles: () => (isSkill ? filesUnder(location).filter((file) => file !== name) : []),
    fileAt: (relativePath) => readNear(location, relativePath),
  };
}

/**
 * Looks for an agent's file in the project's and the user's agents folders. It answers only for `../../../agents/`,
 * which is the last place that `readAgentFile` tries, so an agent that came with the skill is preferred.
 */
function installedAgent(root: string, path: string): FileContent | undefined {
  const name = /^\.\.\/\.\.\/\.\.\/agents\/([^/\\]+)$/.exec(path)?.[1];
  if (!name) return undefined;
  return readThroughLinks(join(root, AGENTS_FOLDER, name)) ?? readThroughLinks(join(userFolder(), 'agents', name));
}

/**
 * Reads a workflow file, or converts a skill or command to a workflow. Attachments must be in the project, so those
 * from elsewhere are returned as `copies`, which the caller must write.
 */
export async function readToConvert(
  root: string,
  source: SkillSource,
  knownSecrets: readonly string[],
): Promise<ReadResult & { copies: FileCopy[] }> {
  const { bytes, fileName, location } = source;
  const text = namingFile(fileName, () => textOf(bytes));
  if (!isMarkdown(text, fileName)) return { ...readWorkflow(text, { fileName }), copies: [] };
  const { readSkill } = await import('../import/markdown/index.ts');
  // With no folder, each attachment's path starts at the entry file.
  const read = readSkill(bytes, {
    fileName,
    folder: '',
    sideFiles: source.sideFiles(),
    knownSecrets,
    readFile: (path) => (source.fileAt(path) ?? installedAgent(root, path))?.bytes,
    listFiles: (folder) => (location ? filesUnder(join(location, folder)) : []),
    ignoredAmong: (paths) => (location ? ignoredIn(realFolder(location), paths) : ignoredInUpload(root, source, paths)),
  });
  return withAttachmentsInProject(root, source, read);
}

/** The path of an attachment's copy inside the folder for a workflow's copies. */
function pathOfCopy(attachment: Attachment): string {
  const destination = destinationOf(attachment);
  return attachment.inPluginRoot ? `plugin-root/${destination}` : destination;
}

/** Gives each attachment a path in the project: its own if it lies there, or else that of a copy. */
function withAttachmentsInProject(
  root: string,
  source: SkillSource,
  read: ReadResult,
): ReadResult & { copies: FileCopy[] } {
  const { location } = source;
  const { attachments } = read.workflow;
  if (!attachments) return { ...read, copies: [] };

  function pathInProject({ path }: Attachment): string | undefined {
    if (!location) return undefined;
    const inProject = projectPath(realFolder(root), join(realFolder(location), path));
    return inProject && staysInside(inProject) ? inProject : undefined;
  }
  const outside = attachments.filter((attachment) => !pathInProject(attachment));
  const filesToCopy = outside.flatMap((attachment) => {
    const content = source.fileAt(attachment.path);
    return content ? [{ ...content, path: pathOfCopy(attachment) }] : [];
  });
  const copiesFolder = folderForCopies(root, commandName(read.workflow.name), filesToCopy);
  const copies = filesToCopy.map((file) => ({ ...file, path: `${copiesFolder}/${file.path}` }));
  const withNewPaths = attachments.map((attachment) => {
    const path = pathInProject(attachment) ?? `${copiesFolder}/${pathOfCopy(attachment)}`;
    return { ...attachment, path };
  });
  return { ...read, workflow: { ...read.workflow, attachments: withNewPaths }, copies };
}

/** Files from a browser have no place on this disk, so they are checked against the project's rules and their own .gitignore files. */
function ignoredInUpload(root: string, source: SkillSource, paths: string[]): Set<string> {
  // A path such as `../../agents/a.md` is left out. Git refuses a path outside its repository, and the rule files are
  // written to a scratch folder, which they must not leave.
  const inside = paths.filter(staysInside);
  const rules = inside.filter((path) => basename(path) === '.gitignore');
  const ruleFiles = new Map(rules.map((path) => [path, source.fileAt(path)?.bytes ?? new Uint8Array()]));
  // The copies will be in a subfolder, so they are checked in one. That way a rule for the project's root does not apply.
  const inFolder = (path: string): string => `skill/${path}`;
  const byProject = ignoredIn(root, inside.map(inFolder));
  const byOwnRules = ignoredByRules(ruleFiles, inside);
  return new Set(inside.filter((path) => byProject.has(inFolder(path)) || byOwnRules.has(path)));
}

/** Returns a folder for the copies that is new, or that already holds each of these files with the same bytes. */
function folderForCopies(root: string, name: string, files: FileCopy[]): string {
  for (let number = 1; ; number++) {
    const folder = `${COPIES_FOLDER}/${name}${number > 1 ? `-${number}` : ''}`;
    const isThere = ({ path, bytes }: FileCopy): boolean => {
      const found = tryRead(root, `${folder}/${path}`);
      return found !== undefined && Buffer.compare(found.bytes, bytes) === 0;
    };
    if (!statsOf(join(root, folder)) || files.every(isThere)) return folder;
  }
}

export async function copyAttachments(root: string, copies: FileCopy[]): Promise<void> {
  for (const { path, bytes, executable } of copies) {
    await writeInside(root, path, bytes);
    if (executable) await chmod(resolveInside(root, path), 0o755);
  }
}
