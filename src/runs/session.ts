import { randomBytes } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { exitsOf, type RunPlan } from '../engine/plan.ts';
import { newRun } from '../engine/run.ts';
import { digestOf } from '../project/digest.ts';
import { withLock } from '../project/lock.ts';
import { explainWriteFailure } from '../project/write.ts';
import { isLive } from '../workflow/run-status.ts';
import { dispatch } from './dispatch.ts';
import { RUNS_FOLDER, type RunKey, runPath } from './fast-path.ts';
import { redactorFor } from './redact.ts';
import {
  fileText,
  type OpenRun,
  prepareRunsFolder,
  pruneRuns,
  readPlan,
  readRun,
  readValues,
  type StoredRun,
  saveRun,
} from './store.ts';

export interface Session {
  plan: RunPlan;
  /** The session's latest run of the export, live or over. */
  run?: OpenRun;
  /** It had one that can no longer be read. */
  isForgotten: boolean;
  /** Ends that run, and begins another. */
  beginRun(): Promise<OpenRun>;
}

const graphDigest = ({ steps }: RunPlan): string =>
  digestOf(steps.map((step) => [step.id, exitsOf(step).map(({ port, to }) => [port, to.map(({ step }) => step)])]));

async function interrupt(run: OpenRun, reason: string): Promise<void> {
  await dispatch(run, { type: 'interrupt', reason });
  saveRun(run);
}

/** Gives `work` the session's run, to itself, and saves what it leaves. */
export async function withSession<Result>(
  root: string,
  key: RunKey,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const plan = readPlan(root, key.name);
  const [path, graph] = [join(root, runPath(key)), graphDigest(plan)];
  const open = (stored: StoredRun): OpenRun => ({
    ...stored,
    ...{ root, key, plan, values: readValues(stored.record.id), redact: redactorFor(root) },
    ...{ finished: [], handedOver: [] },
  });

  async function locked(): Promise<Result> {
    const stored = readRun(path);
    const session: Session = {
      plan,
      run: stored && open(stored),
      isForgotten: !stored && existsSync(path),
      async beginRun() {
        if (session.run) {
          await interrupt(session.run, 'The workflow was started again in the same session.');
          renameSync(path, path.replace(/json$/, `${session.run.record.id.replace(/\W/g, '')}.json`));
        }
        pruneRuns(root);
        session.run = open({ ...newRun(plan, randomBytes(4).toString('hex'), new Date().toISOString()), graph });
        return session.run;
      },
    };
    if (session.run && isLive(session.run.record) && session.run.graph !== graph) {
      await interrupt(session.run, 'The workflow was exported with other steps during the run. Start it again.');
    }
    const result = await work(session);
    if (session.run && !(stored && fileText(stored) === fileText(session.run))) saveRun(session.run);
    return result;
  }

  try {
    prepareRunsFolder(root);
    return await withLock(path, locked);
  } catch (error) {
    throw explainWriteFailure(error, RUNS_FOLDER);
  }
}
