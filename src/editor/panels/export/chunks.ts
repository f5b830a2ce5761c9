const LINES_PER_CHUNK = 80;

/** How a line of an exported file looks. Each kind is one character, so that the kinds of a chunk fit in a string. */
export const LINE_KINDS = {
  plain: 'p',
  heading: 'h',
  muted: 'm',
  fenced: 'f',
  quoted: 'q',
  /** A line that says which step comes next, or which steps to wait for. */
  wire: 'w',
} as const;

export type LineKind = (typeof LINE_KINDS)[keyof typeof LINE_KINDS];

/** Some lines of a file. It holds strings and no arrays, so that an unchanged chunk is not drawn again. */
export interface LineChunk {
  /** The index in the file of its first line. */
  start: number;
  text: string;
  /** A character for each line, which says how it looks. */
  kinds: string;
}

/** Splits lines into chunks. `kinds` must have exactly one character for each line. */
export function chunksOf(lines: string[], kinds: string[]): LineChunk[] {
  const chunks: LineChunk[] = [];
  for (let start = 0; start < lines.length; start += LINES_PER_CHUNK) {
    const end = start + LINES_PER_CHUNK;
    chunks.push({ start, text: lines.slice(start, end).join('\n'), kinds: kinds.slice(start, end).join('') });
  }
  return chunks;
}
