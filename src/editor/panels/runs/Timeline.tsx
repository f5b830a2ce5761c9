import { Check, ChevronRight, CircleDot, Minus, RotateCw, X } from 'lucide-react';
import { type ReactNode, use, useMemo } from 'react';
import type { RunRecord, RunUsage } from '../../../server/contract.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { titleOf } from '../../../workflow/node.ts';
import { isLive } from '../../../workflow/run-status.ts';
import { currentWorkflow } from '../../store/document.ts';
import { useExpanded } from '../../store/expanded.ts';
import { Badge } from '../../ui/Feedback.tsx';
import { counted } from '../../ui/format.ts';
import { CallRow, HookRow, StepLink, StepRow } from './EntryRows.tsx';
import { entriesOf, type Fold, type RunEntry, type RunRow, rowsOf } from './folds.ts';
import { errorOf, hasFailed, PageContext, pageFactsOf } from './page-facts.ts';
import styles from './Runs.module.css';
import { useRuns } from './watch.ts';

interface TimelineProps {
  run: RunRecord;
  usage?: RunUsage;
}

/** Step reports and hook executions, in the order in which they happened. */
export function Timeline({ run, usage }: TimelineProps): ReactNode {
  const workflowAtRun = useRuns((state) => state.workflowAtRun);
  // The workflow gives the titles of the steps that have no entry yet.
  const workflow = useExpanded(workflowAtRun ?? currentWorkflow());
  const entries = useMemo(() => entriesOf(run), [run]);
  const facts = useMemo(() => pageFactsOf(run, entries, usage), [run, entries, usage]);
  const latestIfLive = isLive(run) ? entries.at(-1) : undefined;
  const pendingStepIds = [...run.current, ...(run.ahead ?? [])];
  return (
    <PageContext value={facts}>
      <ol aria-label="What happened">
        <Rows rows={rowsOf(entries)} allEntries={entries} latestIfLive={latestIfLive} />
        {pendingStepIds.map((id) => {
          const node = nodesById(workflow).get(id);
          return (
            <li key={id} className={styles.row}>
              {isLive(run) ? <CircleDot className={styles.accent} /> : <Minus />}
              <StepLink nodeId={id} title={node ? titleOf(node) : id} />
              <span className={styles.note}>{pendingLabel(run, id)}</span>
            </li>
          );
        })}
      </ol>
    </PageContext>
  );
}

/**
 * The label of a step that has no report yet. A step that is not current is one that the agent may have started
 * without a report being due.
 */
function pendingLabel(run: RunRecord, id: string): string {
  if (!isLive(run)) return 'Never reported';
  return run.current.includes(id) ? 'In progress' : 'May have begun';
}

interface RowContext {
  allEntries: RunEntry[];
  /** The last entry of a live run. The folds around it are open. */
  latestIfLive?: RunEntry;
}

function Rows({ rows, ...context }: RowContext & { rows: RunRow[] }): ReactNode {
  return rows.map((row) => <AnyRow key={row.key} row={row} {...context} />);
}

function AnyRow({ row, ...context }: RowContext & { row: RunRow }): ReactNode {
  switch (row.type) {
    case 'fold':
      return <FoldRow fold={row} {...context} />;
    case 'step':
      return <StepRow entryKey={row.key} step={row.step} />;
    case 'hook':
      return <HookRow entryKey={row.key} hook={row.hook} />;
    case 'call':
      return <CallRow call={row.call} />;
    case 'resumed':
      return <ResumedRow stopReason={isShownElsewhere(row.after, context.allEntries) ? undefined : row.after} />;
  }
}

/** Whether the row of a step or a hook already shows the error for which the run had stopped. */
function isShownElsewhere(reason: string | undefined, entries: RunEntry[]): boolean {
  return entries.map(errorOf).some((error) => error && reason?.endsWith(error));
}

function ResumedRow({ stopReason }: { stopReason?: string }): ReactNode {
  return (
    <li className={styles.row}>
      <RotateCw className={styles.accent} />
      <span className={styles.title}>Resumed</span>
      {stopReason && <p className={styles.output}>It had stopped: {stopReason}</p>}
    </li>
  );
}

/** A row that opens to show the entries of one item of a for-each, or of one attempt. */
function FoldRow({ fold, ...context }: RowContext & { fold: Fold }): ReactNode {
  const { unresolvedKeys } = use(PageContext);
  const { title, entries, rows } = fold;
  const isUnresolved = entries.some(({ key }) => unresolvedKeys.has(key));
  const isLatest = entries.some((entry) => entry === context.latestIfLive);
  // An item's row shows only a failure that no later attempt has fixed. An attempt's row shows any failure in it.
  const isFailed = isUnresolved || (fold.by === 'attempt' && entries.some(hasFailed));
  return (
    <li aria-label={title}>
      <details open={isUnresolved || isLatest}>
        <summary className={styles.row}>
          <FoldIcon isFailed={isFailed} isLatest={isLatest} />
          <span className={styles.title}>
            {title} <ChevronRight className={styles.more} />
          </span>
          {isFailed && <Badge tone="danger">Failed</Badge>}
          <span className={styles.note}>{counted(entries.filter(({ type }) => type === 'step').length, 'step')}</span>
        </summary>
        <ol className={styles.fold}>
          <Rows rows={rows} {...context} />
        </ol>
      </details>
    </li>
  );
}

function FoldIcon({ isFailed, isLatest }: { isFailed: boolean; isLatest: boolean }): ReactNode {
  if (isFailed) return <X className={styles.danger} />;
  return isLatest ? <CircleDot className={styles.accent} /> : <Check className={styles.success} />;
}
