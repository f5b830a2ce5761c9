import { Hono } from 'hono';
import { storedRuns } from '../../runs/files.ts';
import { readHistory } from '../../runs/history.ts';
import type { RunRecord, RunSummary } from '../../runs/types.ts';
import type { Routes } from '../context.ts';

export type { HookExecution, RunRecord, RunStatus, RunSummary, StepReport } from '../../runs/types.ts';

const INTERVAL_MS = 250;

/** The reply to `GET /api/runs?workflow=ID&run=ID`. Any change publishes `{topic: 'runs'}`. */
export interface RunsReply {
  /** The newest first. */
  runs: RunSummary[];
  /** The run that was asked for. */
  run?: RunRecord;
}

export const routes: Routes = ({ root, events, onClose }) => {
  function stamp(): string {
    try {
      return JSON.stringify(storedRuns(root));
    } catch {
      // Whoever asks for the runs is told why they cannot be read.
      return '';
    }
  }

  // Other processes write the runs. Polling also works where file events do not, and before the folder exists.
  let before = stamp();
  const timer = setInterval(() => {
    const now = stamp();
    if (now !== before) events.publish({ topic: 'runs' });
    before = now;
  }, INTERVAL_MS).unref();
  onClose(() => clearInterval(timer));

  return new Hono().get('/', (c) => {
    const runs = readHistory(root).filter(({ workflow }) => workflow.id === c.req.query('workflow'));
    return c.json<RunsReply>({
      runs: runs.map(({ id, workflow, status, reason, startedAt, updatedAt }) => ({
        id,
        workflow,
        status,
        reason,
        startedAt,
        updatedAt,
      })),
      run: runs.find(({ id }) => id === c.req.query('run')),
    });
  });
};
