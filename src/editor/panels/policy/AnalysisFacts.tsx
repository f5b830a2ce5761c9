import type { ReactNode } from 'react';
import type { Analysis } from '../../../policy/analysis.ts';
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
