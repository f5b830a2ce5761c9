import { X } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import { appearanceOf } from './entries.ts';
import styles from './KindIcon.module.css';

const hueStyle = (hue: string): CSSProperties => ({ '--hue': `var(${hue})` }) as CSSProperties;

/** `fails` marks an end that fails the run. */
export function KindIcon({ type, fails }: { type: string; fails?: boolean }): ReactNode {
  if (fails) return <X className={styles.chip} style={hueStyle('--danger')} role="img" aria-label="Fails the run" />;
  const { icon: Icon, hue } = appearanceOf(type);
  return <Icon className={styles.chip} style={hueStyle(hue)} />;
}
