import type { ReactNode } from 'react';
import type { Rules } from '../../../policy/rules.ts';
import { Facts } from './AnalysisFacts.tsx';
import styles from './Policy.module.css';

/** What the project demands, shown while there are no hooks to review. */
export function PolicyList({ rules: { policies, file } }: { rules: Rules }): ReactNode {
  return (
    <section className={styles.phase} aria-label="Policies">
      <header>
        <h3>{file ? 'This project’s policies' : 'Default policies'}</h3>
      </header>
      <ul>
        {policies.map(({ id, description, triggers, hooks, phase }) => (
          <li key={`${id} ${hooks.join()}`} className={styles.hook}>
            <strong>{[`Policy ${id}`, description].filter(Boolean).join(': ')}</strong>
            <Facts
              facts={{
                Words: triggers.join(', '),
                Requires: hooks.map((key) => key.split('/')[1]).join(', '),
                Phase: phase,
              }}
            />
          </li>
        ))}
      </ul>
      <p className={styles.aside}>
        {file ? 'They are in ' : 'To replace them, write '}
        <code>{file ?? '.runsheet/policies.yml'}</code>. Plugins go in <code>.runsheet/plugins/</code>.
      </p>
    </section>
  );
}
