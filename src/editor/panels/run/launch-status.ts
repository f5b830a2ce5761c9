import type { LaunchView, RunSummary } from '../../../server/contract.ts';
import { isLive } from '../../../workflow/run-status.ts';
import type { Tone } from '../../ui/notices.ts';
import { STATUSES } from '../runs/statuses.ts';

type RunWithStatus = Pick<RunSummary, 'status'>;

/**
 * The badge of a launch. It says Completed only if the run's record does, because an agent may exit normally without
 * having done the work.
 */
export function statusOf({ phase, runId }: LaunchView, run: RunWithStatus | undefined): { label: string; tone: Tone } {
  // An open prompt blocks the agent, so it is shown even if the run is over.
  if (phase === 'asking') return { label: 'Needs your answer', tone: 'warning' };
  if (run && !isLive(run)) return STATUSES[run.status];
  // An idle agent has ended its turn, and waits for the user's next message.
  if (phase === 'idle') return { label: 'Needs your reply', tone: 'warning' };
  if (phase === 'working') return { label: runId ? 'Running' : 'Starting', tone: 'accent' };
  return { label: runId ? 'Ended' : 'Did not start', tone: 'neutral' };
}

/** Returns undefined if the run cannot be continued. */
export function resumeLabel(run: RunWithStatus | undefined): string | undefined {
  if (run?.status === 'failed') return 'Retry';
  if (run?.status === 'interrupted') return 'Resume';
  return undefined;
}
