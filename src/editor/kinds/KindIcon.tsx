import type { CSSProperties, ReactNode } from 'react';
import { lookOf } from './entries.ts';
import styles from './KindIcon.module.css';

export function KindIcon({ type }: { type: string }): ReactNode {
  const { icon: Icon, hue } = lookOf(type);
  return <Icon className={styles.chip} style={{ '--hue': `var(${hue})` } as CSSProperties} />;
}
