import type { RunSummary } from '../../engine/state.ts';
import { readHistory } from '../../runs/history.ts';
import { storedRuns } from '../../runs/store.ts';
import { type ServerContext, withQuery } from '../route.ts';

const INTERVAL_MS = 250;

export function runRoutes({ root, publish, onClose }: ServerContext) {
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
    if (now !== before) publish('runs');
    before = now;
  }, INTERVAL_MS).unref();
  onClose(() => clearInterval(timer));

  return {
    /** Takes two ids. Gives the workflow's runs, the newest first, and the one that was asked for in full. */
    'GET runs': withQuery(['workflow', 'run'], (asked) => {
      const runs = readHistory(root).filter(({ workflow }) => workflow.id === asked.workflow);
      return { runs: runs.map(summaryOf), run: runs.find(({ id }) => id === asked.run) };
    }),
  };
}

function summaryOf({ id, workflow, status, reason, startedAt, updatedAt }: RunSummary): RunSummary {
  return { id, workflow, status, reason, startedAt, updatedAt };
}
