const ruler = document.createElement('canvas').getContext('2d');

/** Breaks text into at most `maxLines` lines, at spaces where there are any. Control characters, illegal in XML, go. */
export function wrapText(text: string, font: string, width: number, maxLines: number): string[] {
  if (!ruler) return [];
  ruler.font = font;
  const lines: string[] = [];
  let line = '';
  for (const character of text.replace(/[\s\p{Cc}\p{Cs}\uFFFE\uFFFF]+/gu, ' ').trim()) {
    if (ruler.measureText(`${line}${character}…`).width > width) {
      if (lines.length + 1 >= maxLines) return [...lines, `${line}…`];
      const end = line.lastIndexOf(' ') + 1 || line.length;
      lines.push(line.slice(0, end));
      line = line.slice(end);
    }
    line += character;
  }
  return line ? [...lines, line] : lines;
}
