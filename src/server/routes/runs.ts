import { Type } from '@sinclair/typebox';
import type { RunSummary } from '../../engine/state.ts';
import { gitFact } from '../../project/git.ts';
import { watchChanges } from '../../project/watch.ts';
import { runsOfWorkflow } from '../../runs/history.ts';
import { maskedSample } from '../../runs/redact.ts';
import { storedRuns } from '../../runs/store.ts';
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
    /** Gives the workflow's runs, the newest first, and the one that was asked for in full. */
    'GET runs': withQuery(['file', 'id', 'name', 'run'], (asked) => {
      const runs = runsOfWorkflow(root, asked);
      return { runs: runs.map(summaryOf), run: runs.find(({ id }) => id === asked.run) };
    }),
  };
}

function summaryOf({ id, workflow, status, reason, startedAt, updatedAt }: RunSummary): RunSummary {
  return { id, workflow, status, reason, startedAt, updatedAt };
}
