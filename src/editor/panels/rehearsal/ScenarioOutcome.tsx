import type { ReactNode } from 'react';
import { Callout } from '../../ui/Feedback.tsx';
import styles from './Rehearsal.module.css';
import type { ListedResult } from './use-results.ts';

const MAX_STEPS_SHOWN = 8;

/** Shows the part of a path around `index`, and marks the step there. */
function PathExcerpt({ path, index }: { path: string[]; index: number }): ReactNode {
  const from = Math.max(0, index - MAX_STEPS_SHOWN / 2);
  const to = from + MAX_STEPS_SHOWN;
  const earlier = path.slice(from, index);
  const later = path.slice(index + 1, to);
  if (from > 0) earlier.unshift('…');
  if (to < path.length) later.push('…');
  return (
    <dd>
      {earlier.map((name) => `${name} → `).join('')}
      <mark>{path[index] ?? '(no more steps)'}</mark>
      {later.map((name) => ` → ${name}`).join('')}
    </dd>
  );
}

/** Says whether the saved scenario that the rehearsal came from passes on the current workflow. */
export function ScenarioOutcome({ result }: { result: ListedResult }): ReactNode {
  const { name, passed, message, scenario, path, mismatch } = result;
  if (passed) return <p className="note">The saved scenario “{name}” passes.</p>;
  const expectedPath = scenario.expect?.path;
  // There is also a `mismatch` if the scenario keeps to its path and fails for another reason, such as its status.
  const pathsDiffer = expectedPath && mismatch && expectedPath[mismatch.index] !== path[mismatch.index];
  return (
    <Callout tone="danger">
      <div className="stack">
        <p>
          <strong>“{name}” fails.</strong> {message}
        </p>
        {pathsDiffer && (
          <dl className={styles.paths}>
            <dt>Expected</dt>
            <PathExcerpt path={expectedPath} index={mismatch.index} />
            <dt>Actual</dt>
            <PathExcerpt path={path} index={mismatch.index} />
          </dl>
        )}
      </div>
    </Callout>
  );
}
