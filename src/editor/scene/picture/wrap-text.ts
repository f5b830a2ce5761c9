const SPACES_AND_CONTROLS = /[\s\p{Cc}\p{Cs}\uFFFE\uFFFF]+/gu;

/** This is null only where a canvas cannot draw. */
const measuringContext = document.createElement('canvas').getContext('2d');

/**
 * Breaks text into at most `maxLines` lines, at spaces if possible. Control characters become spaces, because XML
 * forbids them.
 */
export function wrapText(text: string, font: string, width: number, maxLines: number): string[] {
  if (!measuringContext) return [];
  measuringContext.font = font;
  const lines: string[] = [];
  let line = '';
  for (const character of text.replace(SPACES_AND_CONTROLS, ' ').trim()) {
    // Each line leaves room for an ellipsis, which the last one needs if the text is cut off.
    const isFull = measuringContext.measureText(`${line}${character}…`).width > width;
    if (isFull) {
      const isLastLine = lines.length + 1 >= maxLines;
      if (isLastLine) return [...lines, `${line}…`];
      // Break after the last space, and carry the unfinished word over. A word that fills the line is cut where it is.
      const end = line.includes(' ') ? line.lastIndexOf(' ') + 1 : line.length;
      lines.push(line.slice(0, end));
      line = line.slice(end);
    }
    line += character;
  }
  return line ? [...lines, line] : lines;
}
