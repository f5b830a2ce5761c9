import { destinationOf, sourceOf } from '../workflow/attachments.ts';
import type { Attachment, Workflow } from '../workflow/document.ts';
import { type Finding, finding } from '../workflow/problem.ts';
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

function shipsCopy({ inPluginRoot }: Attachment, target: Target): boolean {
  if (inPluginRoot) return target.plugin !== undefined;
  return Boolean(target.sideFiles || target.keepsLinkedFiles);
}

/** The path from the project's root to the copy beside a skill, or to the original if the target has no side files. */
export function attachmentPath(attachment: Attachment, target: Target, name: string): string {
  if (!shipsCopy(attachment, target)) return sourceOf(attachment);
  if (attachment.inPluginRoot) return destinationOf(attachment);
  return entryPath(target, name).replace(/[^/]+$/, () => destinationOf(attachment));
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

export function shipAttachments(
  workflow: Workflow,
  attached: AttachedFiles,
  target: Target,
  skill: string,
): ShippedAttachments {
  const shipped: ShippedAttachments = { files: [], inline: [], warnings: [] };
  for (const attachment of workflow.attachments ?? []) {
    if (attachment.inPluginRoot && !shipsCopy(attachment, target)) continue;
    const { name } = attachment;
    const source = sourceOf(attachment);
    const file = Object.hasOwn(attached, name) ? attached[name] : undefined;
    if (!file || 'cause' in file) {
      shipped.warnings.push(finding('EXPORT_ATTACHMENT_LEFT_OUT.unread', { name }));
    } else if (shipsCopy(attachment, target)) {
      const { text, bytes, executable } = file;
      const copy = { name, source, bytes, executable, binary: text === undefined };
      shipped.files.push({ path: attachmentPath(attachment, target, skill), text: text ?? '', steps: [], copy });
    } else if (file.text === undefined || file.executable || file.text.length > MAX_INLINE_CHARACTERS) {
      shipped.warnings.push(finding('EXPORT_ATTACHMENT_LEFT_OUT', { name, source }));
    } else {
      if (shipped.inline.length === 0) shipped.inline.push(heading(2, HEADINGS.files));
      shipped.inline.push(paragraph(...say(LAYOUT.file, code(source))), {
        type: 'fence',
        language: '',
        text: file.text,
      });
    }
  }
  return shipped;
}

/** Some file systems ignore letter case, and a file cannot also be a folder. */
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
