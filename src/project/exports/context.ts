import { readFileSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { CONTEXT_HEADING } from '../../export/context.ts';
import { UserError } from '../../workflow/errors.ts';
import { resolveInside } from '../paths.ts';
import { writeInside } from '../write.ts';
import { readIfPresent } from './records.ts';

const CONTEXT_FILE = 'CONTEXT.md';
const BACKUP_FILE = '.runsheet/context-before.md';
const END_MARK = '<!-- End of the section that runsheet context writes. Edits inside it are overwritten. -->';

export interface ContextOutcome {
  path: string;
  action: 'created' | 'updated' | 'unchanged';
  /** Where the earlier file was kept, if it had a section of this name that Runsheet did not write. */
  backup?: string;
}

/** From our heading to our end mark, or else to the next heading of its rank. A heading in a fence does not count. */
function findSection(markdown: string): { start: number; end: number; marked: boolean } | undefined {
  let start: number | undefined;
  let end = 0;
  for (const node of fromMarkdown(markdown).children) {
    const [from = 0, to = 0] = [node.position?.start.offset, node.position?.end.offset];
    if (start === undefined) {
      if (node.type === 'heading' && markdown.slice(from, to).trim() === `## ${CONTEXT_HEADING}`) start = from;
    } else if (node.type === 'html' && node.value.trim() === END_MARK) {
      return { start, end: to, marked: true };
    } else if (node.type === 'heading' && node.depth <= 2) {
      break;
    }
    end = to;
  }
  return start === undefined ? undefined : { start, end, marked: false };
}

/** Puts the section into CONTEXT.md, and leaves every other byte as it is. */
export async function writeContext(root: string, section: string): Promise<ContextOutcome> {
  const before = readIfPresent(root, CONTEXT_FILE);
  const encoding = before === undefined ? null : getBOMEncoding(readFileSync(resolveInside(root, CONTEXT_FILE)));
  // Writing it back would change the encoding of the user's text.
  if (encoding && encoding !== 'utf-8') {
    throw new UserError('failed', `${CONTEXT_FILE} is not UTF-8 text, and was left as it is. Save it as UTF-8.`);
  }
  const byteOrderMark = encoding ? '\ufeff' : '';
  const existing = before ?? '';
  const newline = existing.includes('\r\n') ? '\r\n' : '\n';
  const ours = `${section}\n${END_MARK}`.replaceAll('\n', newline);
  const found = findSection(existing);
  const gap = existing === '' || existing.endsWith(newline + newline) ? 0 : existing.endsWith(newline) ? 1 : 2;
  const after = found
    ? existing.slice(0, found.start) + ours + existing.slice(found.end)
    : existing + newline.repeat(gap) + ours + newline;
  if (after === existing) return { path: CONTEXT_FILE, action: 'unchanged' };
  if (!findSection(after)?.marked) {
    throw new UserError('failed', `${CONTEXT_FILE} ends inside a code fence or a comment. Close it, and try again.`);
  }
  const backup = found && !found.marked ? BACKUP_FILE : undefined;
  if (backup) await writeInside(root, backup, existing);
  await writeInside(root, CONTEXT_FILE, byteOrderMark + after);
  return { path: CONTEXT_FILE, action: before === undefined ? 'created' : 'updated', backup };
}
