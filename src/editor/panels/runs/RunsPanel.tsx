import { ChevronRight, History, Save } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { RunRecord, RunSummary } from '../../../server/contract.ts';
import { isLive, lengthOf } from '../../../workflow/run-status.ts';
import { applyEdit } from '../../store/document.ts';
import { useIsTracked } from '../../store/expanded.ts';
import { dialogOnDemand } from '../../store/on-demand.tsx';
import { Button } from '../../ui/Button.tsx';
import { Badge, Callout, EmptyState, Spinner } from '../../ui/Feedback.tsx';
import styles from './Runs.module.css';
import { STATUSES } from './statuses.ts';
import { Timeline } from './Timeline.tsx';
import { chooseRun, useRuns } from './watch.ts';

const SaveRunDialog = dialogOnDemand(() => import('../rehearsal/SaveRunDialog.tsx'));

const STARTED = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export function RunHistory(): ReactNode {
  const { runs, chosenId, shown, failure } = useRuns();
  const tracked = useIsTracked();
  return (
    <>
      {failure && <Callout tone="danger">{failure}</Callout>}
      {!runs && !failure && <Spinner label="Reading the history" />}
      {!tracked && (
        <EmptyState
          icon={History}
          title="Runs are not tracked"
          action={
            <Button variant="primary" onClick={() => applyEdit((workflow) => ({ ...workflow, tracking: true }))}>
              Track runs
            </Button>
          }
        >
          With tracking on, the agent reports each step, and the canvas shows the path that it takes. A workflow with
          hooks or a required command is always tracked, with fewer reports.
        </EmptyState>
      )}
      {tracked && runs?.length === 0 && (
        <EmptyState icon={History} title="No runs yet">
          A run shows here and on the canvas as it goes.
        </EmptyState>
      )}
      <ul className={styles.runs}>
        {runs?.map((run) => (
          <li key={run.id} aria-label={`Run ${run.id}`}>
            <RunButton run={run} isChosen={run.id === chosenId} />
            {run.id === chosenId && shown?.id === run.id && (
              <>
                <Timeline run={shown} />
                {(shown.status === 'completed' || shown.status === 'failed') && <SaveAsScenario run={shown} />}
              </>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}

function SaveAsScenario({ run }: { run: RunRecord }): ReactNode {
  const [isSaving, setSaving] = useState(false);
  return (
    <div className={styles.save}>
      <Button size="small" icon={Save} onClick={() => setSaving(true)}>
        Save as scenario
      </Button>
      {isSaving && <SaveRunDialog run={run} onClose={() => setSaving(false)} />}
    </div>
  );
}

function RunButton({ run, isChosen }: { run: RunSummary; isChosen: boolean }): ReactNode {
  const { label, tone } = STATUSES[run.status];
  const started = new Date(run.startedAt);
  return (
    <button
      type="button"
      className={styles.run}
      aria-expanded={isChosen}
      onClick={() => chooseRun(isChosen ? undefined : run.id)}
    >
      <ChevronRight />
      <span className={styles.title}>{STARTED.format(started)}</span>
      <span className={styles.note}>
        <code>{run.id}</code>
        {!isLive(run) && ` · ${lengthOf(run)}`}
      </span>
      <Badge tone={tone}>{label}</Badge>
    </button>
  );
}
