import { existsSync, readFileSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { CONTEXT_HEADING } from '../../export/context.ts';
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

interface Section {
  start: number;
  /** Where the end mark starts. Without one, this is `end`. */
  markStart: number;
  end: number;
  digest?: string;
}

/** Spacing and the width of a table do not count, since formatters change those. */
const digestOfSection = (text: string): string => shortDigest(text.replace(/\s/g, '').replace(/-+/g, '-'));

const endMark = (section: string): string =>
  `<!-- End of the section that runsheet context writes. Put your own notes outside it. ${digestOfSection(section)} -->`;

type Block = ReturnType<typeof fromMarkdown>['children'][number];

function offsetsOf({ position }: Block): { from: number; to: number } {
  return { from: position?.start.offset ?? 0, to: position?.end.offset ?? 0 };
}

/** Finds our section. It ends at our end mark, or else before the next heading. A heading in a code fence does not count. */
function findSection(markdown: string): Section | undefined {
  let found: Section | undefined;
  let isUnderOurHeading = false;
  for (const node of fromMarkdown(markdown).children) {
    const { from, to } = offsetsOf(node);
    const mark = node.type === 'html' ? END_MARK.exec(node.value.trim()) : null;
    if (found && mark) return { ...found, markStart: from, end: to, digest: mark[1] };
    if (node.type === 'heading' && node.depth <= 2) {
      isUnderOurHeading = markdown.slice(from, to).trim() === `## ${CONTEXT_HEADING}`;
      if (isUnderOurHeading) found = { start: from, markStart: to, end: to };
    }
    // Until an end mark turns up, the section reaches to the last block under our heading.
    if (found && isUnderOurHeading) found = { ...found, markStart: to, end: to };
  }
  return found;
}

function withBlankLineAtEnd(text: string, newline: string): string {
  if (text === '' || text.endsWith(newline + newline)) return text;
  return text.endsWith(newline) ? text + newline : text + newline + newline;
}

/** Never replaces an earlier backup. */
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

async function replaceSection(root: string, section: string, force: boolean): Promise<ContextOutcome> {
  const before = readIfPresent(root, CONTEXT_FILE);
  const byteOrderMark = before === undefined ? '' : byteOrderMarkOf(root);
  const existing = before ?? '';
  const newline = existing.includes('\r\n') ? '\r\n' : '\n';
  const ours = `${section}\n${endMark(section)}`.replaceAll('\n', newline);
  const found = findSection(existing);
  const after = found
    ? existing.slice(0, found.start) + ours + existing.slice(found.end)
    : withBlankLineAtEnd(existing, newline) + ours + newline;

  // The mark holds the digest of what Runsheet wrote, so another digest means that someone has edited the section.
  const digest = found && digestOfSection(existing.slice(found.start, found.markStart));
  const isMarked = found !== undefined && found.markStart < found.end;
  if (isMarked && digest === digestOfSection(section)) return { path: CONTEXT_FILE, action: 'unchanged' };
  const mayHoldEdits = found !== undefined && found.digest !== digest;
  // A section whose mark has no digest cannot show edits, so it is replaced, and a copy is kept.
  if (mayHoldEdits && found.digest && !force) {
    throw new UserError(
      'conflict',
      `The section "${CONTEXT_HEADING}" of ${CONTEXT_FILE} was edited by hand, and was left as it is. Move your words out of it, or run runsheet context --force, which keeps a copy.`,
    );
  }
  // If the file ends in an open code fence or comment, the appended section would become a part of that.
  const canBeFoundAgain = Boolean(findSection(after)?.digest);
  if (!canBeFoundAgain) {
    throw new UserError('failed', `${CONTEXT_FILE} ends inside a code fence or a comment. Close it, and try again.`);
  }
  const backup = mayHoldEdits ? await keepBackup(root, existing) : undefined;
  await writeInside(root, CONTEXT_FILE, byteOrderMark + after);
  return { path: CONTEXT_FILE, action: before === undefined ? 'created' : 'updated', backup };
}
