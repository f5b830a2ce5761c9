import { ChartColumn, History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { RunSummary } from '../../../server/contract.ts';
import { isLive, lengthOf } from '../../../workflow/run-status.ts';
import { applyEdit } from '../../store/document.ts';
import { useIsTracked } from '../../store/expanded.ts';
import { Button } from '../../ui/Button.tsx';
import { Badge, Callout, EmptyState, Spinner } from '../../ui/Feedback.tsx';
import { counted } from '../../ui/format.ts';
import { RunPage } from './RunPage.tsx';
import styles from './Runs.module.css';
import { SummaryPage } from './SummaryPage.tsx';
import { STATUSES, startTimeOf } from './statuses.ts';
import { chooseRun, useRuns } from './watch.ts';

/** The list of the workflow's runs, the page of one run, or their summary. */
export function RunHistory(): ReactNode {
  const { runs, chosenId, shown, failure } = useRuns();
  const [showsSummary, setShowsSummary] = useState(false);
  const endedCount = runs?.filter((run) => !isLive(run)).length ?? 0;
  // The key changes when another run ends, so that the summary is loaded again.
  if (showsSummary) return <SummaryPage key={endedCount} onBack={() => setShowsSummary(false)} />;
  if (shown && shown.id === chosenId && !failure) return <RunPage key={shown.id} run={shown} />;
  return (
    <RunList runs={runs} failure={failure} hasSummary={endedCount > 0} onShowSummary={() => setShowsSummary(true)} />
  );
}

interface RunListProps {
  /** Undefined until the history has been read. */
  runs?: RunSummary[];
  failure?: string;
  hasSummary: boolean;
  onShowSummary(): void;
}

function RunList({ runs, failure, hasSummary, onShowSummary }: RunListProps): ReactNode {
  return (
    <div className={styles.scrolled}>
      {failure && <Callout tone="danger">{failure}</Callout>}
      {!runs && !failure && <Spinner label="Reading the history" />}
      {runs?.length === 0 && (
        <EmptyState icon={History} title="No runs yet">
          A run shows here and on the canvas as it goes.
        </EmptyState>
      )}
      {runs && hasSummary && (
        <div className={styles.bar}>
          <p className={styles.note}>{counted(runs.length, 'run')}</p>
          <Button size="small" icon={ChartColumn} onClick={onShowSummary}>
            Summary
          </Button>
        </div>
      )}
      <ul className={styles.runs}>
        {runs?.map((run) => (
          <li key={run.id} aria-label={`Run ${run.id}`}>
            <RunButton run={run} />
          </li>
        ))}
      </ul>
      <TrackingOffer />
    </div>
  );
}

function TrackingOffer(): ReactNode {
  if (useIsTracked()) return null;
  return (
    <div className={styles.bar}>
      <p className={styles.note}>Runs that you start in a terminal are not tracked, so they are not listed.</p>
      <Button size="small" onClick={() => applyEdit((workflow) => ({ ...workflow, tracking: true }))}>
        Track runs
      </Button>
    </div>
  );
}

function RunButton({ run }: { run: RunSummary }): ReactNode {
  const { label, tone } = STATUSES[run.status];
  return (
    <button type="button" className={styles.run} onClick={() => chooseRun(run.id)}>
      <span className={styles.title}>{startTimeOf(run)}</span>
      <span className={styles.note}>
        <code>{run.id}</code>
        {!isLive(run) && ` · ${lengthOf(run)}`}
      </span>
      <Badge tone={tone}>{label}</Badge>
    </button>
  );
}
