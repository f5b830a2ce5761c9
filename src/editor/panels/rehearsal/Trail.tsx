import { Check, Hand, type LucideIcon, Wrench, X, Zap } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { HookExecution, StepReport } from '../../../engine/state.ts';
import type { Rehearsal } from '../../../rehearsal/rehearse.ts';
import { stepFacts } from '../../../workflow/run-status.ts';
import { excerpt, groupBy } from '../../../workflow/values.ts';
import { Badge } from '../../ui/Feedback.tsx';
import { counted } from '../../ui/format.ts';
import styles from './Rehearsal.module.css';
import { goBackTo } from './session.ts';

const MAX_ROWS = 200;
const MAX_DETAIL = 240;

interface Row {
  key: string;
  icon: LucideIcon;
  title: string;
  failed?: boolean;
  branch?: string;
  details: (string | undefined)[];
  /** How many moves come before the one that it shows. What Runsheet did by itself has none. */
  move?: number;
}

function stepRow(step: StepReport, move: number | undefined): Row {
  const { number, title, failed, branch, reason, output } = step;
  const details = [...stepFacts({ ...step, by: undefined }), reason, output === branch ? undefined : output];
  return { key: `step ${number}`, icon: failed ? X : Check, title, failed, branch, details, move };
}

function hookRow({ number, name, status, error, result }: HookExecution, move?: number): Row {
  const details = [status === 'skipped' ? 'Skipped' : undefined, error ?? result];
  return { key: `hook ${number}`, icon: Zap, title: name, failed: status === 'failed', details, move };
}

/** Steps in the order of the path, each followed by the hooks, tool calls and stops that came before the next. */
function rowsOf({ walk, taken }: Rehearsal): Row[] {
  const { steps, hooks } = walk.record;
  const movesAfter = groupBy(taken.entries(), ([, { at }]) => Math.max(0, at));
  const unlisted = new Map(hooks.map((hook) => [hook.number, hook]));
  const answers = new Map<string, number>();
  const rows: Row[] = [];
  for (const [at, step] of [undefined, ...steps.slice(1)].entries()) {
    if (step) rows.push(stepRow(step, answers.get(step.nodeId)));
    if (step) answers.delete(step.nodeId);
    for (const [index, { ask, move, guard }] of movesAfter.get(at) ?? []) {
      const aside = { key: `move ${index}`, move: index };
      const hook = ask.kind === 'hook' && unlisted.get(ask.execution);
      if (hook && unlisted.delete(hook.number)) rows.push(hookRow(hook, index));
      else if ('call' in move) rows.push({ ...aside, icon: Wrench, title: `Call to ${move.call.tool}`, details: [] });
      else if ('stop' in move) rows.push({ ...aside, icon: Hand, title: 'Tried to stop', details: [guard] });
      else answers.set(ask.id, index);
    }
  }
  // A hook that lacks a value fails without being asked about.
  const unasked = [...unlisted.values()].filter(({ status }) => status === 'failed' || status === 'skipped');
  return [...rows, ...unasked.map((hook) => hookRow(hook))];
}

/** What has happened so far. A row that the user answered leads back to that moment. */
export function Trail({ rehearsal }: { rehearsal: Rehearsal }): ReactNode {
  const rows = useMemo(() => rowsOf(rehearsal), [rehearsal]);
  if (rows.length === 0) return null;
  return (
    <section className="stack" aria-label="So far">
      <h3>So far</h3>
      {rows.length > MAX_ROWS && <p className="note">Not shown: {counted(rows.length - MAX_ROWS, 'earlier row')}.</p>}
      <ol>
        {rows.slice(-MAX_ROWS).map(({ key, icon: Icon, title, failed, branch, details, move }) => (
          <li key={key} className={styles.row}>
            <Icon className={failed ? styles.danger : Icon === Check || Icon === Zap ? styles.success : undefined} />
            {move === undefined ? (
              <span className={styles.title}>{title}</span>
            ) : (
              <button
                type="button"
                className={styles.title}
                title="Go back to here"
                onClick={() => goBackTo(rehearsal, move)}
              >
                {title}
              </button>
            )}
            {failed && <Badge tone="danger">Failed</Badge>}
            {branch && <Badge>{excerpt(branch, 30)}</Badge>}
            {details.some(Boolean) && (
              <p className={styles.detail}>{excerpt(details.filter(Boolean).join(' · '), MAX_DETAIL)}</p>
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}
