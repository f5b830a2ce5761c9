// How a record stores one file of an export.
import { countLines, type ExportFile, type FieldRef, type Piece, type TextSpan } from '../../export/markdown/print.ts';
import type { Escaping } from '../../export/markdown/tree.ts';
import { textIn } from '../../import/decode.ts';
import { isRecord, listOf, recordOf } from '../../workflow/values.ts';
import { shortDigest } from '../digest.ts';

/** Only markdown that Runsheet wrote has its text. Of an attachment or a plan, a record holds a digest. */
export type RecordedFile = { text: string; texts?: TextSpan[] } | { digest: string };

const FORMS = ['piece', 'verbatim', 'fence', 'quote', 'inline', 'yaml'] as const;
/** A record stores a span's `escaping` in the field `live`, which names what was left unescaped. */
const STORED_ESCAPINGS: { escaping: Escaping; storedAs: string }[] = [
  { escaping: 'everything', storedAs: 'nothing' },
  { escaping: 'allButArguments', storedAs: 'arguments' },
  { escaping: 'onlyCommands', storedAs: 'all' },
  { escaping: 'nothing', storedAs: 'commands' },
];

/** Git may check a file out with CRLF, and an editor may add a byte-order mark. Neither is an edit. */
export const comparable = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

/** The text by which the copy of an attached file is compared and shown. A binary file gets a one-line description. */
export function copyAsText(bytes: Uint8Array): string {
  const text = textIn(bytes);
  return text === undefined ? `A binary file of ${bytes.length} bytes (${shortDigest(bytes)})\n` : comparable(text);
}

export const textOfFile = ({ text, copy }: ExportFile): string =>
  copy?.bytes ? copyAsText(copy.bytes) : comparable(text);

/**
 * The ranges of lines that come from the workflow's fields. An opened skill has `pieces` instead: ranges of characters
 * that follow each other without a gap, and each begin at the start of a line. Those are converted to lines.
 */
export function spansOf({ text, texts = [], pieces }: ExportFile): TextSpan[] {
  if (!pieces) return texts;
  const spans: TextSpan[] = [];
  let line = 0;
  for (const piece of pieces) {
    const { of: kind, nodeId, texts: spansInside = [] } = piece;
    const lines = linesOfPiece(piece, text);
    const isAuthorsText = kind !== 'added';
    if (isAuthorsText) spans.push({ nodeId, field: ['piece', kind], form: 'piece', line, lines });
    for (const span of spansInside) spans.push({ ...span, line: line + span.line });
    line += lines;
  }
  return spans;
}

/** A piece has one line for each of its line breaks. The piece that ends the file also has the line after the last. */
function linesOfPiece({ start, end }: Piece, fileText: string): number {
  const lineBreaks = countLines(comparable(fileText.slice(start, end))) - 1;
  // Empty pieces may follow the one with the last character.
  const hasLastCharacter = start < end && end === fileText.length;
  return hasLastCharacter ? lineBreaks + 1 : lineBreaks;
}

/** What a record keeps of a file. */
export function recordedFileOf(file: ExportFile): RecordedFile {
  const text = textOfFile(file);
  if (file.copy || !file.path.endsWith('.md')) return { digest: shortDigest(text) };
  return { text, texts: spansOf(file) };
}

/** Whether `text` is exactly what a record says was written. */
export function isAsWritten(text: string, written: RecordedFile | undefined): boolean {
  if (!written) return false;
  return 'text' in written ? written.text === text : written.digest === shortDigest(text);
}

/**
 * Lists a text's lines, with a marker object before each span and `null` after it: `["# Title", {…}, "Text", null]`.
 * With one entry for each line, and no line numbers, git merges a record just as it merges the exported file.
 */
function linesWithMarkers(text: string, spans: TextSpan[]): unknown[] {
  const lines = text.split('\n');
  const parts: unknown[][] = [];
  let nextLine = 0;
  for (const span of spans) {
    const { nodeId, flowId, field, form, margins: charactersAround } = span;
    const storedEscaping = STORED_ESCAPINGS.find(({ escaping }) => escaping === span.escaping)?.storedAs;
    const spanEnd = span.line + span.lines;
    parts.push(lines.slice(nextLine, span.line));
    parts.push([{ nodeId, flowId, field, form, live: storedEscaping, margins: charactersAround }]);
    parts.push(lines.slice(span.line, spanEnd));
    // A span with other characters around it is a part of one line, so its end needs no mark.
    if (!charactersAround) parts.push([null]);
    nextLine = spanEnd;
  }
  parts.push(lines.slice(nextLine));
  return parts.flat();
}

/** Prints the file's JSON value, indented for its place in the record. */
export function printWritten(written: RecordedFile): string {
  if ('digest' in written) return JSON.stringify(written.digest);
  const entries = linesWithMarkers(written.text, written.texts ?? []);
  const rows = entries.map((entry) => `      ${JSON.stringify(entry)}`);
  return `[\n${rows.join(',\n')}\n    ]`;
}

export function parseFieldRef(value: unknown): FieldRef {
  const { nodeId, flowId, field } = recordOf(value);
  return {
    nodeId: typeof nodeId === 'string' ? nodeId : undefined,
    flowId: typeof flowId === 'string' ? flowId : undefined,
    field: listOf(field).map(String),
  };
}

/** The span that begins at `line`. Its length is set when its end is read. */
function parseMarker(marker: Record<string, unknown>, line: number): TextSpan | undefined {
  const form = FORMS.find((known) => known === marker.form);
  if (!form) return undefined;
  const escaping = STORED_ESCAPINGS.find(({ storedAs }) => storedAs === marker.live)?.escaping;
  const [charactersBefore, charactersAfter] = listOf(marker.margins);
  const isPartOfLine = typeof charactersBefore === 'number' && typeof charactersAfter === 'number';
  const margins: TextSpan['margins'] = isPartOfLine ? [charactersBefore, charactersAfter] : undefined;
  return { ...parseFieldRef(marker), form, escaping, margins, line, lines: 1 };
}

/** Reads what `printWritten` has printed for `path`. Format 1.4.0 stored a repeated text as `{sameAs: path}`. */
export function parseWritten(files: Record<string, unknown>, path: string): RecordedFile {
  const stored = files[path];
  const entries = isRecord(stored) ? files[String(stored.sameAs)] : stored;
  return Array.isArray(entries) ? parseLinesWithMarkers(entries) : { digest: String(stored) };
}

/**
 * Reads entries such as `["# Title", {…}, "Text", null]`: a string is a line, an object opens a span, and `null` ends
 * it. A span whose end a merge has lost is dropped, so its edits are not pulled.
 */
function parseLinesWithMarkers(entries: unknown[]): RecordedFile {
  const lines: string[] = [];
  const texts: TextSpan[] = [];
  let openSpan: TextSpan | undefined;
  for (const entry of entries) {
    if (isRecord(entry)) {
      openSpan = parseMarker(entry, lines.length);
      continue;
    }
    const isLine = typeof entry === 'string';
    if (isLine) lines.push(entry);
    if (!openSpan) continue;
    // A span that is only a part of one line, such as a title in a heading, has no `null` after it.
    const isPartOfOneLine = openSpan.margins !== undefined;
    if (isPartOfOneLine || !isLine) {
      texts.push({ ...openSpan, lines: lines.length - openSpan.line });
      openSpan = undefined;
    }
  }
  return { text: lines.join('\n'), texts: texts.length > 0 ? texts : undefined };
}

/**
 * Format 1.4.0 recorded the edits that a pull left in a file as if it had written them, and listed them in `kept`.
 * This takes them back out of the recorded text, so that they count as the hand edits that they are.
 */
export function withoutKeptEdits(written: RecordedFile, kept: unknown): RecordedFile {
  if (!isRecord(kept) || 'digest' in written) return written;
  let text = written.text;
  for (const added of listOf(kept.added)) text = withoutLastOccurrence(text, String(added));
  // A removed line is stored below the title of its section. Its exact place is not known, so it goes at the end.
  for (const titleAndLine of listOf(kept.removed)) text += `\n${withoutFirstLine(String(titleAndLine))}\n`;
  return { text };
}

const withoutFirstLine = (text: string): string => text.replace(/^.*\n/, '');

/** Removes `line` and its line break, at the last place where it is a whole line of the text. */
function withoutLastOccurrence(text: string, line: string): string {
  const wholeLine = `${line}\n`;
  // With a line break in front, the first line is found like any other, and the index is where the line starts in `text`.
  const start = `\n${text}`.lastIndexOf(`\n${wholeLine}`);
  if (start < 0) return text;
  return text.slice(0, start) + text.slice(start + wholeLine.length);
}
