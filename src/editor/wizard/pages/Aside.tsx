import type { ReactNode } from 'react';
import styles from './pages.module.css';

export function Aside({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
    <section className={styles.aside} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}
