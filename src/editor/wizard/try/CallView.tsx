import { Play } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { ElicitationAnswer } from '../../../server/contract.ts';
import { ruleInWords } from '../../../workflow/rules.ts';
import { durationInWords } from '../../../workflow/run-status.ts';
import { Badge, Callout, CodeBlock, EmptyState, Spinner } from '../../ui/Feedback.tsx';
import { Disclosure } from '../../ui/Field.tsx';
import { PickFields, type StepResultFields } from './PickFields.tsx';
import { Question } from './Question.tsx';
import { ResultView } from './ResultView.tsx';
import styles from './try.module.css';
import type { CallOutcome, TriedCall } from './use-call.ts';

function Elapsed({ since }: { since: number }): ReactNode {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds(Math.round((performance.now() - since) / 1000)), 1000);
    return () => clearInterval(timer);
  }, [since]);
  return <span aria-hidden>{seconds} s</span>;
}

function OutcomeBadge({ outcome }: { outcome: CallOutcome }): ReactNode {
  if (outcome.type === 'cancelled') return <Badge>Cancelled</Badge>;
  if (outcome.type === 'error') return <Badge tone="danger">Failed</Badge>;
  if (outcome.result.isError) return <Badge tone="danger">The tool reported an error</Badge>;
  return <Badge tone="success">Succeeded</Badge>;
}

function CallStatus({ call: { outcome, questions, startedAt } }: { call: TriedCall }): ReactNode {
  if (!outcome) {
    return (
      <>
        <Spinner label="Running" />
        <b>{questions.length > 0 ? 'The server asks you' : 'Running…'}</b>
        <Elapsed since={startedAt} />
      </>
    );
  }
  return (
    <>
      <OutcomeBadge outcome={outcome} />
      <span>{durationInWords(outcome.durationMs)}</span>
    </>
  );
}

/**
 * Says whether this result meets the rule of the hook that is being tried. A tool's error gets no verdict, because it
 * fails the hook whatever the rule says.
 */
function RuleVerdict({ call: { request, outcome } }: { call: TriedCall }): ReactNode {
  if (!request.expect || outcome?.type !== 'result' || outcome.result.isError) return null;
  if (outcome.unmet) return <Callout tone="danger">The hook would fail. {outcome.unmet}</Callout>;
  return <Callout tone="success">The hook would pass: {ruleInWords(request.expect.rule)}.</Callout>;
}

/** The first line is Runsheet's message. The rest is the server's output. */
function Failure({ message }: { message: string }): ReactNode {
  const [cause, ...output] = message.split('\n');
  return (
    <>
      <Callout tone="danger">{cause}</Callout>
      {output.length > 0 && <CodeBlock>{output.join('\n')}</CodeBlock>}
    </>
  );
}

function progressInWords({ message, progress, total }: NonNullable<TriedCall['progress']>): string {
  const counts = [progress, total].filter((count) => count !== undefined);
  return message ?? counts.join(' of ');
}

interface CallViewProps {
  call: TriedCall | undefined;
  resultFields?: StepResultFields;
  onAnswer(id: string, answer: ElicitationAnswer): void;
}

export function CallView({ call, resultFields, onAnswer }: CallViewProps): ReactNode {
  if (!call) {
    return (
      <EmptyState icon={Play} title="Not run yet">
        Press Run to see what the agent would get back.
      </EmptyState>
    );
  }
  const { outcome, progress, questions, request } = call;
  const [question] = questions;
  const hasWholeResult = outcome?.type === 'result' && !outcome.result.isError && !outcome.result.cut;
  return (
    <>
      <div className={styles.verdict} role="status">
        <CallStatus call={call} />
      </div>
      <RuleVerdict call={call} />
      {!outcome && progress && (
        <div className={styles.progress}>
          {progress.total ? <progress aria-label="Progress" value={progress.progress} max={progress.total} /> : null}
          {progressInWords(progress)}
        </div>
      )}
      {question && (
        <Question key={question.id} question={question} onAnswer={(answer) => onAnswer(question.id, answer)} />
      )}
      {outcome?.type === 'cancelled' && <p>The server was asked to stop. What it had already done is not undone.</p>}
      {outcome?.type === 'error' && <Failure message={outcome.message} />}
      {resultFields && hasWholeResult && (
        <PickFields
          structuredContent={outcome.result.structuredContent}
          text={outcome.text}
          resultFields={resultFields}
        />
      )}
      {outcome?.type === 'result' && <ResultView result={outcome.result} />}
      {outcome && (
        <Disclosure title="What was sent">
          <CodeBlock>{JSON.stringify({ name: request.tool, arguments: request.arguments }, null, 2)}</CodeBlock>
        </Disclosure>
      )}
    </>
  );
}
