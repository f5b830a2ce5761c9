import { Check, ChevronDown, CircleDot, Minus, RotateCw, Wrench, X, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentCall, HookExecution, RunRecord, StepReport } from '../../../server/contract.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { triggerInWords, withoutServer } from '../../../workflow/hooks.ts';
import { titleOf } from '../../../workflow/node.ts';
import { durationInWords, isLive, stepFacts } from '../../../workflow/run-status.ts';
import { currentWorkflow } from '../../store/document.ts';
import { revealNode } from '../../store/view.ts';
import { Badge, Callout, CodeBlock } from '../../ui/Feedback.tsx';
import styles from './Runs.module.css';
import { OUTCOMES, STATUSES } from './statuses.ts';

/** Step reports and hook executions, in the order in which they happened. */
export function Timeline({ run }: { run: RunRecord }): ReactNode {
  const nodes = nodesById(currentWorkflow());
  const entries = [
    ...(run.resumed ?? []).map(({ at, after }) => ({ at, row: <ResumedRow key={at} after={after} /> })),
    ...(run.failedCalls ?? []).map((call) => ({
      at: call.at,
      row: <CallRow key={`${call.at} ${call.tool}`} call={call} />,
    })),
    ...run.steps.map((step) => ({
      at: step.at,
      row: <StepRow key={`${step.at} ${step.nodeId} ${step.number}`} step={step} />,
    })),
    ...run.hooks.map((hook) => ({ at: hook.startedAt, row: <HookRow key={hook.number} hook={hook} /> })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  return (
    <div className={styles.detail}>
      {run.reason && <Callout tone={STATUSES[run.status].tone}>{run.reason}</Callout>}
      {run.unwatched && <Callout tone="warning">{run.unwatched}</Callout>}
      {run.dropped > 0 && <p className={styles.note}>The earliest {run.dropped} entries were dropped.</p>}
      <ol aria-label="What happened">
        {entries.map(({ row }) => row)}
        {[...run.current, ...(run.ahead ?? [])].map((id) => {
          const node = nodes.get(id);
          return (
            <li key={id} className={styles.row}>
              {isLive(run) ? <CircleDot className={styles.accent} /> : <Minus />}
              <StepLink nodeId={id} title={node ? titleOf(node) : id} />
              <span className={styles.note}>{pendingLabel(run, id)}</span>
            </li>
          );
        })}
      </ol>
      <p className={styles.note}>
        Tool calls, commands and rules were observed. Step reports and verdicts come from the agent, unchecked.
      </p>
    </div>
  );
}

function pendingLabel(run: RunRecord, id: string): string {
  if (!isLive(run)) return 'Never reported';
  return run.current.includes(id) ? 'In progress' : 'May have begun';
}

function ResumedRow({ after }: { after?: string }): ReactNode {
  return (
    <li className={styles.row}>
      <RotateCw className={styles.accent} />
      <span className={styles.title}>Resumed</span>
      {after && <p className={styles.output}>It had stopped: {after}</p>}
    </li>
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

/** The duration if it was measured, or else the time of the agent's report. */
function timeLabel({ at, by, durationMs, reportedWith }: StepReport): string | undefined {
  if (reportedWith !== undefined) return undefined;
  if (durationMs !== undefined) return durationInWords(durationMs);
  return by === undefined ? new Date(at).toLocaleTimeString() : undefined;
}

function StepRow({ step }: { step: StepReport }): ReactNode {
  const { at, by, call, failed, branch, reason, output } = step;
  const isCommand = by === 'runsheet' && branch === undefined;
  const facts = stepFacts(step).join(' · ');
  return (
    <li className={styles.row}>
      {failed ? <X className={styles.danger} /> : <Check className={styles.success} />}
      <StepLink {...step} />
      {failed && <Badge tone="danger">Failed</Badge>}
      {branch && <Badge>{branch}</Badge>}
      <time className={styles.note} dateTime={at} title={new Date(at).toLocaleString()}>
        {timeLabel(step)}
      </time>
      {facts && <p className={styles.output}>{facts}</p>}
      {reason && <p className={styles.output}>{reason}</p>}
      {output && !isCommand && <p className={styles.output}>{output}</p>}
      {call && (
        <details className={styles.output}>
          <summary>
            <code>{`${call.server} › ${call.tool}`}</code>
          </summary>
          <Captioned texts={{ Parameters: call.parameters, Result: output }} />
        </details>
      )}
      {output && isCommand && !call && (
        <details className={styles.output} open={failed}>
          <summary>Output</summary>
          <CodeBlock>{output}</CodeBlock>
        </details>
      )}
    </li>
  );
}

/** Blocks of text, each under its caption. A value that is not text shows as JSON. */
function Captioned({ texts }: { texts: Record<string, unknown> }): ReactNode {
  return Object.entries(texts).map(
    ([caption, text]) =>
      text !== undefined &&
      text !== '' && (
        <div key={caption}>
          <p className={styles.note}>{caption}</p>
          <CodeBlock>{typeof text === 'string' ? text : JSON.stringify(text, null, 2)}</CodeBlock>
        </div>
      ),
  );
}

function CallRow({ call: { tool, parameters, result, error } }: { call: AgentCall }): ReactNode {
  return (
    <li aria-label={`Call ${withoutServer(tool)}`}>
      <details>
        <summary className={styles.row}>
          <Wrench className={error === undefined ? undefined : styles.danger} />
          <span className={styles.title} title={tool}>
            <code>{withoutServer(tool)}</code> <ChevronDown className={styles.more} />
          </span>
          {error !== undefined && <Badge tone="danger">Call failed</Badge>}
        </summary>
        <div className={styles.execution}>
          <Captioned texts={{ Error: error, Parameters: parameters, Result: result }} />
        </div>
      </details>
    </li>
  );
}

function HookRow({ hook }: { hook: HookExecution }): ReactNode {
  const { name, status, required, by, server, tool, parameters, instruction, result, error, durationMs, calls } = hook;
  const { label, tone } = OUTCOMES[status];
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
            {hook.item && ` · item ${hook.item}`}
          </p>
          <p>
            <code>{tool ? `${server} · ${tool}` : server}</code>, by {by === 'agent' ? 'the agent' : 'Runsheet'}
          </p>
          <Captioned texts={{ Error: error, Instruction: instruction }} />
          {calls ? (
            <ol aria-label="The agent’s calls">
              {calls.map((call) => (
                <CallRow key={`${call.at} ${call.tool}`} call={call} />
              ))}
            </ol>
          ) : (
            <Captioned texts={{ Parameters: parameters, Result: result }} />
          )}
        </div>
      </details>
    </li>
  );
}
