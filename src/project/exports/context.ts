import { existsSync, readFileSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { CONTEXT_HEADING } from '../../export/context.ts';
import type { ParsedBlock } from '../../import/markdown/parse.ts';
import { UserError } from '../../workflow/errors.ts';
import { shortDigest } from '../digest.ts';
import { withFolderLock } from '../lock.ts';
import { resolveInside } from '../paths.ts';
import { writeInside } from '../write.ts';
import { readIfPresent } from './records.ts';

const CONTEXT_FILE = 'CONTEXT.md';
// In a file that was written with format 1.3.0, the mark has no digest.
const END_MARK = /^<!-- End of the section that runsheet context writes\. (?:.*\b([0-9a-f]{16})|.*) -->$/;

export interface ContextOutcome {
  path: string;
  action: 'created' | 'updated' | 'unchanged';
  /** Where the earlier file was kept, if its section may have held somebody's own words. */
  backup?: string;
}

/** The place of our section in a file, as offsets. */
interface ContextSection {
  start: number;
  /** The end of the section, with its end mark if it has one. */
  end: number;
  mark?: EndMark;
}

interface EndMark {
  start: number;
  /** The digest of the section as Runsheet wrote it. */
  digest?: string;
}

/** Spacing and the width of a table do not count, since formatters change those. */
const digestOfSection = (text: string): string => shortDigest(text.replace(/\s/g, '').replace(/-+/g, '-'));

const endMark = (section: string): string =>
  `<!-- End of the section that runsheet context writes. Put your own notes outside it. ${digestOfSection(section)} -->`;

function offsetsOf({ position }: ParsedBlock): { from: number; to: number } {
  return { from: position?.start.offset ?? 0, to: position?.end.offset ?? 0 };
}

function endMarkIn(block: ParsedBlock): EndMark | undefined {
  if (block.type !== 'html') return undefined;
  const match = END_MARK.exec(block.value.trim());
  return match ? { start: offsetsOf(block).from, digest: match[1] } : undefined;
}

/**
 * Finds our section. It ends with our end mark, even if other headings come before that. With no mark, it ends before
 * the next heading of level 1 or 2. If our heading is repeated, the last one before the mark starts the section. A
 * heading in a code fence does not count.
 */
function findSection(markdown: string): ContextSection | undefined {
  let section: ContextSection | undefined;
  let isUnderOurHeading = false;
  for (const block of fromMarkdown(markdown).children) {
    const { from, to } = offsetsOf(block);
    const mark = endMarkIn(block);
    if (section && mark) return { start: section.start, end: to, mark };
    if (block.type === 'heading' && block.depth <= 2) {
      isUnderOurHeading = markdown.slice(from, to).trim() === `## ${CONTEXT_HEADING}`;
      if (isUnderOurHeading) section = { start: from, end: to };
    }
    // Until an end mark is found, the section reaches to the last block under our heading.
    if (section && isUnderOurHeading) section.end = to;
  }
  return section;
}

function withBlankLineAtEnd(text: string, newline: string): string {
  if (text === '' || text.endsWith(newline + newline)) return text;
  return text.endsWith(newline) ? text + newline : text + newline + newline;
}

/** Writes `text` under the first free name, so that no earlier backup is replaced, and returns its path. */
async function keepBackup(root: string, text: string): Promise<string> {
  for (let number = 1; ; number++) {
    const path = `.runsheet/context-before${number > 1 ? `-${number}` : ''}.md`;
    if (existsSync(resolveInside(root, path))) continue;
    await writeInside(root, path, text);
    return path;
  }
}

/**
 * Puts the section into CONTEXT.md, and leaves every other byte as it is. A hand edit inside the section is a conflict,
 * and `force` is the user's consent to replace it.
 */
export function writeContext(root: string, section: string, force = false): Promise<ContextOutcome> {
  return withFolderLock(root, CONTEXT_FILE, () => replaceSection(root, section, force));
}

/** Returns the file's byte-order mark, or '' if it has none. Throws for UTF-16, which a write would convert. */
function byteOrderMarkOf(root: string): string {
  const encoding = getBOMEncoding(readFileSync(resolveInside(root, CONTEXT_FILE)));
  if (!encoding) return '';
  if (encoding === 'utf-8') return '\ufeff';
  throw new UserError('failed', `${CONTEXT_FILE} is not UTF-8 text, and was left as it is. Save it as UTF-8.`);
}

/** Puts `section` and its end mark in the place of the `old` section, or at the end of a file that has none. */
function withSection(markdown: string, section: string, old: ContextSection | undefined): string {
  const newline = markdown.includes('\r\n') ? '\r\n' : '\n';
  const marked = `${section}\n${endMark(section)}`.replaceAll('\n', newline);
  if (old) return markdown.slice(0, old.start) + marked + markdown.slice(old.end);
  return withBlankLineAtEnd(markdown, newline) + marked + newline;
}

/** Compares the `old` section in a file with the new `section`, and with what its end mark says Runsheet wrote. */
function stateOf(
  markdown: string,
  old: ContextSection,
  section: string,
): 'upToDate' | 'outdated' | 'edited' | 'maybeEdited' {
  if (!old.mark) return 'maybeEdited';
  const digestNow = digestOfSection(markdown.slice(old.start, old.mark.start));
  if (digestNow === digestOfSection(section)) return 'upToDate';
  // The end mark of format 1.3.0 has no digest, so it cannot show whether the section was edited.
  if (!old.mark.digest) return 'maybeEdited';
  return digestNow === old.mark.digest ? 'outdated' : 'edited';
}

async function replaceSection(root: string, section: string, force: boolean): Promise<ContextOutcome> {
  const onDisk = readIfPresent(root, CONTEXT_FILE);
  const isNewFile = onDisk === undefined;
  const byteOrderMark = isNewFile ? '' : byteOrderMarkOf(root);
  const before = onDisk ?? '';
  const old = findSection(before);

  const state = old ? stateOf(before, old, section) : 'missing';
  if (state === 'upToDate') return { path: CONTEXT_FILE, action: 'unchanged' };
  if (state === 'edited' && !force) {
    throw new UserError(
      'conflict',
      `The section "${CONTEXT_HEADING}" of ${CONTEXT_FILE} was edited by hand, and was left as it is. Move your words out of it, or run runsheet context --force, which keeps a copy.`,
    );
  }

  const after = withSection(before, section, old);
  // If the file ends in an open code fence or comment, the appended section would become a part of that.
  const canBeFoundAgain = findSection(after)?.mark?.digest !== undefined;
  if (!canBeFoundAgain) {
    throw new UserError('failed', `${CONTEXT_FILE} ends inside a code fence or a comment. Close it, and try again.`);
  }
  const needsBackup = state === 'edited' || state === 'maybeEdited';
  const backup = needsBackup ? await keepBackup(root, before) : undefined;
  await writeInside(root, CONTEXT_FILE, byteOrderMark + after);
  return { path: CONTEXT_FILE, action: isNewFile ? 'created' : 'updated', backup };
}
