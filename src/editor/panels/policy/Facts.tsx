import type { ReactNode } from 'react';
import type { Analysis } from '../../../policy/analysis.ts';
import type { Rules } from '../../../policy/rules.ts';
import { excerpt } from '../../../workflow/values.ts';
import styles from './Policy.module.css';

export function AnalysisFacts({ analysis }: { analysis: Analysis }): ReactNode {
  const facts = {
    Intent: analysis.intent,
    Complexity: analysis.complexity,
    Technologies: analysis.technologies.join(', '),
    Keywords: excerpt(analysis.keywords.join(', '), 240),
  };
  return (
    <section aria-label="Analysis" className={styles.analysis}>
      <Facts facts={facts} />
    </section>
  );
}

export function Facts({ facts }: { facts: Record<string, string> }): ReactNode {
  return (
    <dl className={styles.facts}>
      {Object.entries(facts).map(([term, value]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd>{value || 'none'}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A hook's key is written as `plugin/hook`. */
const withoutPluginName = (key: string): string | undefined => key.split('/')[1];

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
                Requires: hooks.map(withoutPluginName).join(', '),
                Phase: phase,
              }}
            />
          </li>
        ))}
      </ul>
      <p className="note">
        {file ? 'They are in ' : 'To replace them, write '}
        <code>{file ?? '.runsheet/policies.yml'}</code>. Plugins go in <code>.runsheet/plugins/</code>.
      </p>
    </section>
  );
}
