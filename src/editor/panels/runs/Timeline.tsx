import { Check, ChevronDown, CircleDot, Minus, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import type { HookExecution, RunRecord, StepReport } from '../../../server/contract.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { triggerInWords } from '../../../workflow/hooks.ts';
import { titleOf } from '../../../workflow/node.ts';
import { durationInWords, isLive } from '../../../workflow/run-status.ts';
import { currentWorkflow } from '../../store/document.ts';
import { revealNode } from '../../store/view.ts';
import { Badge, Callout, CodeBlock } from '../../ui/Feedback.tsx';
import styles from './Runs.module.css';
import { OUTCOMES, STATUSES } from './statuses.ts';

/** Step reports and hook executions, in the order in which they happened. */
export function Timeline({ run }: { run: RunRecord }): ReactNode {
  const nodes = nodesById(currentWorkflow());
  const entries = [
    ...run.steps.map((step) => ({ at: step.at, row: <StepRow key={`${step.at} ${step.nodeId}`} step={step} /> })),
    ...run.hooks.map((hook) => ({ at: hook.startedAt, row: <HookRow key={hook.number} hook={hook} /> })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  return (
    <div className={styles.detail}>
      {run.reason && <Callout tone={STATUSES[run.status].tone}>{run.reason}</Callout>}
      {run.dropped > 0 && <p className={styles.note}>The earliest {run.dropped} entries were dropped.</p>}
      <ol aria-label="What happened">
        {entries.map(({ row }) => row)}
        {run.current.map((id) => {
          const node = nodes.get(id);
          return (
            <li key={id} className={styles.row}>
              {isLive(run) ? <CircleDot className={styles.accent} /> : <Minus />}
              <StepLink nodeId={id} title={node ? titleOf(node) : id} />
              <span className={styles.note}>{isLive(run) ? 'In progress' : 'Never reported'}</span>
            </li>
          );
        })}
      </ol>
      <p className={styles.note}>Tool calls were observed. Step reports and verdicts are the agent’s word.</p>
    </div>
  );
}

function StepLink({ nodeId, title }: Pick<StepReport, 'nodeId' | 'title'>): ReactNode {
  if (!nodesById(currentWorkflow()).has(nodeId)) return <span className={styles.title}>{title}</span>;
  return (
    <button type="button" className={styles.title} onClick={() => revealNode(nodeId, undefined)}>
      {title}
    </button>
  );
}

function StepRow({ step }: { step: StepReport }): ReactNode {
  return (
    <li className={styles.row}>
      <Check className={styles.success} />
      <StepLink {...step} />
      {step.branch && <Badge>{step.branch}</Badge>}
      <time className={styles.note} dateTime={step.at}>
        {new Date(step.at).toLocaleTimeString()}
      </time>
      {step.output && <p className={styles.output}>{step.output}</p>}
    </li>
  );
}

function HookRow({ hook }: { hook: HookExecution }): ReactNode {
  const { name, status, required, by, server, tool, parameters, instruction, result, error, durationMs } = hook;
  const { label, tone } = OUTCOMES[status];
  const texts = {
    Error: error,
    Instruction: instruction,
    Parameters: typeof parameters === 'string' ? parameters : JSON.stringify(parameters, null, 2),
    Result: result,
  };
  return (
    <li aria-label={`Hook ${name}`}>
      <details open={status === 'failed'}>
        <summary className={styles.row}>
          <Zap className={styles[tone]} />
          <span className={styles.title}>
            {name} <ChevronDown className={styles.more} />
          </span>
          <Badge tone={tone}>{label}</Badge>
          {durationMs !== undefined && <span className={styles.note}>{durationInWords(durationMs)}</span>}
        </summary>
        <div className={styles.execution}>
          <p className={styles.note}>
            {triggerInWords(hook.event, hook.subject)} · {required ? 'required' : 'optional'}
          </p>
          <p>
            <code>{tool ? `${server} · ${tool}` : server}</code>, by {by === 'agent' ? 'the agent' : 'Runsheet'}
          </p>
          {Object.entries(texts).map(
            ([caption, text]) =>
              text && (
                <div key={caption}>
                  <p className={styles.note}>{caption}</p>
                  <CodeBlock>{text}</CodeBlock>
                </div>
              ),
          )}
        </div>
      </details>
    </li>
  );
}
