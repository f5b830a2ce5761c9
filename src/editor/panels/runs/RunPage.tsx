import { ArrowLeft, Copy, Play, RotateCw, Save } from 'lucide-react';
import { Fragment, type ReactNode, type UIEvent, useEffect, useRef, useState } from 'react';
import { shellWord } from '../../../export/markdown/escape.ts';
import type { RunRecord, RunUsage } from '../../../server/contract.ts';
import { asText } from '../../../workflow/mcp/arguments/fill.ts';
import { isLive, lengthOf } from '../../../workflow/run-status.ts';
import { countInBrief, tokenCount, tokensInFull } from '../../../workflow/tokens.ts';
import { backend } from '../../backend/backend.ts';
import { nowAndOnFocus } from '../../backend/timing.ts';
import { currentWorkflow, useDocument } from '../../store/document.ts';
import { dialogOnDemand } from '../../store/on-demand.tsx';
import { showEarlier, useView } from '../../store/view.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Badge, Callout } from '../../ui/Feedback.tsx';
import { copyText } from '../../ui/transfer.ts';
import { resumeRun } from '../run/actions.ts';
import { resumeLabel } from '../run/launch-status.ts';
import { isBusy, showStartForm, useLaunch } from '../run/store.ts';
import { useResumeCheck } from '../run/use-resume-check.ts';
import { useRevisionOnCanvas } from './drawing.ts';
import { failurePlacesOf } from './overlay-of.ts';
import styles from './Runs.module.css';
import { STATUSES, startTimeOf } from './statuses.ts';
import { Timeline } from './Timeline.tsx';
import { chooseRun, useRuns } from './watch.ts';

const SaveRunDialog = dialogOnDemand(() => import('../rehearsal/SaveRunDialog.tsx'));

/** The list follows a live run while it is scrolled to within this many pixels of its end. */
const FOLLOW_MARGIN = 40;

export function RunPage({ run }: { run: RunRecord }): ReactNode {
  const workflowAtRun = useRuns((state) => state.workflowAtRun);
  const canResume = useRuns((state) => state.canResume);
  const hasChanged = useRevisionOnCanvas(workflowAtRun);
  const usage = useUsage(run);
  const scrolling = useAutoScroll(run);
  const { label, tone } = STATUSES[run.status];
  const failurePlace = failurePlacesOf(run, workflowAtRun ?? currentWorkflow())[0];
  useEffect(() => {
    if (failurePlace !== undefined) useView.setState({ reveal: { nodeId: failurePlace } });
  }, [failurePlace]);

  return (
    <section className={styles.view} aria-label={`Run ${run.id}`}>
      <div className={styles.heading}>
        <div className={styles.bar}>
          <IconButton icon={ArrowLeft} label="All runs" size="small" onClick={() => chooseRun(undefined)} />
          <h3>{startTimeOf(run)}</h3>
          <Badge tone={tone}>{label}</Badge>
        </div>
        <RunFacts run={run} usage={usage} />
        {run.reason && <Callout tone={tone}>{run.reason}</Callout>}
        {canResume && <Resume run={run} />}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
      <div className={styles.scrolled} tabIndex={0} {...scrolling}>
        {run.unwatched && <Callout tone="warning">{run.unwatched}</Callout>}
        <RevisionNote hasChanged={hasChanged} />
        <Inputs inputs={run.inputs} />
        {run.dropped > 0 && <p className={styles.note}>The earliest {run.dropped} entries were dropped.</p>}
        <Timeline run={run} usage={usage} />
        <p className={styles.note}>
          Tool calls, commands and rules were observed. Step reports and verdicts come from the agent, unchecked.
        </p>
        {(run.status === 'completed' || run.status === 'failed') && <SaveAsScenario run={run} />}
      </div>
    </section>
  );
}

/**
 * Loads the tokens that a run used. Reading the agent's transcript is slow, so this waits until the run has ended. The
 * agent writes its last message after that, so the tokens are read again when the window gets the focus.
 */
function useUsage(run: RunRecord): RunUsage | undefined {
  const [usage, setUsage] = useState<RunUsage>();
  useEffect(() => {
    if (isLive(run)) return setUsage(undefined);
    function read(): void {
      backend.local?.runUsage({ run: run.id }).then(
        (reply) => setUsage(reply.usage),
        () => setUsage(undefined),
      );
    }
    return nowAndOnFocus(read);
  }, [run]);
  return usage;
}

/** Scrolls to what failed the run, or keeps a live run's latest step in view unless the user has scrolled away. */
function useAutoScroll(run: RunRecord) {
  const ref = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  useEffect(() => {
    const list = ref.current;
    if (isLive(run) && isFollowing.current) list?.scrollTo({ top: list.scrollHeight });
    list?.querySelector('[data-fatal]')?.scrollIntoView({ block: 'nearest' });
  }, [run]);
  function onScroll({ currentTarget: list }: UIEvent): void {
    isFollowing.current = list.scrollHeight - list.scrollTop - list.clientHeight < FOLLOW_MARGIN;
  }
  return { ref, onScroll };
}

function RunFacts({ run, usage }: { run: RunRecord; usage?: RunUsage }): ReactNode {
  return (
    <p className={styles.facts}>
      <span>{`Run ${run.id}`}</span>
      {!isLive(run) && <span>{lengthOf(run)}</span>}
      {run.revision && <span>{`Revision ${run.revision}`}</span>}
      {run.model && <span>{run.model}</span>}
      {usage && <span title={tokensInFull(usage.total)}>{countInBrief(tokenCount(usage.total))} tokens</span>}
    </p>
  );
}

/** Offers to continue the run, or to start a new one if that is no longer possible. */
function Resume({ run }: { run: RunRecord }): ReactNode {
  const command = useDocument(({ path }) => `runsheet run ${shellWord(path)}`);
  const option = `--resume ${shellWord(run.id)}`;
  const { offersResume, refusal } = useResumeCheck(run.id);
  const isAnotherRunning = useLaunch(({ launch }) => isBusy(launch));
  if (refusal) {
    return (
      <div className={styles.bar}>
        <p className={styles.note}>{refusal}</p>
        <Button size="small" icon={Play} disabled={isAnotherRunning} onClick={showStartForm}>
          New run
        </Button>
      </div>
    );
  }
  if (!offersResume) return null;
  return (
    <div className={styles.bar}>
      <Button
        variant="primary"
        size="small"
        icon={RotateCw}
        disabled={isAnotherRunning}
        onClick={() => resumeRun(run.id)}
      >
        {resumeLabel(run)}
      </Button>
      <code className={styles.command}>
        {command} <span>{option}</span>
      </code>
      <IconButton icon={Copy} label="Copy the command" size="small" onClick={() => copyText(`${command} ${option}`)} />
    </div>
  );
}

function RevisionNote({ hasChanged }: { hasChanged: boolean }): ReactNode {
  const workflowAtRun = useRuns((state) => state.workflowAtRun);
  const showsEarlier = useView(({ earlier }) => earlier !== undefined);
  const hasBegun = useRuns(({ shown }) => Boolean(shown?.done.length));
  // The revision is recorded when a run starts, so a run that has not begun may still get one.
  if (!workflowAtRun && hasBegun) {
    return <p className={styles.note}>Its revision is not known, so it is drawn on the workflow as it is now.</p>;
  }
  if (!hasChanged) return null;
  return (
    <div className={styles.bar}>
      <p className={styles.note}>The workflow has changed since this run.</p>
      <Button size="small" onClick={() => showEarlier(showsEarlier ? undefined : workflowAtRun)}>
        {showsEarlier ? 'Show it as it is now' : 'Show it as it was'}
      </Button>
    </div>
  );
}

function Inputs({ inputs = {} }: Pick<RunRecord, 'inputs'>): ReactNode {
  if (Object.keys(inputs).length === 0) return null;
  return (
    <dl className={styles.inputs} aria-label="Inputs">
      {Object.entries(inputs).map(([name, value]) => (
        <Fragment key={name}>
          <dt>
            Input <code>{name}</code>
          </dt>
          <dd>{asText(value)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

function SaveAsScenario({ run }: { run: RunRecord }): ReactNode {
  const [isSaving, setSaving] = useState(false);
  return (
    <div>
      <Button size="small" icon={Save} onClick={() => setSaving(true)}>
        Save as scenario
      </Button>
      {isSaving && <SaveRunDialog run={run} onClose={() => setSaving(false)} />}
    </div>
  );
}
