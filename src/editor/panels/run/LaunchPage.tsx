import { CircleStop, Play, RotateCw, SendHorizontal } from 'lucide-react';
import { type FormEvent, type ReactNode, useEffect, useState } from 'react';
import type { LaunchEntry, LaunchView, RunSummary } from '../../../server/contract.ts';
import { costInWords, isLive } from '../../../workflow/run-status.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Badge, Callout, Spinner } from '../../ui/Feedback.tsx';
import { TextArea } from '../../ui/Field.tsx';
import { submitOnEnter } from '../../ui/submit-on-enter.ts';
import { useOneAtATime } from '../../ui/use-one-at-a-time.ts';
import { STATUSES } from '../runs/statuses.ts';
import { Timeline } from '../runs/Timeline.tsx';
import { chooseRun, useRuns } from '../runs/watch.ts';
import { resumeRun, sendReply, stopRun } from './actions.ts';
import { Conversation } from './Conversation.tsx';
import { resumeLabel, statusOf } from './launch-status.ts';
import { PromptCard } from './PromptCard.tsx';
import styles from './Run.module.css';
import { isBusy, showStartForm, useLaunch } from './store.ts';
import { useResumeCheck } from './use-resume-check.ts';

/** One press of Run: its status, what has been said and done, and what the agent needs from the user. */
export function LaunchPage({ launch }: { launch: LaunchView }): ReactNode {
  const { runId, hasAgent, phase, prompts, entries } = launch;
  const runSummary = useRuns(({ runs }) => runs?.find(({ id }) => id === runId));
  const fullRecord = useRuns(({ shown }) => (shown?.id === runId ? shown : undefined));
  useEffect(() => {
    if (runId) chooseRun(runId);
  }, [runId]);
  const readFailure = useLaunch((state) => state.failure);
  // After a failed read from the server, `launch` may be out of date. That does not matter once it has ended.
  if (readFailure && phase !== 'ended') return <LostLaunch entries={entries} failure={readFailure} />;
  const [prompt] = prompts;
  return (
    <>
      <StatusBar launch={launch} run={runSummary} />
      <div className={styles.scroller}>
        <div className={styles.content}>
          {/* With no agent there is no conversation to show the progress, so the run's timeline shows it. */}
          {!hasAgent && fullRecord && <Timeline run={fullRecord} />}
          <Conversation entries={entries} />
          {phase === 'working' && <Spinner label="Working" />}
          {runSummary && <StopReason run={runSummary} entries={entries} />}
        </div>
      </div>
      {prompt && <PromptCard key={prompt.id} prompt={prompt} waitingCount={prompts.length - 1} />}
      {hasAgent && phase !== 'ended' && <ReplyForm canSend={phase !== 'asking'} />}
    </>
  );
}

/**
 * Shown when the server cannot be reached during a run. It has the conversation so far, but no status, since that is no
 * longer known. `failure` then tells the user to start Runsheet again.
 */
function LostLaunch({ entries, failure }: { entries: LaunchEntry[]; failure: string }): ReactNode {
  return (
    <div className={styles.scroller}>
      <div className={styles.content}>
        <Conversation entries={entries} />
        <Callout tone="danger">{failure} If the run was interrupted, you can then resume it from History.</Callout>
      </div>
    </div>
  );
}

/** Why the run has stopped, unless a notice in the conversation says so already. */
function StopReason({ run, entries }: { run: RunSummary; entries: LaunchEntry[] }): ReactNode {
  const isInConversation = entries.some((entry) => entry.type === 'notice' && entry.text === run.reason);
  if (isLive(run) || !run.reason || isInConversation) return null;
  return (
    <Callout tone={STATUSES[run.status].tone}>
      <p className={styles.text}>{run.reason}</p>
    </Callout>
  );
}

/** The label of the button that resumes the run. Returns undefined if the run cannot be resumed now. */
function useResumeText(run: RunSummary | undefined, canStart: boolean): string | undefined {
  // `canResume` describes the shown run, which may be another one.
  const hasResumableRecord = useRuns(({ canResume, shown }) => canResume && shown?.id === run?.id);
  // The run must also still fit the workflow.
  const runIdToCheck = canStart && hasResumableRecord ? run?.id : undefined;
  const { offersResume } = useResumeCheck(runIdToCheck);
  return offersResume ? resumeLabel(run) : undefined;
}

function StatusBar({ launch, run }: { launch: LaunchView; run?: RunSummary }): ReactNode {
  const isStarting = useLaunch((state) => state.isStarting);
  const { label, tone } = statusOf(launch, run);
  const canStart = !isBusy(launch);
  const resumeText = useResumeText(run, canStart);
  return (
    <div className={styles.status}>
      <span className={styles.summary}>
        <Badge tone={tone} role="status">
          {label}
        </Badge>
        {launch.costUsd !== undefined && (
          <span className="note" title="Claude Code’s own estimate, up to the end of its last turn">
            {costInWords(launch.costUsd)}
          </span>
        )}
      </span>
      {run && resumeText && (
        <Button size="small" variant="primary" icon={RotateCw} disabled={isStarting} onClick={() => resumeRun(run.id)}>
          {resumeText}
        </Button>
      )}
      {canStart && (
        <Button size="small" icon={Play} onClick={showStartForm}>
          New run
        </Button>
      )}
      {launch.phase !== 'ended' && <StopButton />}
    </div>
  );
}

function StopButton(): ReactNode {
  const [isStopping, setStopping] = useState(false);
  async function stop(): Promise<void> {
    setStopping(true);
    await stopRun();
    setStopping(false);
  }
  return (
    <Button size="small" icon={CircleStop} disabled={isStopping} onClick={stop}>
      {isStopping ? 'Stopping…' : 'Stop'}
    </Button>
  );
}

/**
 * The field for replying to the agent. While a prompt is open, only sending is disabled. Removing the field would take
 * away its focus, and the letters that the user types next would act as shortcuts.
 */
function ReplyForm({ canSend }: { canSend: boolean }): ReactNode {
  const reply = useLaunch((state) => state.reply);
  const send = useOneAtATime(sendReply);
  function submit(event: FormEvent): void {
    event.preventDefault();
    void send();
  }
  return (
    <form className={styles.reply} onSubmit={submit} onKeyDown={submitOnEnter}>
      <TextArea
        rows={1}
        aria-label="Reply to the agent"
        placeholder="Reply to the agent"
        value={reply}
        onChange={({ target }) => useLaunch.setState({ reply: target.value })}
      />
      <IconButton type="submit" icon={SendHorizontal} label="Send" disabled={!canSend || reply.trim() === ''} />
    </form>
  );
}
