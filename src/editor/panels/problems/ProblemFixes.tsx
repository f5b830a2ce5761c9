import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Workflow } from '../../../workflow/document.ts';
import { addInput } from '../../../workflow/edits/flow.ts';
import { canKeepAsText, canMarkOptional, keepAsText, markOptional } from '../../../workflow/edits/variable-fixes.ts';
import { isValidName } from '../../../workflow/names.ts';
import { type Problem, paramsOf } from '../../../workflow/problem.ts';
import { applyAndNotify } from '../../store/document.ts';
import { Button } from '../../ui/Button.tsx';
import styles from './ProblemFixes.module.css';
import { SecretFixes } from './SecretFixes.tsx';

/** The user sees the fix in the editor, so only screen readers get the message. */
function applyFix(message: string, edit: (workflow: Workflow) => Workflow): void {
  applyAndNotify(message, edit, { isVisible: true });
}

/** The name of the input that a problem's variable refers to, if adding that input would fix it. */
function missingInputOf(problem: Problem): string | undefined {
  const variable = paramsOf(problem, 'VARIABLE_UNKNOWN');
  if (variable?.scope !== 'inputs' || !isValidName(variable.name)) return undefined;
  return variable.name;
}

/** Buttons that fix a problem in one click. */
export function ProblemFixes({ problem }: { problem: Problem }): ReactNode {
  const input = missingInputOf(problem);
  return (
    <div className={styles.fixes}>
      <SecretFixes problem={problem} />
      {input && (
        <Button
          size="small"
          icon={Plus}
          onClick={() => applyFix(`Added the input ${input}`, (workflow) => addInput(workflow, input))}
        >
          Add the input {input}
        </Button>
      )}
      {canKeepAsText(problem) && (
        <Button size="small" onClick={() => applyFix('Kept as text', (workflow) => keepAsText(workflow, problem))}>
          Keep as text
        </Button>
      )}
      {canMarkOptional(problem) && (
        <Button
          size="small"
          onClick={() => applyFix('Marked as optional', (workflow) => markOptional(workflow, problem))}
        >
          Mark as optional
        </Button>
      )}
    </div>
  );
}
