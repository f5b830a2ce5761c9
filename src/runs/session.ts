import { randomBytes } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { exitsOf, type RunPlan } from '../engine/plan.ts';
import { canResume } from '../engine/recovery.ts';
import { newRun } from '../engine/run.ts';
import { digestOf } from '../project/digest.ts';
import { withLock } from '../project/lock.ts';
import { statsOf } from '../project/paths.ts';
import { explainWriteFailure } from '../project/write.ts';
import { isLive } from '../workflow/run-status.ts';
import { dispatch } from './dispatch.ts';
import { boundMatching, RUNS_FOLDER, type RunHome, type RunKey } from './fast-path.ts';
import { readNote } from './notes.ts';
import { runFile, workingCopy } from './places.ts';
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
  /** It had one, which history has dropped or another session has taken over. */
  isForgotten: boolean;
  /** The run has failed just now, as one of its files is damaged. */
  isDamaged?: boolean;
  /** Ends that run, and begins another. */
  beginRun(): Promise<OpenRun>;
}

/** `folder` is where the agent is. */
export interface Place extends RunHome {
  key: RunKey;
  folder: string;
}

export const graphDigest = ({ steps }: RunPlan): string =>
  digestOf(steps.map((step) => [step.id, exitsOf(step).map(({ port, to }) => [port, to.map(({ step }) => step)])]));

async function interrupt(run: OpenRun, reason: string): Promise<void> {
  await dispatch(run, { type: 'interrupt', reason });
  saveRun(run);
}

/** To go on would be to call hooks with defaults in place of what was lost, or to let go of the guard. */
async function failForDamage(run: OpenRun, file: string): Promise<void> {
  const reason = `${file} is damaged or missing, so the run cannot go on. Start the workflow again.`;
  run.record = { ...run.record, status: 'running' };
  await dispatch(run, { type: 'fail', reason });
  run.progress = { ...run.progress, halted: true };
}

/** Gives `work` the session's run, to itself, and saves what it leaves. */
export async function withSession<Result>(
  { root, skill, key, folder }: Place,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const plan = readPlan({ root, skill }, key.name);
  boundMatching(plan);
  const [path, graph] = [runFile(root, key), graphDigest(plan)];
  const open = (stored: StoredRun, values: OpenRun['values'] = {}): OpenRun => ({
    ...stored,
    ...{ root, skill, key, path, folder: workingCopy(root, folder, key), plan, values, redact: redactorFor(root) },
    ...{ finished: [], handedOver: [] },
  });
  const fresh = (): OpenRun =>
    open({ ...newRun(plan, randomBytes(4).toString('hex'), new Date().toISOString()), graph });

  async function locked(): Promise<Result> {
    const stored = readRun(path);
    const values = stored && readValues(stored);
    const session: Session = {
      plan,
      run: stored && open(stored, values),
      isForgotten: !stored && existsSync(path),
      async beginRun() {
        if (session.run) {
          await interrupt(session.run, 'The workflow was started again in the same session.');
          renameSync(path, path.replace(/json$/, `${session.run.record.id.replace(/\W/g, '')}.json`));
        }
        pruneRuns(root);
        session.run = fresh();
        return session.run;
      },
    };
    // A run that was dropped on purpose leaves an empty file, and a note that does not know of the run.
    if (!stored && (statsOf(path)?.size || readNote(key)?.hasRun)) {
      if (existsSync(path)) renameSync(path, `${path}.damaged`);
      session.run = fresh();
      session.isDamaged = true;
      await failForDamage(session.run, `${RUNS_FOLDER}/${basename(path)}`);
    } else if (session.run && !values && canResume(session.run)) {
      session.isDamaged = true;
      await failForDamage(session.run, 'The file of its inputs and results, in the Runsheet data folder,');
    } else if (session.run && isLive(session.run.record) && session.run.graph !== graph) {
      await interrupt(session.run, 'The workflow was exported with other steps during the run. Start it again.');
    }
    try {
      return await work(session);
    } finally {
      if (session.run && !(stored && fileText(stored) === fileText(session.run))) saveRun(session.run);
    }
  }

  try {
    prepareRunsFolder(dirname(path));
    return await withLock(path, locked);
  } catch (error) {
    throw explainWriteFailure(error, RUNS_FOLDER);
  }
}
