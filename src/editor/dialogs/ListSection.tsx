import { Plus } from 'lucide-react';
import type { ReactNode, Ref } from 'react';
import { Button } from '../ui/Button.tsx';
import { classes } from '../ui/classes.ts';
import styles from './SettingsDialog.module.css';

interface ListSectionProps {
  title: string;
  description: ReactNode;
  addLabel: string;
  onAdd(): void;
  /** One `li` for each item. */
  rows: ReactNode[];
  listRef: Ref<HTMLUListElement>;
  className?: string;
  /** They go between the heading and the list. */
  children?: ReactNode;
}

/** A framed list in the workflow's settings, with a button that adds a row. */
export function ListSection({
  title,
  description,
  addLabel,
  onAdd,
  rows,
  listRef,
  className,
  children,
}: ListSectionProps): ReactNode {
  return (
    <section className={classes(styles.inputs, className)}>
      <div>
        <h3>{title}</h3>
        <p>{description}</p>
        <Button size="small" icon={Plus} onClick={onAdd}>
          {addLabel}
        </Button>
      </div>
      {children}
      {rows.length > 0 && <ul ref={listRef}>{rows}</ul>}
    </section>
  );
}
