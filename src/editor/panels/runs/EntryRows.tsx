import { Check, ChevronRight, Minus, Wrench, X, Zap } from 'lucide-react';
import { type ReactNode, use, useCallback, useState } from 'react';
import type { AgentCall, HookExecution, StepReport } from '../../../server/contract.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { triggerInWords, withoutServer } from '../../../workflow/hooks.ts';
import { durationInWords, stepFacts } from '../../../workflow/run-status.ts';
import { countInBrief, tokenCount, tokensInFull } from '../../../workflow/tokens.ts';
import { backend } from '../../backend/backend.ts';
import { currentWorkflow } from '../../store/document.ts';
import { MAIN_FLOW_ID, revealNode, useView } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Badge, Callout, CodeBlock } from '../../ui/Feedback.tsx';
import { PageContext } from './page-facts.ts';
import styles from './Runs.module.css';
import { OUTCOMES } from './statuses.ts';
import { useReply } from './use-reply.ts';

interface EntryFailure {
  /** The entry has failed, and no later attempt has succeeded. */
  isUnresolved: boolean;
  /** Its failure ended the run. */
  isFatal: boolean;
  /** The error to show in the row. */
  error?: string;
}

function useFailure(entryKey: string, error?: string): EntryFailure {
  const { unresolvedKeys, fatalKey, stopReason } = use(PageContext);
  const isFatal = entryKey === fatalKey;
  // The page's heading shows why the run stopped, so the row does not repeat that error.
  const isInHeading = isFatal && error !== undefined && stopReason?.endsWith(error);
  return { isUnresolved: unresolvedKeys.has(entryKey), isFatal, error: isInHeading ? undefined : error };
}

/** A step's title, which scrolls the canvas to the step. The canvas may show an earlier revision of the workflow. */
export function StepLink({ nodeId, title }: Pick<StepReport, 'nodeId' | 'title'>): ReactNode {
  const earlierRevision = useView((view) => view.earlier);
  const isOnCanvas = nodesById(earlierRevision ?? currentWorkflow()).has(nodeId);
  if (!isOnCanvas) return <span className={styles.title}>{title}</span>;
  function reveal(): void {
    // Selecting a step would switch the canvas back to the current workflow, so on an earlier revision only scroll.
    if (earlierRevision) useView.setState({ reveal: { nodeId } });
    else revealNode(nodeId, MAIN_FLOW_ID);
  }
  return (
    <button type="button" className={styles.title} onClick={reveal}>
      {title}
    </button>
  );
}

/** The duration if it was measured, or else the time of the agent's report. */
function timeLabel({ at, by, durationMs, reportedWith }: StepReport): string | undefined {
  // A step that was reported together with another has no time of its own.
  if (reportedWith !== undefined) return undefined;
  if (durationMs !== undefined) return durationInWords(durationMs);
  const isReportedByAgent = by === undefined;
  return isReportedByAgent ? new Date(at).toLocaleTimeString() : undefined;
}

function StepTokens({ number }: Pick<StepReport, 'number'>): ReactNode {
  const { usage } = use(PageContext);
  if (!usage || number === undefined) return null;
  const tokens = usage.steps[number];
  // `pooled` lists the entries of for-each items that ran at the same time. Their tokens cannot be told apart.
  if (!tokens || usage.pooled.includes(number)) return null;
  return (
    <span className={styles.note} title={tokensInFull(tokens)}>
      {countInBrief(tokenCount(tokens))} tokens
    </span>
  );
}

function StepIcon({ isFailed, skipped }: { isFailed: boolean; skipped?: boolean }): ReactNode {
  if (isFailed) return <X className={styles.danger} />;
  return skipped ? <Minus /> : <Check className={styles.success} />;
}

export function StepRow({ entryKey, step }: { entryKey: string; step: StepReport }): ReactNode {
  const { at, failed, branch } = step;
  const { isUnresolved, isFatal, error: reason } = useFailure(entryKey, step.reason);
  // The folds around the row name its item and its attempt.
  const facts = stepFacts({ ...step, item: undefined, attempt: undefined }).join(' · ');
  return (
    <li className={styles.row} data-fatal={isFatal || undefined}>
      <StepIcon isFailed={failed || isFatal} skipped={step.skipped} />
      <StepLink nodeId={step.nodeId} title={step.title} />
      {failed && <Badge tone="danger">Failed</Badge>}
      {step.skipped && <Badge>Skipped</Badge>}
      {branch && <Badge>{branch}</Badge>}
      <StepTokens number={step.number} />
      <time className={styles.note} dateTime={at} title={new Date(at).toLocaleString()}>
        {timeLabel(step)}
      </time>
      {facts && <p className={styles.output}>{facts}</p>}
      {reason && <p className={styles.output}>{reason}</p>}
      <StepOutput step={step} isOpen={isUnresolved} />
    </li>
  );
}

function StepOutput({ step, isOpen }: { step: StepReport; isOpen: boolean }): ReactNode {
  const { by, branch, call, output } = step;
  if (call) {
    return (
      <details className={styles.output} open={isOpen}>
        <summary>
          <code>{`${call.server} › ${call.tool}`}</code>
        </summary>
        <Captioned texts={{ Parameters: call.parameters, Result: output }} />
      </details>
    );
  }
  if (!output) return null;
  // What Runsheet captured, usually from a command, may be long. The list of a for-each has `branch`, and stays open.
  const isCollapsible = by === 'runsheet' && branch === undefined;
  if (!isCollapsible) return <p className={styles.output}>{output}</p>;
  return (
    <details className={styles.output} open={isOpen}>
      <summary>Output</summary>
      <CommandOutput step={step} />
    </details>
  );
}

function CommandOutput({ step: { number, output = '', isCut } }: { step: StepReport }): ReactNode {
  const { runId } = use(PageContext);
  const [wantsAll, setWantsAll] = useState(false);
  const askForAll = useCallback(() => {
    if (!wantsAll) return undefined;
    return backend.local?.runOutput({ run: runId, entry: String(number) });
  }, [wantsAll, runId, number]);
  const { reply, failure } = useReply(askForAll);
  return (
    <div className={styles.log}>
      <CodeBlock>{reply?.output ?? output}</CodeBlock>
      {failure && <Callout tone="danger">{failure}</Callout>}
      {isCut && !wantsAll && (
        <Button size="small" onClick={() => setWantsAll(true)}>
          Show the whole output
        </Button>
      )}
    </div>
  );
}

/** Blocks of text, each under its caption. A value that is not text shows as JSON. */
function Captioned({ texts }: { texts: Record<string, unknown> }): ReactNode {
  const shown = Object.entries(texts).filter(([, text]) => text !== undefined && text !== '');
  return shown.map(([caption, text]) => (
    <div key={caption}>
      <p className={styles.note}>{caption}</p>
      <CodeBlock>{typeof text === 'string' ? text : JSON.stringify(text, null, 2)}</CodeBlock>
    </div>
  ));
}

export function CallRow({ call: { tool, parameters, result, error } }: { call: AgentCall }): ReactNode {
  return (
    <li aria-label={`Call ${withoutServer(tool)}`}>
      <details>
        <summary className={styles.row}>
          <Wrench className={error === undefined ? undefined : styles.danger} />
          <span className={styles.title} title={tool}>
            <code>{withoutServer(tool)}</code> <ChevronRight className={styles.more} />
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

export function HookRow({ entryKey, hook }: { entryKey: string; hook: HookExecution }): ReactNode {
  const { name, status, required, by, server, tool, parameters, instruction, result, durationMs, calls } = hook;
  const { isUnresolved, isFatal, error } = useFailure(entryKey, hook.error);
  const { label, tone } = OUTCOMES[status];
  return (
    <li aria-label={`Hook ${name}`} data-fatal={isFatal || undefined}>
      <details open={isUnresolved}>
        <summary className={styles.row}>
          <Zap className={styles[tone]} />
          <span className={styles.title}>
            {name} <ChevronRight className={styles.more} />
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
