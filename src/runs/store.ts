// Reads and saves a run's file.
import { hostname } from 'node:os';
import { validate as isRunFile } from 'virtual:run-file-validator';
import type { HookExecution, RunRecord } from '../engine/record.ts';
import { type StepNames, stepNamesOf } from '../engine/renames.ts';
import { hasStarted, type PlannedRun, type WaitingHook } from '../engine/run.ts';
import type { RunState } from '../engine/state.ts';
import { readJson } from '../project/json-file.ts';
import { replaceFile } from '../project/replace-file.ts';
import { isLive } from '../workflow/run-status.ts';
import { agentOf, processIdOf } from './agents/index.ts';
import { digestsToStore, type GateDigests } from './gate-digests.ts';
import { readNote, writeNote } from './notes.ts';
import type { RunRedactor } from './redact.ts';
import type { PlanLocation, RunKey } from './run-paths.ts';
import { removeUnusedValues, type ValueIndex, writeChangedValues } from './values.ts';

const MAX_REPORTS = 300;
const MAX_EXECUTIONS = 200;

export interface StoredRun extends Pick<RunState, 'record' | 'progress'>, Omit<ValueIndex, 'record'> {
  /** A digest of the steps and wires that the run began with. */
  graph: string;
  /** Missing in a run of version 0.1.0, whose results therefore do not follow a rename. */
  stepNames?: StepNames;
  /** Missing in a run of version 0.1.0, which takes its gates as they are when it is first saved again. */
  gates?: GateDigests;
  /** The process that works on the run: the agent's, or Runsheet's if there is no agent. */
  runner?: { pid: number; host: string };
  /** `run --resume` has given it to this session, which has yet to report the start. */
  isMoved?: boolean;
  /** The id of the launch that it belongs to. An agent that Runsheet starts has it in `RUNSHEET_LAUNCH`. */
  launch?: string;
  /** The agent has said that its session has ended. Any later event clears this. */
  isSessionOver?: boolean;
}

/** A run that one process has opened, with what that process must report. */
export interface OpenRun extends StoredRun, PlannedRun, PlanLocation {
  key: RunKey;
  /** The path of the run's file. */
  path: string;
  /** The worktree that the agent is in, which may differ from `root`. */
  folder: string;
  /** The values as they are on disk. */
  savedValues: RunState['values'];
  redact: RunRedactor;
  /** The hooks that have ended in this process. */
  endedHooks: HookExecution[];
  /** The hooks that this process must ask the agent to do. */
  hooksToHandOver: WaitingHook[];
  /** Why the engine has refused the event. */
  refusal?: string;
  /** Aborts the calls that Runsheet makes for it. */
  signal?: AbortSignal;
  /** The workflow has been exported with other steps or wires since the run began, so the run cannot continue. */
  isOutdated: boolean;
}

/** Whether the start has been reported. The run's values play no part in that, so they need not be read. */
export const hasStoredRunStarted = (run: StoredRun): boolean => hasStarted({ ...run, values: {} });

/** Returns undefined if the file is missing or damaged. */
export function readRun(path: string): StoredRun | undefined {
  const file = readJson(path);
  if (!isRunFile(file)) return undefined;
  // Two fields have other names in the file: see `run-file.ts`.
  const { graph, claude: runner, lanes, ...progress } = file.progress;
  const { record, stepNames, gates, valueFiles, valueNames, isMoved, launch, isSessionOver } = file;
  return {
    record,
    progress: { queues: lanes, ...progress },
    graph,
    runner,
    stepNames,
    gates,
    valueFiles,
    valueNames,
    isMoved,
    launch,
    isSessionOver,
  };
}

/** The reverse of `readRun`. In the file, `queues` is called `lanes`, and `runner` is called `claude`. */
export function fileText(run: StoredRun): string {
  const { record, graph, runner, stepNames, gates, valueFiles, valueNames, isMoved, launch, isSessionOver } = run;
  const { queues, ...progress } = run.progress;
  return JSON.stringify({
    record,
    progress: { graph, lanes: queues, ...progress, claude: runner },
    stepNames,
    gates,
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
  const droppedSteps = record.steps.length - steps.length;
  const droppedHooks = record.hooks.length - hooks.length;
  return { ...record, steps, hooks, dropped: record.dropped + droppedSteps + droppedHooks };
}

/** Records in the session's note that the run's file exists, so that it counts as damaged if it later goes missing. */
function noteRunFile({ key, path }: OpenRun): void {
  const note = readNote(key);
  const isNoted = note?.hasRun && note.file === path;
  if (note && !isNoted) writeNote(key, { ...note, file: path, hasRun: true });
}

/** Keeps the step names and gates of the present export, so that the run can tell what a later export changes. */
function rememberExport(run: OpenRun): void {
  run.stepNames = stepNamesOf(run, run.stepNames);
  run.gates = digestsToStore(run.plan, run.gates, run.progress.changedGates);
}

function stampTimeAndProcess(run: OpenRun): void {
  run.record.updatedAt = new Date().toISOString();
  const agentPid = Number(processIdOf(agentOf(run.key)));
  if (agentPid) run.runner = { pid: agentPid, host: hostname() };
}

/**
 * Stores the run whole or not at all. Its values are in files of their own, which the run's file lists, so new values
 * do not count until that file is replaced.
 */
function writeRunAndValues(run: OpenRun): void {
  // `valueNames` is how format 1.4.0 listed a run's values. It is dropped once `valueFiles` lists them.
  const valueIndex = { valueFiles: writeChangedValues(run, run.savedValues, run.values), valueNames: undefined };
  replaceFile(run.path, fileText({ ...run, ...valueIndex }), 0o600);
  Object.assign(run, valueIndex, { savedValues: run.values });
  removeUnusedValues(run);
}

export function saveRun(run: OpenRun): void {
  // A run takes nothing from an export with other steps, since the user may undo that export.
  if (!run.isOutdated) rememberExport(run);
  run.record = trimmedRecord(run);
  if (isLive(run.record)) stampTimeAndProcess(run);
  writeRunAndValues(run);
  noteRunFile(run);
}
