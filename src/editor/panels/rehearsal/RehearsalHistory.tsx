import { Check, Hand, type LucideIcon, Minus, Wrench, X, Zap } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { HookExecution, StepReport } from '../../../engine/record.ts';
import type { Move, PlayedMove, Rehearsal } from '../../../rehearsal/rehearse.ts';
import { stepFacts } from '../../../workflow/run-status.ts';
import { excerpt, groupBy } from '../../../workflow/values.ts';
import { Badge } from '../../ui/Feedback.tsx';
import { counted } from '../../ui/format.ts';
import styles from './Rehearsal.module.css';
import { goBackTo } from './session.ts';

const MAX_ROWS = 200;
const MAX_DETAIL_LENGTH = 240;
const MAX_BADGE_LENGTH = 30;

interface Row {
  key: string;
  icon: LucideIcon;
  title: string;
  tone?: 'success' | 'danger';
  /** The branch that the step took, or "Skipped". */
  badge?: string;
  details: (string | undefined)[];
  /** The index of the move that the row shows. A row for something that Runsheet did by itself has none. */
  moveIndex?: number;
}

function stepRow(step: StepReport, moveIndex: number | undefined): Row {
  const { number, title, failed, branch, reason, output } = step;
  // Leaving out `by` drops the label which says that Runsheet did the step itself.
  const facts = stepFacts({ ...step, by: undefined });
  // The branch has its own badge, so an output that only repeats it is left out.
  const shownOutput = output === branch ? undefined : output;
  const row = { key: `step ${number}`, title, details: [...facts, reason, shownOutput], moveIndex };
  if (step.skipped) return { ...row, icon: Minus, badge: 'Skipped' };
  if (failed) return { ...row, icon: X, tone: 'danger', badge: branch };
  return { ...row, icon: Check, tone: 'success', badge: branch };
}

function hookRow({ number, name, status, error, result }: HookExecution, moveIndex?: number): Row {
  const details = [status === 'skipped' ? 'Skipped' : undefined, error ?? result];
  const tone = status === 'failed' ? 'danger' : 'success';
  return { key: `hook ${number}`, icon: Zap, title: name, tone, details, moveIndex };
}

/** The row of a tool call or of an attempt to stop. */
function actionRow(move: Move, moveIndex: number, guardRefusal: string | undefined): Row {
  const key = `move ${moveIndex}`;
  if ('call' in move) return { key, moveIndex, icon: Wrench, title: `Call to ${move.call.tool}`, details: [] };
  return { key, moveIndex, icon: Hand, title: 'Tried to stop', details: [guardRefusal] };
}

type HistoryEvent = { step: StepReport; answerMoveIndex?: number } | (PlayedMove & { moveIndex: number });

/** Merges the finished steps, apart from Start, and the user's moves into one list, in the order that they happened. */
function eventsInOrder({ simulation, played }: Rehearsal): HistoryEvent[] {
  const moves = played.map((playedMove, moveIndex) => ({ ...playedMove, moveIndex }));
  // `pathLength` counts the steps after Start that had run before the move. It is -1 while Start's own hooks run.
  const movesByStepsRun = groupBy(moves, ({ pathLength }) => Math.max(0, pathLength));
  const events: HistoryEvent[] = [...(movesByStepsRun.get(0) ?? [])];
  let stepsRun = 0;
  for (const step of simulation.record.steps.slice(1)) {
    events.push({ step });
    if (step.skipped) continue;
    stepsRun++;
    events.push(...(movesByStepsRun.get(stepsRun) ?? []));
  }
  return events;
}

/**
 * The rows of the hooks that ended without a move. For example, a hook whose variable has no value fails before the
 * user is asked about it.
 */
function unansweredHookRows(hooks: HookExecution[]): Row[] {
  const ended = hooks.filter(({ status }) => status === 'failed' || status === 'skipped');
  return ended.map((hook) => hookRow(hook));
}

/** The user's answer for a step has no row. This takes it out, and gives its index to the step that it answered. */
function withAnswersInSteps(events: HistoryEvent[]): HistoryEvent[] {
  const answerIndexByStep = new Map<string, number>();
  const remaining: HistoryEvent[] = [];
  for (const event of events) {
    if ('step' in event) {
      remaining.push({ ...event, answerMoveIndex: answerIndexByStep.get(event.step.nodeId) });
      // The answer belongs to this visit only, and a loop may come to the step again.
      answerIndexByStep.delete(event.step.nodeId);
      continue;
    }
    const isAnswerForStep = event.pending.kind !== 'hook' && 'answer' in event.move;
    if (isAnswerForStep) answerIndexByStep.set(event.pending.id, event.moveIndex);
    else remaining.push(event);
  }
  return remaining;
}

/** Gives a row to each step, hook, tool call and attempt to stop. */
function rowsOf(rehearsal: Rehearsal): Row[] {
  const hooksWithoutRow = new Map(rehearsal.simulation.record.hooks.map((hook) => [hook.number, hook]));
  const rows: Row[] = [];
  for (const event of withAnswersInSteps(eventsInOrder(rehearsal))) {
    if ('step' in event) {
      rows.push(stepRow(event.step, event.answerMoveIndex));
    } else if (event.pending.kind === 'hook') {
      const hook = hooksWithoutRow.get(event.pending.execution);
      if (hook) rows.push(hookRow(hook, event.moveIndex));
      hooksWithoutRow.delete(event.pending.execution);
    } else {
      rows.push(actionRow(event.move, event.moveIndex, event.guardRefusal));
    }
  }
  return [...rows, ...unansweredHookRows([...hooksWithoutRow.values()])];
}

/** Lists what has happened so far. Clicking a row that the user answered goes back to that moment. */
export function RehearsalHistory({ rehearsal }: { rehearsal: Rehearsal }): ReactNode {
  const rows = useMemo(() => rowsOf(rehearsal), [rehearsal]);
  if (rows.length === 0) return null;
  return (
    <section className="stack" aria-label="So far">
      <h3>So far</h3>
      {rows.length > MAX_ROWS && <p className="note">Not shown: {counted(rows.length - MAX_ROWS, 'earlier row')}.</p>}
      <ol>
        {rows.slice(-MAX_ROWS).map((row) => (
          <HistoryRow key={row.key} row={row} onGoBack={(moveIndex) => goBackTo(rehearsal, moveIndex)} />
        ))}
      </ol>
    </section>
  );
}

function HistoryRow({ row, onGoBack }: { row: Row; onGoBack(moveIndex: number): void }): ReactNode {
  const { icon: Icon, title, tone, badge, details, moveIndex } = row;
  const detail = details.filter(Boolean).join(' · ');
  return (
    <li className={styles.row}>
      <Icon className={tone && styles[tone]} />
      {moveIndex === undefined ? (
        <span className={styles.title}>{title}</span>
      ) : (
        <button type="button" className={styles.title} title="Go back to here" onClick={() => onGoBack(moveIndex)}>
          {title}
        </button>
      )}
      {tone === 'danger' && <Badge tone="danger">Failed</Badge>}
      {badge && <Badge>{excerpt(badge, MAX_BADGE_LENGTH)}</Badge>}
      {detail && <p className={styles.detail}>{excerpt(detail, MAX_DETAIL_LENGTH)}</p>}
    </li>
  );
}
