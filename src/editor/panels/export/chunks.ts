const LINES_PER_CHUNK = 80;

/** How a line of an exported file looks. Each style is one character, so that those of a chunk fit in a string. */
export const LINE_STYLES = {
  plain: 'p',
  heading: 'h',
  muted: 'm',
  fenced: 'f',
  quoted: 'q',
  /** A line that says which step comes next, or which steps to wait for. */
  wire: 'w',
} as const;

export type LineStyle = (typeof LINE_STYLES)[keyof typeof LINE_STYLES];

/** Some lines of a file. It holds strings and no arrays, so that an unchanged chunk is not drawn again. */
export interface LineChunk {
  /** The index in the file of its first line. */
  start: number;
  text: string;
  /** A character for each line, which says how it looks. */
  styleByLine: string;
}

/** `styleByLine[i]` is the one character that says how `lines[i]` looks, such as `h` for a heading. */
export function chunksOf(lines: string[], styleByLine: string[]): LineChunk[] {
  const chunks: LineChunk[] = [];
  for (let start = 0; start < lines.length; start += LINES_PER_CHUNK) {
    const end = start + LINES_PER_CHUNK;
    chunks.push({
      start,
      text: lines.slice(start, end).join('\n'),
      styleByLine: styleByLine.slice(start, end).join(''),
    });
  }
  return chunks;
}
