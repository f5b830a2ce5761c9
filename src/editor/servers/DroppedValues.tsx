import type { ReactNode } from 'react';
import { type Dropped, droppedInWords } from '../../workflow/mcp/arguments/refit.ts';
import { revealHidden } from '../../workflow/mcp/server-text.ts';
import styles from './servers.module.css';

/** Lists the values that a change of schema removes. */
export function DroppedValues({ heading, dropped }: { heading: string; dropped: Dropped[] }): ReactNode {
  if (dropped.length === 0) return null;
  return (
    <div>
      <strong>{heading}</strong>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
      <ul className={styles.changes} aria-label={heading} tabIndex={0}>
        {dropped.map((one) => (
          <li key={one.place}>{revealHidden(droppedInWords(one))}</li>
        ))}
      </ul>
    </div>
  );
}
