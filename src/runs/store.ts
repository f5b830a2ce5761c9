import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { Type } from '@sinclair/typebox';
import { Check } from '@sinclair/typebox/value';
import { type RunPlan, RunPlanSchema } from '../engine/plan.ts';
import type { PlannedRun, Redactor, WaitingHook } from '../engine/run.ts';
import { type HookExecution, ProgressSchema, RunRecordSchema, type RunState } from '../engine/state.ts';
import { decodeText } from '../import/decode.ts';
import { dataPath, writeData } from '../project/data-folder.ts';
import { statsOf } from '../project/paths.ts';
import { replaceFile } from '../project/write.ts';
import { UserError } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { isRecord } from '../workflow/values.ts';
import { planFile, planPath, type RunFileHead, type RunHome, type RunKey, runKeyOf } from './fast-path.ts';
import { readNote, writeNote } from './notes.ts';
import { runsFolders } from './places.ts';

const MAX_RUNS = 100;
const MAX_REPORTS = 300;
const MAX_EXECUTIONS = 200;
const MONTH_MS = 30 * 86_400_000;

export interface StoredRun extends Pick<RunState, 'record' | 'progress'> {
  /** A digest of the steps and wires that the run began with. */
  graph: string;
  /** Claude Code's process. */
  claude?: { pid: number; host: string };
  /** The names in its file of values, by which a loss is told. */
  valueNames?: string[];
  /** `run --resume` has given it to this session, which has yet to report the start. */
  isMoved?: boolean;
}

/** A run in the hands of one command, with what that command has to tell. */
export interface OpenRun extends StoredRun, PlannedRun, RunHome {
  key: RunKey;
  /** Of the run's file. */
  path: string;
  /** The project as the agent has it, which may be another worktree than `root`. */
  folder: string;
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
  valueNames: Type.Optional(Type.Array(Type.String())),
  isMoved: Type.Optional(Type.Boolean()),
});

function readJson(path: string): unknown {
  try {
    return JSON.parse(decodeText(readFileSync(path)));
  } catch {
    return undefined;
  }
}

export function planAt(path: string): RunPlan | undefined {
  const plan = readJson(path);
  return Check(RunPlanSchema, plan) ? plan : undefined;
}

export function readPlan(home: RunHome, name: string): RunPlan {
  const path = planFile(home, name);
  const plan = planAt(path);
  if (plan) return plan;
  const cause = existsSync(path) ? 'is damaged, or is from a newer Runsheet' : 'is missing';
  if (home.skill) throw new UserError('notFound', `${path} ${cause}. Update Runsheet, or get the skill again.`);
  throw new UserError('notFound', `${planPath(name)} ${cause}. Export the workflow into this project again.`);
}

export const notExportedHere = (name: string): UserError =>
  new UserError('notFound', `${planPath(name)} is not in this project. Export the workflow into it again.`);

export function readRun(path: string): StoredRun | undefined {
  const file = readJson(path);
  if (!Check(RunFileSchema, file)) return undefined;
  const { graph, claude, lanes, ...progress } = file.progress;
  const { record, valueNames, isMoved } = file;
  return { record, progress: { queues: lanes, ...progress }, graph, claude, valueNames, isMoved };
}

export function fileText(run: StoredRun): string {
  const { record, graph, claude, valueNames, isMoved } = run;
  const { queues, ...progress } = run.progress;
  const head: RunFileHead = {
    glance: { isLive: isLive(record), halted: Boolean(progress.halted), hasLanes: queues.length > 0 },
  };
  return JSON.stringify({
    ...head,
    record,
    progress: { graph, lanes: queues, ...progress, claude },
    valueNames,
    isMoved,
  });
}

/** Where a live run keeps the exact values that its hooks use. They may be secret, so it is not in the project. */
const valuesPath = (runId: string): string => dataPath('runs', `${runId.replace(/\W/g, '')}.json`);

/** Nothing, if any are lost. A run that release 1.3.0 stored does not name its values. */
export function readValues({ record, valueNames = [] }: StoredRun): RunState['values'] | undefined {
  const path = valuesPath(record.id);
  const values = existsSync(path) ? readJson(path) : {};
  return isRecord(values) && valueNames.every((name) => Object.hasOwn(values, name)) ? values : undefined;
}

export function saveRun(run: OpenRun): void {
  const { key, record, progress, values } = run;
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
  run.valueNames = Object.keys(values).filter((name) => values[name] !== undefined);
  if (run.valueNames.length > 0) writeData(path, JSON.stringify(values));
  replaceFile(run.path, fileText(run), 0o600);
  if (run.valueNames.length === 0 && existsSync(path)) rmSync(path, { force: true });
  const note = readNote(key);
  if (note && !(note.hasRun && note.file === run.path)) writeNote(key, { ...note, file: run.path, hasRun: true });
}

export function prepareRunsFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  if (!readdirSync(folder).includes('.gitignore')) writeFileSync(join(folder, '.gitignore'), '*\n', { flag: 'a' });
}

interface Stored {
  path: string;
  changedAt: number;
  size: number;
}

function storedIn(folder: string): Stored[] {
  if (!statsOf(folder)?.isDirectory()) return [];
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (file) => file.isFile() && file.name.endsWith('.json'),
  );
  return files.flatMap(({ name }) => {
    const stats = statsOf(join(folder, name));
    return stats ? [{ path: join(folder, name), changedAt: stats.mtimeMs, size: stats.size }] : [];
  });
}

/** Those of all the repository's worktrees, the latest change first. */
export const storedRuns = (root: string): Stored[] =>
  runsFolders(root)
    .flatMap(storedIn)
    .sort((a, b) => b.changedAt - a.changedAt);

/** It leaves an empty file for a month, so that the guard stays silent if its session is still open. */
export function dropRun(path: string): void {
  const key = runKeyOf(basename(path, '.json'));
  const note = key && readNote(key);
  if (key && note) writeNote(key, { ...note, hasRun: undefined });
  writeFileSync(path, '');
}

export function pruneRuns(root: string): void {
  const isOld = (path: string): boolean => Date.now() - (statsOf(path)?.mtimeMs ?? Infinity) > MONTH_MS;
  const inData = (folder: string): string[] =>
    existsSync(dataPath(folder)) ? readdirSync(dataPath(folder)).map((name) => dataPath(folder, name)) : [];
  const stored = storedRuns(root);
  const empty = stored.filter(({ size }) => size === 0).map(({ path }) => path);
  try {
    for (const { path } of stored.filter(({ size }) => size > 0).slice(MAX_RUNS - 1)) dropRun(path);
    for (const path of [...empty, ...inData('runs'), ...inData('sessions')].filter(isOld)) {
      rmSync(path, { recursive: true, force: true });
    }
  } catch {
    // A sandbox may forbid it, and the next run outside one tidies up.
  }
}
