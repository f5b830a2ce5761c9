const LINES_PER_CHUNK = 80;

/** Some lines of a file. Plain strings, so that an unchanged chunk is not drawn again. */
export interface LineChunk {
  start: number;
  text: string;
  /** A character for each line, which says how it looks. */
  kinds: string;
}

export function chunksOf(lines: string[], kinds: string[]): LineChunk[] {
  return Array.from({ length: Math.ceil(lines.length / LINES_PER_CHUNK) }, (_, index) => {
    const [start, end] = [index * LINES_PER_CHUNK, (index + 1) * LINES_PER_CHUNK];
    return { start, text: lines.slice(start, end).join('\n'), kinds: kinds.slice(start, end).join('') };
  });
}
