import { countFrontmatterLines } from '../../workflow/frontmatter.ts';
import { codeSpan, delimiterFor, escapeComment, escapeInline, escapeLine, oneLine, visibleJson } from './escape.ts';
import { escapeForClaudeCode, escapeJsonForClaudeCode } from './preprocessing.ts';
import { type Block, type Escaping, escapingOf, type Inline, type StepRef, type TextOrigin } from './tree.ts';

/** A text field of a step, or without `nodeId` of the workflow. */
export interface FieldRef extends Partial<StepRef> {
  field: string[];
}

/** Says which lines of an exported file came from a field, and how its text was printed there. */
export interface TextSpan extends FieldRef {
  /** Counted from 0. */
  line: number;
  lines: number;
  /** The lines of a `fence` include its two marks. `inline` and `yaml` are a part of one line. */
  form: 'piece' | 'verbatim' | 'fence' | 'quote' | 'inline' | 'yaml';
  /** What was escaped in the text. Absent in a file that Claude Code does not preprocess. */
  escaping?: Escaping;
  /** How many characters of the line come before and after the text. */
  margins?: [number, number];
}

export interface Printed {
  text: string;
  /** The line of each step's heading, counted from 0. */
  steps: (StepRef & { line: number })[];
  /** In the order of their lines. They never overlap. */
  texts?: TextSpan[];
}

/** Whole lines of an opened skill's file. `added` is what Runsheet wrote for a gate, a branch or another new step. */
export interface Piece {
  of: 'frontmatter' | 'instructions' | 'step' | 'added';
  nodeId?: string;
  /** Offsets in the file's text. */
  start: number;
  end: number;
  /** In an `added` piece, the texts that came from a step's fields. Their lines count from the start of the piece. */
  texts?: TextSpan[];
}

export interface ExportFile extends Printed {
  /** Relative to the project, with forward slashes. */
  path: string;
  /** Set on an opened skill in its author's layout. They cover all of its text but a byte-order mark. */
  pieces?: Piece[];
  /** Set on an opened skill that is not UTF-8. It is written from these. */
  bytes?: Uint8Array;
  /** Set on an attached file. It is written from `bytes`; its `text` is empty if it is `binary`. */
  copy?: { name: string; source: string; bytes?: Uint8Array; executable: boolean; binary: boolean };
}

const LIST_PREFIX = '- ';
const headingPrefix = (depth: number): string => `${'#'.repeat(depth)} `;

export const jsonFile = (path: string, value: unknown): ExportFile => ({
  path,
  text: `${visibleJson(value, 2)}\n`,
  steps: [],
});

interface PrintOptions {
  preprocessed?: boolean;
  frontmatter?: string;
  /** The step that the blocks before any heading belong to. */
  firstStep?: StepRef;
}

/**
 * Prints blocks as markdown, and notes the lines of each step's heading and of each field's text. `preprocessed` means
 * that Claude Code will run `!` commands and fill in `$ARGUMENTS` in this file, so such text must be escaped.
 */
export function printMarkdown(
  blocks: Block[],
  { preprocessed = false, frontmatter, firstStep }: PrintOptions = {},
): Printed {
  const steps: Printed['steps'] = [];
  const texts: TextSpan[] = [];
  const parts = frontmatter ? [frontmatter] : [];
  let line = frontmatter ? linesTakenBy(frontmatter) : 0;
  let step = firstStep;
  for (const block of blocks) {
    if (block.type === 'heading') {
      step = block.step;
      if (step) steps.push({ ...step, line });
    }
    const markdown = printBlock(block, preprocessed);
    // A command block is our own text, and is not escaped because Claude Code must fill in its variables.
    const needsEscaping = preprocessed && block.type !== 'command';
    const printed = needsEscaping ? escapeForClaudeCode(markdown, escapingOf(block)) : markdown;
    for (const span of fieldSpansOf(block, printed, preprocessed, step)) {
      span.line += line;
      texts.push(span);
    }
    parts.push(printed);
    line += linesTakenBy(printed);
  }
  return { text: `${parts.join('\n\n')}\n`, steps, texts };
}

/** Counts the blank line that follows each part of a file too. */
export const linesTakenBy = (part: string): number => countLines(part) + 1;

/** Says which lines of a printed block came from which field. `step` is the step whose heading is above the block. */
function fieldSpansOf(block: Block, printed: string, preprocessed: boolean, step?: StepRef): TextSpan[] {
  const spans: TextSpan[] = [];
  for (const { from, ...placeInBlock } of spansOf(block, printed, preprocessed)) {
    const isFieldOfStep = from.owner === 'step';
    // A hook's call is printed by the same code as a step's, but has no step's heading above it. It gets no spans.
    if (isFieldOfStep && !step) continue;
    const span: TextSpan = { field: from.field, ...placeInBlock, ...(isFieldOfStep ? step : undefined) };
    // Text is escaped only in a file that Claude Code preprocesses. `pull` has to undo the escapes.
    if (preprocessed) span.escaping = escapingOf(block);
    spans.push(span);
  }
  return spans;
}

/** A span whose line is counted from the start of its block. */
type SpanInBlock = Pick<TextSpan, 'line' | 'lines' | 'form' | 'margins'> & { from: TextOrigin };

/** The spans of a block's texts that came from fields. `printed` is the block as it stands in the file. */
function spansOf(block: Block, printed: string, preprocessed: boolean): SpanInBlock[] {
  switch (block.type) {
    case 'fence':
    case 'quote':
      return block.from ? [{ from: block.from, form: block.type, line: 0, lines: countLines(printed) }] : [];
    case 'heading':
      return inlineSpans(block.content, { line: 0, prefix: headingPrefix(block.depth) }, preprocessed);
    case 'paragraph':
      return inlineSpans(block.content, { line: 0, prefix: '' }, preprocessed);
    case 'list':
      return block.items.flatMap((item, line) => inlineSpans(item, { line, prefix: LIST_PREFIX }, preprocessed));
    default:
      return [];
  }
}

const originOf = (inline: Inline): TextOrigin | undefined =>
  typeof inline === 'object' && 'text' in inline ? inline.from : undefined;

/**
 * Returns a span for the first text in a line that came from a field, or none if no text did. Spans must not share a
 * line, so there is at most one. Its margins are the numbers of characters before and after the text. `prefix` is
 * printed before `content`, as `- ` is in a list.
 */
function inlineSpans(
  content: Inline[],
  { line, prefix }: { line: number; prefix: string },
  preprocessed: boolean,
): SpanInBlock[] {
  const origins = content.map(originOf);
  const from = origins.find((origin) => origin !== undefined);
  if (!from) return [];

  const index = origins.indexOf(from);
  const parts = printInlines(content, preprocessed);
  const printedLength = (markdown: string): number => (preprocessed ? escapeForClaudeCode(markdown) : markdown).length;
  const textBefore = parts.slice(0, index).join('');
  const textAfter = parts.slice(index + 1).join('');
  const margins: [number, number] = [prefix.length + printedLength(textBefore), printedLength(textAfter)];
  return [{ from, form: 'inline', line, lines: 1, margins }];
}

/** Marks the description in a file's frontmatter as the text of a field. */
export function withDescriptionMarked<File extends Printed>(file: File, ref: FieldRef): File {
  const key = 'description: ';
  const frontmatterLines = file.text.split('\n', countFrontmatterLines(file.text));
  const line = frontmatterLines.findIndex((one) => one.startsWith(key));
  if (line < 0) return file;
  const span: TextSpan = { ...ref, form: 'yaml', line, lines: 1, margins: [key.length, 0] };
  return { ...file, texts: [span, ...(file.texts ?? [])] };
}

export function countLines(text: string): number {
  let lines = 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

function printBlock(block: Block, preprocessed: boolean): string {
  switch (block.type) {
    case 'heading':
      return printHeading(block.depth, printLine(block.content, preprocessed));
    case 'paragraph':
      return printLine(block.content, preprocessed);
    case 'list':
      return block.items.map((item) => LIST_PREFIX + printLine(item, preprocessed)).join('\n');
    case 'table':
      return printTable(block, preprocessed);
    case 'quote':
      return printQuote(block.text);
    case 'fence':
      return printFence(block.language, tidyLines(block.text));
    case 'command':
      return printFence('sh', block.text);
    case 'json':
      return printFence('json', printJson(block.value, preprocessed, 2));
    case 'comments':
      return block.lines.map((line) => printComment(line, preprocessed)).join('\n');
  }
}

function printHeading(depth: number, title: string): string {
  // Markdown drops `#` marks that end a heading, unless they are escaped.
  return headingPrefix(depth) + title.replace(/ (#+)$/, ' \\$1');
}

function printTable({ header, rows }: Extract<Block, { type: 'table' }>, preprocessed: boolean): string {
  const printCell = (content: Inline[]): string => printLine(content, preprocessed).replaceAll('|', '\\|');
  const divider = header.map(() => '---');
  const body = rows.map((row) => row.map(printCell));
  return [header, divider, ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function printQuote(text: string): string {
  const lines = text.trim().split(/\r\n?|\n/);
  return lines.map((line) => `> ${escapeLine(line)}`.trimEnd()).join('\n');
}

/** Changes line breaks to `\n`, and removes empty lines at the start and white space at the end. */
const tidyLines = (text: string): string => text.replace(/\r\n?/g, '\n').replace(/^\n+/, '').trimEnd();

function printFence(language: string, content: string): string {
  const fence = delimiterFor(content, 3);
  return `${fence}${language}\n${content}\n${fence}`;
}

function printJson(value: unknown, preprocessed: boolean, indent?: number): string {
  const json = visibleJson(value, indent);
  return preprocessed ? escapeJsonForClaudeCode(json) : json;
}

const printLine = (content: Inline[], preprocessed: boolean): string => printInlines(content, preprocessed).join('');

/** The markdown of each inline. A bare string is our own markdown, so only that is not escaped. */
function printInlines(content: Inline[], preprocessed: boolean): string[] {
  return content.map((inline, index) => {
    if (typeof inline === 'string') return inline;
    const beginsLine = index === 0;
    if ('text' in inline) return beginsLine ? escapeLine(inline.text) : escapeInline(inline.text);
    return codeSpan('code' in inline ? inline.code : printJson(inline.json, preprocessed));
  });
}

function printComment(content: Inline[], preprocessed: boolean): string {
  const parts = content.map((inline) => {
    if (typeof inline === 'string') return inline;
    if ('json' in inline) return printJson(inline.json, preprocessed);
    return oneLine('text' in inline ? inline.text : inline.code);
  });
  return `<!-- ${escapeComment(parts.join(''))} -->`;
}
