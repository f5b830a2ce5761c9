import { CircleCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Problem } from '../../../workflow/problem.ts';
import { useProblems } from '../../store/problems.ts';
import { openDialog, openFlow, revealNode, showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { EmptyState, ToneIcon } from '../../ui/Feedback.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { toneOf } from '../../ui/severity.ts';
import { ProblemFixes } from './ProblemFixes.tsx';
import styles from './ProblemsPanel.module.css';

const PAGE_SIZE = 100;

/** Opens the place where a problem can be fixed. */
function goTo({ nodeId, flowId, hookId, code }: Problem): void {
  const isInSettings = hookId === undefined && /^(WORKFLOW|INPUT|ATTACHMENT|VARIABLE)_/.test(code);
  if (nodeId !== undefined) revealNode(nodeId, flowId);
  else if (isInSettings) openDialog({ name: 'settings' });
  else openFlow(flowId);
  if (code === 'REQUIRED_CHECK_MISSING') showPanel('policy');
  else if (hookId !== undefined) showPanel('hooks');
}

export default function ProblemsPanel(): ReactNode {
  const problems = useProblems(({ all }) => all);
  const [shown, setShown] = useState(PAGE_SIZE);
  // Problems with the same step and message share one row.
  const rows = new Map(problems.slice(0, shown).map((problem) => [`${problem.nodeId} ${problem.message}`, problem]));
  return (
    <Panel title="Problems" onClose={() => showPanel(undefined)}>
      {problems.length === 0 ? (
        <EmptyState icon={CircleCheck} title="No problems">
          The workflow is checked as you edit. A draft always saves; only errors block the export.
        </EmptyState>
      ) : (
        <ul className={styles.list}>
          {[...rows].map(([key, problem]) => (
            <li key={key}>
              <button type="button" onClick={() => goTo(problem)}>
                <ToneIcon tone={toneOf(problem.severity)} />
                <span>{problem.message}</span>
                <code>
                  {problem.severity} · {problem.code}
                </code>
              </button>
              <ProblemFixes problem={problem} />
            </li>
          ))}
        </ul>
      )}
      {problems.length > shown && (
        <Button onClick={() => setShown(shown + PAGE_SIZE)}>Show more ({problems.length - shown} left)</Button>
      )}
    </Panel>
  );
}
