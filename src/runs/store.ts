import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { validate as isRunFile } from 'virtual:run-file-validator';
import { validate as isRunPlan } from 'virtual:run-plan-validator';
import { isUndecided, type RunPlan, type RunStep } from '../engine/plan.ts';
import type { HookExecution, RunRecord } from '../engine/record.ts';
import type { PlannedRun, WaitingHook } from '../engine/run.ts';
import type { RunState } from '../engine/state.ts';
import { dataPath } from '../project/data-path.ts';
import { statsOf } from '../project/paths.ts';
import { replaceFile } from '../project/replace-file.ts';
import { isPlainlyACheck } from '../workflow/command-text.ts';
import { UserError } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { agentOf, processIdOf } from './agents/index.ts';
import { readNote, writeNote } from './notes.ts';
import { runsFolders } from './places.ts';
import { readJson } from './read-json.ts';
import type { RunRedactor } from './redact.ts';
import { planFile, planPath, projectSkill, type RunHome, type RunKey, runKeyOf } from './run-paths.ts';
import { removeUnusedValues, type ValueIndex, writeChangedValues } from './values.ts';

const MAX_RUNS = 100;
const MAX_REPORTS = 300;
const MAX_EXECUTIONS = 200;
const MONTH_MS = 30 * 86_400_000;

export interface StoredRun extends Pick<RunState, 'record' | 'progress'>, Omit<ValueIndex, 'record'> {
  /** A digest of the steps and wires that the run began with. */
  graph: string;
  /** The process that works on the run: the agent's, or Runsheet's if there is no agent. */
  runner?: { pid: number; host: string };
  /** `run --resume` has given it to this session, which has yet to report the start. */
  isMoved?: boolean;
  /** The id of the launch that it belongs to. An agent that Runsheet starts has it in `RUNSHEET_LAUNCH`. */
  launch?: string;
  /** The agent has said that its session has ended. Any later event takes that back. */
  isSessionOver?: boolean;
}

/** A run that one process has opened, with what that process must report. */
export interface OpenRun extends StoredRun, PlannedRun, RunHome {
  key: RunKey;
  /** The path of the run's file. */
  path: string;
  /** The worktree that the agent is in, which may differ from `root`. */
  folder: string;
  /** The values as they are on disk. */
  savedValues: RunState['values'];
  redact: RunRedactor;
  finished: HookExecution[];
  handedOver: WaitingHook[];
  refusal?: string;
  /** Breaks off the calls that Runsheet makes for it. */
  signal?: AbortSignal;
  /** The workflow has been exported with other steps or wires since the run began, so the run cannot continue. */
  isOutdated: boolean;
}

/** The first version of a plan that says which commands are checks. */
const RECHECK_VERSION = 3;

/** A well-known test runner or linter is a check, as it is when its workflow is upgraded. */
function withKnownCheck(step: RunStep): RunStep {
  const { command } = step;
  if (!command || !isUndecided(step) || !isPlainlyACheck(command.command)) return step;
  return { ...step, command: { ...command, recheck: true } };
}

export function planAt(path: string): RunPlan | undefined {
  const plan = readJson(path);
  if (!isRunPlan(plan)) return undefined;
  return plan.protocol < RECHECK_VERSION ? { ...plan, steps: plan.steps.map(withKnownCheck) } : plan;
}

/** A skill's plan names attached files from the skill's folder. A run of the project's own finds them from its root. */
function withFilesFromRoot(plan: RunPlan, root: string): RunPlan {
  const folder = projectSkill(root, plan.name);
  if (!plan.files || !planPath(root, plan.name).startsWith(`${folder}/`)) return plan;
  const files = Object.entries(plan.files).map(([name, file]) => [name, `${folder}/${file}`]);
  return { ...plan, files: Object.fromEntries(files) };
}

export function readPlan(home: RunHome, name: string): RunPlan {
  const path = planFile(home, name);
  const plan = planAt(path);
  if (plan) return home.skill ? plan : withFilesFromRoot(plan, home.root);
  const cause = existsSync(path) ? 'is damaged, or is from a newer Runsheet' : 'is missing';
  if (home.skill) throw new UserError('notFound', `${path} ${cause}. Update Runsheet, or get the skill again.`);
  throw new UserError(
    'notFound',
    `${planPath(home.root, name)} ${cause}. Export the workflow into this project again.`,
  );
}

export const notExportedHere = (name: string): UserError =>
  new UserError('notFound', `No tracked export named ${name} is in this project. Export the workflow into it again.`);

export function readRun(path: string): StoredRun | undefined {
  const file = readJson(path);
  if (!isRunFile(file)) return undefined;
  const { graph, claude: runner, lanes, ...progress } = file.progress;
  const { record, valueFiles, valueNames, isMoved, launch, isSessionOver } = file;
  return {
    record,
    progress: { queues: lanes, ...progress },
    graph,
    runner,
    valueFiles,
    valueNames,
    isMoved,
    launch,
    isSessionOver,
  };
}

export function fileText(run: StoredRun): string {
  const { record, graph, runner, valueFiles, valueNames, isMoved, launch, isSessionOver } = run;
  const { queues, ...progress } = run.progress;
  return JSON.stringify({
    record,
    progress: { graph, lanes: queues, ...progress, claude: runner },
    valueFiles,
    valueNames,
    isMoved,
    launch,
    isSessionOver,
  });
}

/** Drops the earliest entries of a long run, except hook executions that are still under way. */
function trimmedRecord({ record, progress }: StoredRun): RunRecord {
  const inUse = new Set(progress.queues.map(({ execution }) => execution));
  const steps = record.steps.slice(-MAX_REPORTS);
  const hooks = record.hooks.filter(({ number }) => number > progress.executions - MAX_EXECUTIONS || inUse.has(number));
  const dropped = record.dropped + record.steps.length - steps.length + record.hooks.length - hooks.length;
  return { ...record, steps, hooks, dropped };
}

/** Stores the run whole or not at all: nothing counts until the run's file is replaced. */
export function saveRun(run: OpenRun): void {
  run.record = trimmedRecord(run);
  if (isLive(run.record)) {
    run.record.updatedAt = new Date().toISOString();
    const pid = Number(processIdOf(agentOf(run.key)));
    if (pid) run.runner = { pid, host: hostname() };
  }

  const index = { valueFiles: writeChangedValues(run, run.savedValues, run.values), valueNames: undefined };
  replaceFile(run.path, fileText({ ...run, ...index }), 0o600);
  Object.assign(run, index, { savedValues: run.values });
  removeUnusedValues(run);

  const note = readNote(run.key);
  const isNoted = note?.hasRun && note.file === run.path;
  if (note && !isNoted) writeNote(run.key, { ...note, file: run.path, hasRun: true });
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

/** The run files of all the repository's worktrees, the most recently changed first. */
export const storedRuns = (root: string): Stored[] =>
  runsFolders(root)
    .flatMap(storedIn)
    .sort((a, b) => b.changedAt - a.changedAt);

/** Tells the file's session not to expect a run there, so that a missing file does not count as damage. */
function forgetRunFile(path: string): void {
  const key = runKeyOf(basename(path, '.json'));
  const note = key && readNote(key);
  if (key && note) writeNote(key, { ...note, hasRun: undefined });
}

/** A crash leaves the run at one of the two paths, and never at both. */
export function moveRunFile(from: string, to: string): void {
  forgetRunFile(from);
  renameSync(from, to);
}

/** Deletes a run but leaves an empty file for a month, so that the guard stays silent if the session is still open. */
export function dropRun(path: string): void {
  forgetRunFile(path);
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
