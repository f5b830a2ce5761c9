import { destinationOf, sourceOf } from '../workflow/attachments.ts';
import type { Attachment, Workflow } from '../workflow/document.ts';
import { type Finding, finding } from '../workflow/problem.ts';
import { pathBeside } from './file-names.ts';
import type { ExportFile } from './markdown/print.ts';
import { type Block, code, heading, type Inline, paragraph } from './markdown/tree.ts';
import { entryPath, type Target } from './targets.ts';
import { HEADINGS, LAYOUT, say, VALUES } from './wording.ts';

/** An attached file as it was read. */
export interface AttachedFile {
  /** Absent unless the file is UTF-8 text. */
  text?: string;
  /** What a copy is written from, in place of its text. */
  bytes?: Uint8Array;
  executable: boolean;
}

/** By the attachment's name: the file, or why it cannot be read. */
export type AttachedFiles = Record<string, AttachedFile | { cause: string }>;

/** Past this, a file would crowd the steps out of the agent's context. */
const MAX_INLINE_CHARACTERS = 20_000;

export function unreadableFileProblems(attached: AttachedFiles): Finding[] {
  return Object.entries(attached).flatMap(([name, file]) =>
    'cause' in file ? finding('ATTACHMENT_UNREADABLE', { name, cause: file.cause }) : [],
  );
}

/** Whether the export includes a copy of the file. One that belongs in a plugin's root is copied only into a plugin. */
function shipsCopy({ inPluginRoot }: Attachment, target: Target): boolean {
  if (inPluginRoot) return target.plugin !== undefined;
  return Boolean(target.sideFiles || target.keepsLinkedFiles);
}

/** The path of the file's copy, in the plugin's root or beside the entry file. With no copy, it is the original's. */
export function attachmentPath(attachment: Attachment, target: Target, exportName: string): string {
  if (!shipsCopy(attachment, target)) return sourceOf(attachment);
  if (attachment.inPluginRoot) return destinationOf(attachment);
  return pathBeside(entryPath(target, exportName), destinationOf(attachment));
}

export function whereToFind(attachment: Attachment, target: Target): Inline[] {
  return target.sideFiles
    ? say(VALUES.beside, code(destinationOf(attachment)))
    : say(VALUES.inProject, code(sourceOf(attachment)));
}

interface ShippedAttachments {
  files: ExportFile[];
  inline: Block[];
  warnings: Finding[];
}

function copyOf(attachment: Attachment, { text, bytes, executable }: AttachedFile, path: string): ExportFile {
  const copy = { name: attachment.name, source: sourceOf(attachment), bytes, executable, binary: text === undefined };
  return { path, text: text ?? '', steps: [], copy };
}

/** Returns undefined for a program, a binary file or a long text, which the entry file cannot hold. */
function inlineBlocks(source: string, { text, executable }: AttachedFile): Block[] | undefined {
  if (text === undefined || executable || text.length > MAX_INLINE_CHARACTERS) return undefined;
  return [paragraph(...say(LAYOUT.file, code(source))), { type: 'fence', language: '', text }];
}

/** Copies each attached file into the export. Where the target takes no copy, the entry file includes the text. */
export function shipAttachments(
  { attachments = [] }: Workflow,
  attached: AttachedFiles,
  target: Target,
  exportName: string,
): ShippedAttachments {
  const files: ExportFile[] = [];
  const inline: Block[] = [];
  const warnings: Finding[] = [];
  // A file that belongs in a plugin's root is left out of every other target.
  const wanted = attachments.filter((attachment) => !attachment.inPluginRoot || shipsCopy(attachment, target));
  for (const attachment of wanted) {
    const { name } = attachment;
    const file = Object.hasOwn(attached, name) ? attached[name] : undefined;
    if (!file || 'cause' in file) {
      warnings.push(finding('EXPORT_ATTACHMENT_LEFT_OUT.unread', { name }));
      continue;
    }
    if (shipsCopy(attachment, target)) {
      files.push(copyOf(attachment, file, attachmentPath(attachment, target, exportName)));
      continue;
    }
    const source = sourceOf(attachment);
    const blocks = inlineBlocks(source, file);
    if (blocks) inline.push(...blocks);
    else warnings.push(finding('EXPORT_ATTACHMENT_LEFT_OUT', { name, source }));
  }
  if (inline.length > 0) inline.unshift(heading(2, HEADINGS.files));
  return { files, inline, warnings };
}

/**
 * Finds each attached file whose path is taken by an earlier file. Letter case is ignored, as on some file systems. A
 * path is also taken if it would have to be both a file and a folder.
 */
export function pathConflicts(files: ExportFile[]): Finding[] {
  const filesByPath = new Map<string, string>();
  const filesByFolder = new Map<string, string>();
  return files.flatMap(({ path, copy }) => {
    const key = path.toLowerCase();
    const folders = Array.from(key.matchAll(/\//g), ({ index }) => key.slice(0, index));
    const fileAtPathOrAbove = [key, ...folders].map((one) => filesByPath.get(one)).find(Boolean);
    const other = filesByFolder.get(key) ?? fileAtPathOrAbove;
    filesByPath.set(key, path);
    for (const folder of folders) filesByFolder.set(folder, path);
    return copy && other ? finding('ATTACHMENT_PATH_INVALID.taken', { name: copy.name, path: other }) : [];
  });
}
