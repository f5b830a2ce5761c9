// The entry file of an opened skill, in its author's layout.
import { utf16fromString } from '@exodus/bytes/utf16.js';
import { frontmatterError, hasSafeUnreadableFrontmatter } from '../../import/markdown/frontmatter.ts';
import { findFrontmatter } from '../../workflow/frontmatter.ts';
import type { Opened } from '../../workflow/opened.ts';
import { type Finding, finding } from '../../workflow/problem.ts';
import type { Frontmatter } from '../markdown/frontmatter.ts';
import type { ExportFile, Piece } from '../markdown/print.ts';
import type { EntryFiles, EntryParts } from '../own-layout.ts';
import { bodyOf, type Chunk } from './body.ts';
import { type Additions, verbatimFrontmatter } from './frontmatter.ts';

export function verbatimEntry(parts: EntryParts, opened: Opened, needsPermissions: boolean): EntryFiles {
  const body = bodyOf(parts);
  const additions = additionsOf(parts, opened, needsPermissions);
  const frontmatter = parts.frontmatter ? verbatimFrontmatter(parts.workflow, opened, additions) : '';
  const header: Chunk = { of: 'frontmatter', text: guardedFrontmatter(frontmatter, body) };
  const file = fileOf(parts.path, withSeparators([header, ...body]), opened);
  return { files: [file], problems: displacedFrontmatter(opened, header, body) };
}

const joinChunks = (chunks: Chunk[]): string => chunks.map(({ text }) => text).join('');

/**
 * Reports a problem if the skill begins with frontmatter that we cannot read, and the export puts lines above it.
 * Claude Code may be able to read it, but only at the top of the file, so its settings would silently stop working.
 */
function displacedFrontmatter(opened: Opened, header: Chunk, body: Chunk[]): Finding[] {
  const hasReadableFrontmatter = opened.frontmatter.trim() !== '';
  if (hasReadableFrontmatter) return [];
  // Frontmatter that could not be read was kept as part of the author's text.
  const firstChunk = [header, ...body].find(({ text }) => text.trim());
  const isAuthorsTextFirst = firstChunk?.of === 'instructions' || firstChunk?.of === 'step';
  if (isAuthorsTextFirst) return [];
  const authorsText = joinChunks(body.filter(({ of }) => of !== 'added'));
  const cause = frontmatterError(authorsText);
  return cause === undefined ? [] : [finding('EXPORT_FRONTMATTER_UNREADABLE', { cause })];
}

/**
 * The frontmatter keys that Runsheet must set in an opened skill, and those that it sets only if the author has not.
 */
function additionsOf(parts: EntryParts, opened: Opened, needsPermissions: boolean): Additions {
  const { frontmatter = {}, target, workflow } = parts;
  const pick = (...keys: string[]): Frontmatter => Object.fromEntries(keys.map((key) => [key, frontmatter[key]]));

  // `hooks` and `context` go with the pre-approvals, because a tracked export adds hooks and must not be forked.
  const writesPermissions = target.takesSettings && needsPermissions;
  const overrides = writesPermissions ? pick('allowed-tools', 'disallowed-tools', 'context', 'hooks') : {};

  // A file that was opened as an Agent Skill is written back as it was, even if other agents would skip it.
  if (opened.target === 'agent-skill') return { overrides, defaults: {} };

  // Other agents skip a skill whose description is too long, so it gets the shortened one.
  const isTooLong = (workflow.description ?? '').length > (target.frontmatter?.maxDescription ?? Infinity);
  if (isTooLong) overrides.description = frontmatter.description;

  // Claude Code needs neither a name nor a description, but other agents skip a skill that lacks one.
  const defaults = target.takesSettings ? {} : pick('name', 'description');
  return { overrides, defaults };
}

/**
 * Returns the frontmatter to write. If there is none and the body begins like frontmatter, it returns one with no keys.
 * Otherwise Claude Code would read settings from the body, and those could hold hooks that nobody has trusted.
 * The exception is frontmatter that we cannot read and that names no hooks. It stays first, so that its settings work.
 */
function guardedFrontmatter(frontmatter: string, body: Chunk[]): string {
  if (frontmatter.trim()) return frontmatter;
  const bodyText = joinChunks(withSeparators(body));
  const needsGuard = findFrontmatter(bodyText) && !hasSafeUnreadableFrontmatter(bodyText);
  return needsGuard ? '---\n---\n\n' : frontmatter;
}

/** Puts a blank line on each side of the lines that Runsheet adds, and after any chunk with no final line break. */
function withSeparators(chunks: Chunk[]): Chunk[] {
  const result: Chunk[] = [];
  let lastNonBlank: Chunk | undefined;
  for (const chunk of chunks) {
    // An empty chunk adds nothing to the file, and blank lines at the top of the file need no separator after them.
    const separator = lastNonBlank && chunk.text !== '' ? separatorBetween(lastNonBlank, chunk) : '';
    if (separator) result.push({ of: 'added', text: separator });
    result.push(chunk);
    if (chunk.text.trim()) lastNonBlank = chunk;
  }
  return result;
}

/** The line breaks to add. Between two of the author's chunks, the author's own spacing is kept. */
function separatorBetween(previous: Chunk, next: Chunk): string {
  const trailingSpace = previous.text.slice(previous.text.trimEnd().length);
  const lineBreaks = trailingSpace.match(/\r\n?|\n/g)?.length ?? 0;
  const areBothAuthors = previous.of !== 'added' && next.of !== 'added';
  if (areBothAuthors && lineBreaks > 0) return '';
  const missingForBlankLine = Math.max(0, 2 - lineBreaks);
  return '\n'.repeat(missingForBlankLine);
}

/** Joins the chunks, with the line ends and the encoding that the opened file had. */
function fileOf(path: string, chunks: Chunk[], { lineEnd, encoding }: Opened): ExportFile {
  // `encoding` is set only for a file that had a byte-order mark.
  const byteOrderMark = encoding ? '\uFEFF' : '';
  const file: ExportFile & { pieces: Piece[] } = { path, text: byteOrderMark, steps: [], pieces: [] };
  let line = 0;
  for (const { of, nodeId, startsStep, text, texts } of chunks) {
    const start = file.text.length;
    file.text += lineEnd ? text.replace(/\r?\n/g, lineEnd) : text;
    file.pieces.push({ of, nodeId, texts, start, end: file.text.length });
    if (startsStep !== undefined) file.steps.push({ nodeId: startsStep, line });
    line += text.split('\n').length - 1;
  }
  if (encoding === 'utf-16le') file.bytes = utf16fromString(file.text, 'uint8-le');
  if (encoding === 'utf-16be') file.bytes = utf16fromString(file.text, 'uint8-be');
  return file;
}
