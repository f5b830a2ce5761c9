import type { ReactNode } from 'react';
import { Callout } from '../../ui/Feedback.tsx';
import styles from './Rehearsal.module.css';
import type { ListedResult } from './use-results.ts';

const MAX_STEPS_SHOWN = 8;

/** Shows the part of a path around `index`. */
function pathExcerpt(path: string[], index: number): string {
  const from = Math.max(0, index - MAX_STEPS_SHOWN / 2);
  const to = from + MAX_STEPS_SHOWN;
  const parts = path.slice(from, to);
  if (from > 0) parts.unshift('…');
  if (to < path.length) parts.push('…');
  return parts.join(' → ') || 'No steps';
}

/** Says whether the saved scenario that the rehearsal came from passes on the current workflow. */
export function ScenarioOutcome({ result }: { result: ListedResult }): ReactNode {
  const { name, passed, message, scenario, path, mismatch } = result;
  if (passed) return <p className="note">The saved scenario “{name}” passes.</p>;
  const expectedPath = scenario.expect?.path;
  return (
    <Callout tone="danger">
      <div className="stack">
        <p>
          <strong>“{name}” fails.</strong> {message}
        </p>
        {expectedPath && mismatch && (
          <dl className={styles.paths}>
            <dt>Expected</dt>
            <dd>{pathExcerpt(expectedPath, mismatch.index)}</dd>
            <dt>Actual</dt>
            <dd>{pathExcerpt(path, mismatch.index)}</dd>
          </dl>
        )}
      </div>
    </Callout>
  );
}
