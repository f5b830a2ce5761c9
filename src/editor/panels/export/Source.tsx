import { memo, type ReactNode, useEffect, useRef, useState } from 'react';
import { classes } from '../../ui/classes.ts';
import { LINE_STYLES, type LineChunk } from './chunks.ts';
import styles from './Source.module.css';

/** The key is a `LineStyle` in a preview, or the line's first character in a diff. */
const CLASS_BY_STYLE: Record<string, string | undefined> = {
  [LINE_STYLES.heading]: styles.heading,
  [LINE_STYLES.muted]: styles.muted,
  [LINE_STYLES.fenced]: styles.fenced,
  [LINE_STYLES.quoted]: styles.quoted,
  [LINE_STYLES.wire]: styles.wire,
  '+': styles.added,
  '-': styles.removed,
  '@': styles.muted,
};

/** The lines from the index `from` up to, but not including, the index `to`. */
export interface LineRange {
  from: number;
  to: number;
}

const NO_LINES: LineRange = { from: 0, to: 0 };

function overlaps(range: LineRange, chunk: LineChunk): boolean {
  const lineCount = chunk.styleByLine.length;
  return range.from < chunk.start + lineCount && range.to > chunk.start;
}

/** Renders one text node while off screen, so that long files stay fast, and styled lines when visible. */
const ChunkView = memo(function ChunkView({ start, text, styleByLine, from, to }: LineChunk & LineRange): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  // The first chunk is always styled, so that the top of a file never appears as plain text first.
  const [isVisible, setVisible] = useState(start === 0);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setVisible(entries.at(-1)?.isIntersecting ?? false));
    if (element.current && start > 0) observer.observe(element.current);
    return () => observer.disconnect();
  }, [start]);
  const hasMarkedLines = from !== to;
  if (!isVisible && !hasMarkedLines) {
    return (
      <div ref={element} className={classes(styles.chunk, styles.line)}>
        {`${text}\n`}
      </div>
    );
  }
  const isMarked = (number: number): boolean => number >= from && number < to;
  const lines = text
    .split('\n')
    .map((line, index) => ({ line, number: start + index, style: CLASS_BY_STYLE[styleByLine.charAt(index)] }));
  return (
    <div ref={element}>
      {lines.map(({ line, number, style }) => (
        <div
          key={number}
          className={classes(styles.line, style, isMarked(number) && styles.marked)}
          aria-current={number === from && isMarked(number) ? 'step' : undefined}
        >
          {`${line}\n`}
        </div>
      ))}
    </div>
  );
});

export function Source({ chunks, marked = NO_LINES }: { chunks: LineChunk[]; marked?: LineRange }): ReactNode {
  return (
    <div className={styles.source}>
      {chunks.map((chunk) => {
        // A chunk outside the mark always gets the same range, so that it is not drawn again when the mark moves.
        const { from, to } = overlaps(marked, chunk) ? marked : NO_LINES;
        return <ChunkView key={chunk.start} {...chunk} from={from} to={to} />;
      })}
    </div>
  );
}
