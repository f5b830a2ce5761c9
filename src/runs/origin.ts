// Records what a run was made with: the workflow's revision, and the agent's sessions.
import { hasStarted } from '../engine/run.ts';
import type { Workflow } from '../workflow/document.ts';
import { keepRevision } from './revisions.ts';
import type { OpenRun } from './store.ts';

/**
 * Adds the current session to those that the run has been in, unless it is already the latest. `hasOwnPlan` means that
 * the plan was made for this session alone, and does not come from the user's export.
 */
function enterSession({ progress, record, key }: OpenRun, { hasOwnPlan }: { hasOwnPlan?: true } = {}): void {
  const sessions = progress.sessions ?? [];
  if (sessions.at(-1)?.id === key.session) return;
  const earlier = sessions.map((session) => ({ ...session, leftAt: session.leftAt ?? record.updatedAt }));
  progress.sessions = [...earlier, { id: key.session, hasOwnPlan }];
}

/**
 * Records which revision of the workflow the run follows. `workflow` is undefined if that is not known. If a resumed
 * run had another revision so far, that one is kept with the time at which it ended.
 */
function setRevision(run: OpenRun, workflow: Workflow | undefined): void {
  const { record } = run;
  const revision = workflow && keepRevision(run, workflow);
  if (revision === record.revision) return;
  if (hasStarted(run)) {
    const ended = { revision: record.revision, until: new Date().toISOString() };
    record.earlierRevisions = [...(record.earlierRevisions ?? []), ended];
  }
  record.revision = revision;
}

/**
 * Records the session and the revision of a run that Runsheet starts itself. Its plan was just made from `workflow`, so
 * no export needs to be compared with it.
 */
export function recordLaunch(run: OpenRun, workflow: Workflow): void {
  enterSession(run, { hasOwnPlan: true });
  setRevision(run, workflow);
}

/** Records the session and the workflow's revision. Call this before a run starts or is resumed. */
export async function recordOrigin(run: OpenRun): Promise<void> {
  enterSession(run);
  // `recordLaunch` has already recorded the revision for this session.
  if (run.progress.sessions?.at(-1)?.hasOwnPlan) return;
  const { exportedWorkflowOf } = await import('./exported-revision.ts');
  setRevision(run, exportedWorkflowOf(run));
}
