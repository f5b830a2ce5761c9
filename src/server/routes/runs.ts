import { Type } from '@sinclair/typebox';
import type { RunSummary } from '../../engine/record.ts';
import { canResume } from '../../engine/recovery.ts';
import { gitFact } from '../../project/git.ts';
import { watchChanges } from '../../project/watch.ts';
import { measureRuns } from '../../runs/figures.ts';
import { readHistory, readStoredRuns, runsOfWorkflow } from '../../runs/history.ts';
import { maskedSample } from '../../runs/redact.ts';
import { readRevision } from '../../runs/revisions.ts';
import { storedRuns } from '../../runs/runs-folder.ts';
import { summarize } from '../../runs/summary.ts';
import { readWholeOutput } from '../../runs/whole-output.ts';
import { UserError } from '../../workflow/errors.ts';
import { isLive } from '../../workflow/run-status.ts';
import { type ServerContext, withBody, withQuery } from '../route.ts';

export function runRoutes({ root, publish, onClose }: ServerContext) {
  // Other processes write the runs.
  onClose(
    watchChanges(
      () => storedRuns(root),
      () => publish('runs'),
    ),
  );
  return {
    /** What a hook's `git` variables would be now. */
    'GET git': withQuery([], () => ({ user: gitFact(root, 'user'), branch: gitFact(root, 'branch') })),
    /** Masks the secrets in a real result, before a scenario may keep it. */
    'POST samples/mask': withBody({ sample: Type.Unknown() }, ({ sample }) => ({ sample: maskedSample(root, sample) })),
    /**
     * `file`, `id` and `name` identify the workflow. Gives a summary of each of its runs, the newest first, and the whole
     * record of the one whose id is `run`.
     */
    'GET runs': withQuery(['file', 'id', 'name', 'run'], ({ run: runId, ...workflow }) => {
      const stored = readStoredRuns(root);
      const runs = runsOfWorkflow(root, workflow, stored);
      const run = runs.find(({ id }) => id === runId);
      const hasStopped = run !== undefined && !isLive(run);
      const isResumable = hasStopped && stored.some((one) => one.record.id === runId && canResume(one));
      return { runs: runs.map(summaryOf), run, canResume: isResumable };
    }),
    'GET runs/revision': withQuery(['revision'], ({ revision }) => ({ workflow: readRevision(root, revision) })),
    'GET runs/usage': withQuery(['run'], async ({ run }) => {
      const records = readHistory(root).filter(({ id }) => id === run);
      const [measured] = await measureRuns(root, records);
      return { usage: measured?.usage };
    }),
    'GET runs/output': withQuery(['run', 'entry'], ({ run, entry }) => {
      const output = readWholeOutput(root, run, Number(entry));
      if (output === undefined) throw new UserError('notFound', 'The whole output is kept only for the latest runs.');
      return { output };
    }),
    'GET runs/summary': withQuery(['file', 'id', 'name'], async (workflow) => ({
      revisions: summarize(await measureRuns(root, runsOfWorkflow(root, workflow))),
    })),
  };
}

function summaryOf({ id, workflow, status, reason, startedAt, updatedAt }: RunSummary): RunSummary {
  return { id, workflow, status, reason, startedAt, updatedAt };
}
