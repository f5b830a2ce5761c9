import { memo, type ReactNode, useEffect, useRef, useState } from 'react';
import { classes } from '../../ui/classes.ts';
import type { Chunk } from './chunks.ts';
import styles from './Source.module.css';

const LOOKS: Record<string, string | undefined> = {
  h: styles.heading,
  m: styles.muted,
  f: styles.fenced,
  q: styles.quoted,
  w: styles.way,
  '+': styles.added,
  '-': styles.removed,
  '@': styles.muted,
};

export interface LineRange {
  from: number;
  to: number;
}

/** One text node while it is out of sight, so that a file of any length stays cheap; styled lines once it is seen. */
const ChunkView = memo(function ChunkView({ start, text, kinds, from, to }: Chunk & LineRange): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const [inSight, setInSight] = useState(start === 0);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInSight(entries.at(-1)?.isIntersecting ?? false));
    if (element.current && start > 0) observer.observe(element.current);
    return () => observer.disconnect();
  }, [start]);
  if (!inSight && from === to) {
    return (
      <div ref={element} className={classes(styles.chunk, styles.line)}>
        {`${text}\n`}
      </div>
    );
  }
  const lines = text
    .split('\n')
    .map((line, index) => ({ line, number: start + index, look: LOOKS[kinds[index] ?? ''] }));
  return (
    <div ref={element}>
      {lines.map(({ line, number, look }) => (
        <div
          key={number}
          className={classes(styles.line, look, number >= from && number < to && styles.marked)}
          aria-current={number === from && from < to ? 'step' : undefined}
        >
          {`${line}\n`}
        </div>
      ))}
    </div>
  );
});

export function Source({ chunks, marked }: { chunks: Chunk[]; marked?: LineRange }): ReactNode {
  return (
    <div className={styles.source}>
      {chunks.map((chunk) => {
        const overlaps = marked && marked.from < chunk.start + chunk.kinds.length && marked.to > chunk.start;
        return <ChunkView key={chunk.start} {...chunk} {...(overlaps ? marked : { from: 0, to: 0 })} />;
      })}
    </div>
  );
}
