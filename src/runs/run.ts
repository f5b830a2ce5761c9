import { randomBytes } from 'node:crypto';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { RunHook, RunPlan, RunStep } from '../export/hooks/run-plan-schema.ts';
import { writeData } from '../project/data-folder.ts';
import { digestOf } from '../project/digest.ts';
import { withLock } from '../project/lock.ts';
import { explainWriteFailure, replaceFile } from '../project/write.ts';
import { isLive } from '../workflow/run-status.ts';
import { isRecord } from '../workflow/values.ts';
import { prepareRunsFolder, pruneRuns, readJson, readPlan, readRunFile, valuesPath } from './files.ts';
import { closeRecord } from './history.ts';
import { type Redactor, redactorFor } from './redact.ts';
import { type Glance, RUNS_FOLDER, type RunKey, runPath } from './triage.ts';
import type { HookExecution, Lane, RunFile, RunStatus } from './types.ts';

const MAX_REPORTS = 300;
const MAX_EXECUTIONS = 200;

/** A run in the hands of one command. */
export interface Run extends RunFile {
  root: string;
  key: RunKey;
  plan: RunPlan;
  steps: ReadonlyMap<string, RunStep>;
  /** The exact values that hooks use: `inputs.NAME`, `steps.NAME`, and a tool call under the id of its lane. */
  values: Map<string, unknown>;
  redact: Redactor;
  /** The hooks that this command has finished, to tell Claude Code of. */
  finished: HookExecution[];
}

export interface Session {
  plan: RunPlan;
  /** The session's latest run of the export, live or over. */
  run?: Run;
  /** It had one that can no longer be read. */
  isForgotten: boolean;
  /** Ends that run, and begins another. */
  beginRun(): Run;
}

const graphDigest = ({ steps }: RunPlan): string =>
  digestOf(steps.map(({ id, exits }) => [id, exits.map(({ port, to }) => [port, to.map(({ step }) => step)])]));

function newRunFile(plan: RunPlan): RunFile {
  const now = new Date().toISOString();
  const lists = { current: plan.steps.slice(0, 1).map(({ id }) => id), done: [], wires: [], steps: [], hooks: [] };
  const id = randomBytes(4).toString('hex');
  return {
    record: { id, workflow: plan.workflow, status: 'running', startedAt: now, updatedAt: now, ...lists, dropped: 0 },
    progress: {
      graph: graphDigest(plan),
      lanes: [],
      arrivals: [],
      openGroups: [],
      loops: {},
      released: [],
      executions: 0,
      refusals: 0,
    },
  };
}

/** Gives `work` the session's run, to itself, and saves what it leaves. */
export async function withSession<Result>(
  root: string,
  key: RunKey,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const plan = readPlan(root, key.name);
  const path = join(root, runPath(key));
  const steps = new Map(plan.steps.map((step) => [step.id, step]));

  function open(file: RunFile): Run {
    const stored = readJson(valuesPath(file.record.id));
    const values = new Map(Object.entries(isRecord(stored) ? stored : {}));
    const run = { ...file, root, key, plan, steps, values, redact: redactorFor(root), finished: [] };
    if (isLive(run.record) && run.progress.graph !== graphDigest(plan)) {
      endRun(run, 'interrupted', 'The workflow was exported with other steps during the run. Start it again.');
      saveRun(run);
    }
    return run;
  }

  async function locked(): Promise<Result> {
    const file = readRunFile(path);
    const session: Session = {
      plan,
      run: file && open(file),
      isForgotten: !file && existsSync(path),
      beginRun() {
        if (session.run) setAside(session.run, path);
        pruneRuns(root);
        session.run = open(newRunFile(plan));
        return session.run;
      },
    };
    const before = JSON.stringify(file);
    const result = await work(session);
    const { run } = session;
    if (run && JSON.stringify({ record: run.record, progress: run.progress }) !== before) saveRun(run);
    return result;
  }

  try {
    prepareRunsFolder(root);
    return await withLock(`${path}.lock`, locked);
  } catch (error) {
    throw explainWriteFailure(error, RUNS_FOLDER);
  }
}

function setAside(run: Run, path: string): void {
  if (isLive(run.record)) endRun(run, 'interrupted', 'The workflow was started again in the same session.');
  saveRun(run);
  renameSync(path, path.replace(/json$/, `${run.record.id.replace(/\W/g, '')}.json`));
}

export function saveRun({ root, key, record, progress, values }: Run): void {
  if (isLive(record)) {
    record.updatedAt = new Date().toISOString();
    const pid = Number(process.env.CLAUDE_PID);
    if (pid) progress.claude = { pid, host: hostname() };
  }
  const inUse = new Set(progress.lanes.map(({ execution }) => execution));
  const listed = record.steps.length + record.hooks.length;
  record.steps = record.steps.slice(-MAX_REPORTS);
  record.hooks = record.hooks.filter(
    ({ number }) => number > progress.executions - MAX_EXECUTIONS || inUse.has(number),
  );
  record.dropped += listed - record.steps.length - record.hooks.length;

  const path = valuesPath(record.id);
  if (values.size > 0) writeData(path, () => replaceFile(path, JSON.stringify(Object.fromEntries(values)), 0o600));
  else if (existsSync(path)) rmSync(path, { force: true });
  const glance: Glance = {
    isLive: isLive(record),
    halted: Boolean(progress.halted),
    hasLanes: progress.lanes.length > 0,
  };
  replaceFile(join(root, runPath(key)), JSON.stringify({ glance, record, progress }), 0o600);
}

export function endRun({ record, progress, values }: Run, status: RunStatus, reason?: string): void {
  closeRecord(record, status, reason);
  record.updatedAt = new Date().toISOString();
  progress.lanes = [];
  values.clear();
}

export const hookNamed = ({ plan }: Run, hookId: string): RunHook | undefined =>
  plan.hooks.find(({ id }) => id === hookId);

export const hasStarted = ({ record }: Run): boolean => record.done.length > 0;

/** A hook that the agent has been handed, and has given no verdict on. */
export interface Waiting {
  lane: Lane;
  hook: RunHook;
  execution: HookExecution;
}

export function waitingHooks(run: Run): Waiting[] {
  return run.progress.lanes
    .flatMap((lane) => {
      const execution = run.record.hooks.find(({ number }) => number === lane.execution);
      const hook = execution?.status === 'waiting' && hookNamed(run, execution.hookId);
      return hook ? [{ lane, hook, execution }] : [];
    })
    .sort((a, b) => a.execution.number - b.execution.number);
}
