import type { ReactNode } from 'react';
import { nodesById } from '../../workflow/flows.ts';
import { subFlowIdOf, titleOf } from '../../workflow/node.ts';
import { KindIcon } from '../kinds/KindIcon.tsx';
import { useDocument } from '../store/document.ts';
import { problemsOfNode, useProblems } from '../store/problems.ts';
import { openFlow, select, useFlow, useView } from '../store/view.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { Panel } from '../ui/Panel.tsx';
import { distinctFindings, toneOf } from '../ui/severity.ts';
import styles from './StepDetails.module.css';
import { detailsOf } from './step-details.ts';

/** A step in full, for reading only. It needs no export, so it also works for a workflow that has errors. */
export function StepDetails({ nodeId }: { nodeId: string }): ReactNode {
  const workflow = useDocument((state) => state.workflow);
  const flow = useFlow((shown) => shown);
  const flowId = useView((view) => view.flowId);
  const problems = useProblems((state) => problemsOfNode(state, nodeId, flowId));
  const node = nodesById(flow).get(nodeId);
  if (!node) return null;
  const subFlowId = subFlowIdOf(node);
  const hasSubFlow = workflow.subAgentFlows?.some(({ id }) => id === subFlowId);
  const heading = (
    <>
      <KindIcon type={node.type} />
      <span className={styles.title}>{titleOf(node)}</span>
    </>
  );
  return (
    <Panel
      title="Step"
      heading={heading}
      flush
      footer={hasSubFlow && <Button onClick={() => openFlow(subFlowId)}>Open the sub-flow</Button>}
      onClose={() => select([])}
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
      <div className={styles.scroller} tabIndex={0}>
        {distinctFindings(problems ?? []).map(({ message, severity }) => (
          <Callout key={message} tone={toneOf(severity)}>
            {message}
          </Callout>
        ))}
        <dl className={styles.details}>
          {detailsOf(workflow, flow, node).map(({ label, text, isCode }, index) => (
            <div key={index}>
              <dt>{label}</dt>
              <dd>{isCode ? <code>{text}</code> : text}</dd>
            </div>
          ))}
        </dl>
      </div>
    </Panel>
  );
}
