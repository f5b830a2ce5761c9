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

/** Groups the moves by how many steps of the path had finished when they were made. Each move keeps its index. */
function groupByPathLength(played: PlayedMove[]): Map<number, [number, PlayedMove][]> {
  // `pathLength` is -1 for a move made before the start had finished, such as the answer to a hook at the start.
  return groupBy(played.entries(), ([, { pathLength }]) => Math.max(0, pathLength));
}

/**
 * The rows of the hooks that ended without a move. For example, a hook whose variable has no value fails before the
 * user is asked about it.
 */
function unansweredHookRows(hooks: HookExecution[]): Row[] {
  const ended = hooks.filter(({ status }) => status === 'failed' || status === 'skipped');
  return ended.map((hook) => hookRow(hook));
}

/** Lists the steps in the order of the path. Each is followed by the hooks, tool calls and stops before the next. */
function rowsOf({ simulation, played }: Rehearsal): Row[] {
  const { steps, hooks } = simulation.record;
  const movesByPathLength = groupByPathLength(played);
  // A hook leaves this map when a move gives it a row. Those that remain are listed at the end.
  const hooksWithoutRow = new Map(hooks.map((hook) => [hook.number, hook]));
  // An answer is given before its step finishes, so its move's index waits here until that step gets its row.
  const answerIndexByStep = new Map<string, number>();
  const rows: Row[] = [];

  function addMovesAt(pathLength: number): void {
    for (const [moveIndex, { pending, move, guardRefusal }] of movesByPathLength.get(pathLength) ?? []) {
      if (pending.kind === 'hook') {
        const hook = hooksWithoutRow.get(pending.execution);
        if (hook) rows.push(hookRow(hook, moveIndex));
        hooksWithoutRow.delete(pending.execution);
      } else if ('answer' in move) {
        // An answer has no row of its own. It makes the row of its step clickable.
        answerIndexByStep.set(pending.id, moveIndex);
      } else {
        rows.push(actionRow(move, moveIndex, guardRefusal));
      }
    }
  }

  let pathLength = 0;
  addMovesAt(pathLength);
  const stepsAfterStart = steps.slice(1);
  for (const step of stepsAfterStart) {
    rows.push(stepRow(step, answerIndexByStep.get(step.nodeId)));
    // The answer belongs to this visit only, and a loop may come to the step again.
    answerIndexByStep.delete(step.nodeId);
    // A skipped step is not part of the path.
    if (step.skipped) continue;
    pathLength++;
    addMovesAt(pathLength);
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
