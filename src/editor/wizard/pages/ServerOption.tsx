import { type ReactNode, useId } from 'react';
import styles from './pages.module.css';

interface ServerOptionProps {
  /** The name that the radio buttons of one list share. */
  group: string;
  name: string;
  note: string;
  badge?: ReactNode;
  isChosen: boolean;
  onChoose(name: string): void;
}

/** One radio button in a list of servers. */
export function ServerOption({ group, name, note, badge, isChosen, onChoose }: ServerOptionProps): ReactNode {
  const badgeId = useId();
  return (
    <label className={styles.option}>
      <input
        type="radio"
        name={group}
        checked={isChosen}
        aria-label={name}
        aria-describedby={badge ? badgeId : undefined}
        onChange={() => onChoose(name)}
      />
      <span className={styles.server}>
        <b>{name}</b>
        <span className="note">{note}</span>
      </span>
      {badge && <span id={badgeId}>{badge}</span>}
    </label>
  );
}
