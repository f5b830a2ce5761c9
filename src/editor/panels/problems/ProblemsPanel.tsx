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

/** Problems with these codes are fixed in the workflow's settings, unless they are about a step or a hook. */
const SETTINGS_CODES = /^(WORKFLOW|INPUT|ATTACHMENT|VARIABLE)_/;

/** Shows the step that a problem is about. If there is none, it opens the settings or the problem's flow. */
function showPlaceOf({ nodeId, flowId, hookId, code }: Problem): void {
  // A hook's problem may have such a code too, but it is fixed in the Hooks panel.
  const isInSettings = hookId === undefined && SETTINGS_CODES.test(code);
  if (nodeId !== undefined) revealNode(nodeId, flowId);
  else if (isInSettings) openDialog({ name: 'settings' });
  else openFlow(flowId);
}

/** Shows where a problem is, and opens the side panel that fixes it, if one does. */
function goTo(problem: Problem): void {
  showPlaceOf(problem);
  if (problem.code === 'REQUIRED_CHECK_MISSING') showPanel('policy');
  else if (problem.hookId !== undefined) showPanel('hooks');
}

const rowKeyOf = ({ nodeId, message }: Problem): string => `${nodeId} ${message}`;

export default function ProblemsPanel(): ReactNode {
  const problems = useProblems(({ all }) => all);
  const [shownCount, setShownCount] = useState(PAGE_SIZE);
  const shownProblems = problems.slice(0, shownCount);
  const hiddenCount = problems.length - shownProblems.length;
  // The map leaves one row for problems that have the same step and message.
  const problemsByRowKey = new Map(shownProblems.map((problem) => [rowKeyOf(problem), problem]));
  return (
    <Panel title="Problems" onClose={() => showPanel(undefined)}>
      {problems.length === 0 ? (
        <EmptyState icon={CircleCheck} title="No problems">
          The workflow is checked as you edit. A draft always saves; only errors block the export.
        </EmptyState>
      ) : (
        <ul className={styles.list}>
          {[...problemsByRowKey].map(([key, problem]) => (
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
      {hiddenCount > 0 && (
        <Button onClick={() => setShownCount(shownCount + PAGE_SIZE)}>Show more ({hiddenCount} left)</Button>
      )}
    </Panel>
  );
}
