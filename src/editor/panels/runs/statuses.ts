import type { HookExecution, RunStatus } from '../../../server/contract.ts';
import type { Tone } from '../../ui/notices.ts';

export const STATUSES: Record<RunStatus, { label: string; tone: Tone; message: string }> = {
  running: { label: 'Running', tone: 'accent', message: 'A run of this workflow is under way.' },
  waiting: { label: 'Waiting', tone: 'accent', message: 'A run of this workflow is waiting.' },
  completed: { label: 'Completed', tone: 'success', message: 'The run is complete.' },
  failed: { label: 'Failed', tone: 'danger', message: 'The run has failed.' },
  cancelled: { label: 'Cancelled', tone: 'neutral', message: 'The run was cancelled.' },
  interrupted: { label: 'Interrupted', tone: 'warning', message: 'The run was interrupted.' },
};

export const OUTCOMES: Record<HookExecution['status'], { label: string; tone: Tone }> = {
  running: { label: 'Calling', tone: 'accent' },
  waiting: { label: 'With the agent', tone: 'accent' },
  passed: { label: 'Passed', tone: 'success' },
  failed: { label: 'Failed', tone: 'danger' },
  skipped: { label: 'Skipped', tone: 'neutral' },
};

export function startTimeOf({ startedAt }: { startedAt: string }): string {
  const parts = { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' } as const;
  return new Date(startedAt).toLocaleString(undefined, parts);
}
