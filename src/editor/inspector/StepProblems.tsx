import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { addInput, missingInputs } from '../../workflow/edits/inputs.ts';
import { titleOf, type WorkflowNode } from '../../workflow/node.ts';
import { isServerFinding } from '../servers/watch.ts';
import { applyEdit, currentWorkflow } from '../store/document.ts';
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
  // A message opens with the step's title, which is on screen already.
  const prefix = `${titleOf(node)}: `;
  const missing = distinct.length > 0 ? missingInputs(currentWorkflow(), node) : [];
  return distinct.map(({ message, severity }) => {
    const input = missing.find((name) => message.includes(`inputs.${name}}}`));
    return (
      <Callout key={message} tone={toneOf(severity)}>
        <p>{message.startsWith(prefix) ? message.slice(prefix.length) : message}</p>
        {input && (
          <Button size="small" icon={Plus} className={styles.remedy} onClick={() => declareInput(input)}>
            Add the input {input}
          </Button>
        )}
      </Callout>
    );
  });
}
