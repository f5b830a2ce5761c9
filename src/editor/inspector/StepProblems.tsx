import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { addInput } from '../../workflow/edits/flow.ts';
import { isValidName } from '../../workflow/names.ts';
import type { WorkflowNode } from '../../workflow/node.ts';
import { paramsOf } from '../../workflow/problem.ts';
import { isServerFinding } from '../servers/watch.ts';
import { applyEdit } from '../store/document.ts';
import { problemsOfNode, useProblems } from '../store/problems.ts';
import { useView } from '../store/view.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { announce } from '../ui/notices.ts';
import { distinctFindings, toneOf } from '../ui/severity.ts';
import styles from './Inspector.module.css';

function declareInput(name: string): void {
  applyEdit((workflow) => addInput(workflow, name));
  announce(`Added the input ${name}`);
}

export function StepProblems({ node }: { node: WorkflowNode }): ReactNode {
  const flowId = useView((view) => view.flowId);
  const problems = useProblems((state) => problemsOfNode(state, node.id, flowId));
  const distinct = distinctFindings(problems?.filter((problem) => !isServerFinding(problem)) ?? []);
  return distinct.map((problem) => {
    const { message, detail, severity, hookId } = problem;
    const unknown = paramsOf(problem, 'VARIABLE_UNKNOWN');
    const input = unknown?.scope === 'inputs' && isValidName(unknown.name) && unknown.name;
    return (
      <Callout key={message} tone={toneOf(severity)}>
        {/* The step's title is on screen already, but a hook's name is not. */}
        <p>{(hookId === undefined && detail) || message}</p>
        {input && (
          <Button size="small" icon={Plus} className={styles.remedy} onClick={() => declareInput(input)}>
            Add the input {input}
          </Button>
        )}
      </Callout>
    );
  });
}
