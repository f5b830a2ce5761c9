import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Type } from '@sinclair/typebox';
import { Check } from '@sinclair/typebox/value';
import { type RunPlan, RunPlanSchema } from '../engine/plan.ts';
import type { PlannedRun, Redactor, WaitingHook } from '../engine/run.ts';
import { type HookExecution, ProgressSchema, RunRecordSchema, type RunState } from '../engine/state.ts';
import { decodeText } from '../import/decode.ts';
import { dataPath, writeData } from '../project/data-folder.ts';
import { resolveInside, statsOf } from '../project/paths.ts';
import { replaceFile } from '../project/write.ts';
import { UserError } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { recordOf } from '../workflow/values.ts';
import { planPath, RUNS_FOLDER, type RunFileHead, type RunKey, runPath } from './fast-path.ts';

const MAX_RUNS = 100;
const MAX_REPORTS = 300;
const MAX_EXECUTIONS = 200;
const MONTH_MS = 30 * 86_400_000;

export interface StoredRun extends Pick<RunState, 'record' | 'progress'> {
  /** A digest of the steps and wires that the run began with. */
  graph: string;
  /** Claude Code's process. */
  claude?: { pid: number; host: string };
}

/** A run in the hands of one command, with what that command has to tell. */
export interface OpenRun extends StoredRun, PlannedRun {
  root: string;
  key: RunKey;
  redact: Redactor;
  finished: HookExecution[];
  handedOver: WaitingHook[];
  refusal?: string;
}

// The released format, in which the queues are `lanes`.
const { queues: Queues, ...PROGRESS } = ProgressSchema.properties;
const Claude = Type.Optional(Type.Object({ pid: Type.Number(), host: Type.String() }));
const RunFileSchema = Type.Object({
  record: RunRecordSchema,
  progress: Type.Object({ graph: Type.String(), claude: Claude, lanes: Queues, ...PROGRESS }),
});

function readJson(path: string): unknown {
  try {
    return JSON.parse(decodeText(readFileSync(path)));
  } catch {
    return undefined;
  }
}

export function readPlan(root: string, name: string): RunPlan {
  const path = join(root, planPath(name));
  const plan = readJson(path);
  if (Check(RunPlanSchema, plan)) return plan;
  const cause = existsSync(path) ? 'is damaged, or is from a newer Runsheet' : 'is missing';
  throw new UserError('notFound', `${planPath(name)} ${cause}. Export the workflow into this project again.`);
}

export const notExportedHere = (name: string): UserError =>
  new UserError('notFound', `${planPath(name)} is not in this project. Export the workflow into it again.`);

export function readRun(path: string): StoredRun | undefined {
  const file = readJson(path);
  if (!Check(RunFileSchema, file)) return undefined;
  const { graph, claude, lanes, ...progress } = file.progress;
  return { record: file.record, progress: { queues: lanes, ...progress }, graph, claude };
}

export function fileText({ record, progress: { queues, ...progress }, graph, claude }: StoredRun): string {
  const head: RunFileHead = {
    glance: { isLive: isLive(record), halted: Boolean(progress.halted), hasLanes: queues.length > 0 },
  };
  return JSON.stringify({ ...head, record, progress: { graph, lanes: queues, ...progress, claude } });
}

/** Where a live run keeps the exact values that its hooks use. They may be secret, so it is not in the project. */
const valuesPath = (runId: string): string => dataPath('runs', `${runId.replace(/\W/g, '')}.json`);

export const readValues = (runId: string): RunState['values'] => recordOf(readJson(valuesPath(runId)));

export function saveRun(run: OpenRun): void {
  const { root, key, record, progress, values } = run;
  const inUse = new Set(progress.queues.map(({ execution }) => execution));
  const steps = record.steps.slice(-MAX_REPORTS);
  const hooks = record.hooks.filter(({ number }) => number > progress.executions - MAX_EXECUTIONS || inUse.has(number));
  const dropped = record.dropped + record.steps.length - steps.length + record.hooks.length - hooks.length;
  run.record = { ...record, steps, hooks, dropped };
  if (isLive(record)) {
    run.record.updatedAt = new Date().toISOString();
    const pid = Number(process.env.CLAUDE_PID);
    if (pid) run.claude = { pid, host: hostname() };
  }

  const path = valuesPath(record.id);
  if (Object.keys(values).length > 0) writeData(path, JSON.stringify(values));
  else if (existsSync(path)) rmSync(path, { force: true });
  replaceFile(join(root, runPath(key)), fileText(run), 0o600);
}

export function prepareRunsFolder(root: string): void {
  const folder = resolveInside(root, RUNS_FOLDER);
  mkdirSync(folder, { recursive: true });
  if (!readdirSync(folder).includes('.gitignore')) writeFileSync(join(folder, '.gitignore'), '*\n', { flag: 'a' });
}

interface Stored {
  path: string;
  changedAt: number;
  size: number;
}

/** The latest change first. */
function storedIn(folder: string): Stored[] {
  if (!statsOf(folder)?.isDirectory()) return [];
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (file) => file.isFile() && file.name.endsWith('.json'),
  );
  return files
    .flatMap(({ name }) => {
      const stats = statsOf(join(folder, name));
      return stats ? [{ path: join(folder, name), changedAt: stats.mtimeMs, size: stats.size }] : [];
    })
    .sort((a, b) => b.changedAt - a.changedAt);
}

export const storedRuns = (root: string): Stored[] => storedIn(resolveInside(root, RUNS_FOLDER));

/** An old run leaves an empty file for a month, so that the guard stays silent if its session is still open. */
export function pruneRuns(root: string): void {
  const isOld = ({ changedAt }: Stored): boolean => Date.now() - changedAt > MONTH_MS;
  const stored = storedRuns(root);
  for (const { path } of stored.filter(({ size }) => size > 0).slice(MAX_RUNS - 1)) writeFileSync(path, '');
  const leftovers = [...stored.filter(({ size }) => size === 0), ...storedIn(dataPath('runs'))];
  for (const { path } of leftovers.filter(isOld)) rmSync(path, { force: true });
}
