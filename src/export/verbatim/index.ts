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
  const chunks: Chunk[] = [{ of: 'frontmatter', text: guardedFrontmatter(frontmatter, body) }, ...body];
  const file = fileOf(parts.path, withSeparators(chunks), opened);
  return { files: [file], problems: displacedFrontmatter(opened, chunks) };
}

const joinChunks = (chunks: Chunk[]): string => chunks.map(({ text }) => text).join('');

const isFromAuthorsBody = ({ of }: Chunk): boolean => of === 'instructions' || of === 'step';

/**
 * Frontmatter that Runsheet cannot read is kept as the start of the skill's body. Claude Code may be able to read it,
 * but only at the top of the file. So this reports a problem if the export puts any lines above it.
 */
function displacedFrontmatter(opened: Opened, chunksOfFile: Chunk[]): Finding[] {
  const wasFrontmatterRead = opened.frontmatter.trim() !== '';
  if (wasFrontmatterRead) return [];
  const firstChunk = chunksOfFile.find(({ text }) => text.trim());
  const isBodyStillAtTop = firstChunk !== undefined && isFromAuthorsBody(firstChunk);
  if (isBodyStillAtTop) return [];
  const cause = frontmatterError(joinChunks(chunksOfFile.filter(isFromAuthorsBody)));
  return cause === undefined ? [] : [finding('EXPORT_FRONTMATTER_UNREADABLE', { cause })];
}

/** The keys for tool permissions, and those that a tracked run needs: it adds `hooks`, and removes `context: fork`. */
const PERMISSION_AND_TRACKING_KEYS = ['allowed-tools', 'disallowed-tools', 'context', 'hooks'];

/**
 * The frontmatter keys that Runsheet must set in an opened skill, and those that it sets only if the author has not.
 */
function additionsOf(parts: EntryParts, opened: Opened, needsPermissions: boolean): Additions {
  const { frontmatter = {}, target, workflow } = parts;
  const pick = (...keys: string[]): Frontmatter => Object.fromEntries(keys.map((key) => [key, frontmatter[key]]));
  const isForClaudeCode = target.takesSettings;
  const overrides = isForClaudeCode && needsPermissions ? pick(...PERMISSION_AND_TRACKING_KEYS) : {};

  // The changes below are for other agents. A file that was already written for them keeps its name and description.
  const wasOpenedAsAgentSkill = opened.target === 'agent-skill';
  if (wasOpenedAsAgentSkill) return { overrides, defaults: {} };

  // Other agents skip a skill whose description is too long, so it gets the shortened one.
  const isTooLong = (workflow.description ?? '').length > (target.frontmatter?.maxDescription ?? Infinity);
  if (isTooLong) overrides.description = frontmatter.description;

  // Claude Code needs neither a name nor a description, but other agents skip a skill that lacks one.
  const defaults = isForClaudeCode ? {} : pick('name', 'description');
  return { overrides, defaults };
}

/**
 * Returns the frontmatter to write. If there is none and the body begins like frontmatter, it returns one with no keys.
 * Otherwise Claude Code would read settings from the body, and those could hold hooks that nobody has trusted.
 */
function guardedFrontmatter(frontmatter: string, body: Chunk[]): string {
  if (frontmatter.trim()) return frontmatter;
  const bodyText = joinChunks(withSeparators(body));
  if (!findFrontmatter(bodyText)) return frontmatter;
  // If Runsheet could not read the author's own frontmatter, it left that in the body. Unless it may name hooks, it
  // stays at the top of the file, where Claude Code may still read it.
  if (hasSafeUnreadableFrontmatter(bodyText)) return frontmatter;
  return '---\n---\n\n';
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
