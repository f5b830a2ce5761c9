import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './Button.tsx';
import { classes } from './classes.ts';
import styles from './Panel.module.css';

interface PanelProps {
  /** Names the landmark, and is the heading unless `heading` is given. */
  title: string;
  heading?: ReactNode;
  actions?: ReactNode;
  footer?: ReactNode;
  /** No padding or scrolling: the content lays itself out, as a column. */
  flush?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** The frame of the inspector and of every side panel. */
export function Panel({ title, heading, actions, footer, flush, onClose, children }: PanelProps): ReactNode {
  return (
    <aside className={styles.panel} aria-label={title}>
      <div className={styles.heading}>
        <h2>{heading ?? title}</h2>
        {actions}
        <IconButton icon={X} label={`Close ${title.toLowerCase()}`} size="small" onClick={onClose} />
      </div>
      <div className={classes(styles.body, !flush && styles.padded)}>{children}</div>
      {footer && <div className={styles.footer}>{footer}</div>}
    </aside>
  );
}
