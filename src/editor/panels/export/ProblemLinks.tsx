import type { ReactNode } from 'react';
import type { Problem } from '../../../workflow/problem.ts';
import { revealNode } from '../../store/view.ts';
import { ToneIcon } from '../../ui/Feedback.tsx';
import { toneOf } from '../../ui/severity.ts';
import styles from './ExportPanel.module.css';

const MAX_SHOWN = 30;

export function ProblemLinks({ problems }: { problems: Problem[] }): ReactNode {
  const distinct = new Map(
    problems.map((problem) => [`${problem.flowId} ${problem.nodeId} ${problem.message}`, problem]),
  );
  return (
    <ul className={styles.problems}>
      {[...distinct].slice(0, MAX_SHOWN).map(([key, { severity, message, nodeId, flowId }]) => (
        <li key={key}>
          <ToneIcon tone={toneOf(severity)} />
          {nodeId === undefined ? (
            <span>{message}</span>
          ) : (
            <button type="button" onClick={() => revealNode(nodeId, flowId)}>
              {message}
            </button>
          )}
        </li>
      ))}
      {distinct.size > MAX_SHOWN && <li>And {distinct.size - MAX_SHOWN} more.</li>}
    </ul>
  );
}
