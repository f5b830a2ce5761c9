const LINES_PER_CHUNK = 80;

/** Some lines of a file. Plain strings, so that an unchanged chunk is not drawn again. */
export interface LineChunk {
  start: number;
  text: string;
  /** A character for each line, which says how it looks. */
  kinds: string;
}

export function chunksOf(lines: string[], kinds: string[]): LineChunk[] {
  const chunks: LineChunk[] = [];
  for (let start = 0; start < lines.length; start += LINES_PER_CHUNK) {
    const end = start + LINES_PER_CHUNK;
    chunks.push({ start, text: lines.slice(start, end).join('\n'), kinds: kinds.slice(start, end).join('') });
  }
  return chunks;
}
