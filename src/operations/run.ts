// `runsheet run`: with the agent in the user's terminal, headless, or with no agent.

import { randomUUID } from 'node:crypto';
import type { RunPlan } from '../engine/plan.ts';
import type { RunRecord } from '../engine/record.ts';
import type { ExportTarget } from '../export/targets.ts';
import { withCalledSteps } from '../project/workflows/called.ts';
import type { AgentLaunch } from '../runs/launch/agent-launch.ts';
import type { AgentStart, Launcher, StreamEvent } from '../runs/launch/launcher.ts';
import { pathWithRunsheet, runInTerminal } from '../runs/launch/process.ts';
import { runOfLaunch } from '../runs/launch/records.ts';
import { type RunExport, writeTemporaryExport } from '../runs/launch/temporary-export.ts';
import type { LaunchEntry, LaunchProblem } from '../runs/launch/types.ts';
import { answersInWords, parseAnswers, Unattended } from '../runs/launch/unattended.ts';
import { inputsOf } from '../runs/report-arguments.ts';
import { runWithoutAgent } from '../runs/without-agent.ts';
import type { Workflow } from '../workflow/document.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { isTracked } from '../workflow/hooks.ts';
import { assertTrusted, compileExport, writeExport } from './export.ts';
import { checkRun, checkWithoutAgent, launcherOf, missingProgram, planOf, sortReadiness } from './run-checks.ts';
import { agentSetups } from './setup.ts';
import {
  launchAgent,
  missingInputs,
  openRunForAgent,
  promptFor,
  resumeIfAsked,
  type StartRequest,
  startWithoutAgent,
} from './start-run.ts';

export { exitCodeFor } from '../runs/launch/process.ts';
export { AGENT_IDS, runsWithoutAgent } from './run-checks.ts';

export interface RunRequest extends Omit<StartRequest, 'inputs'> {
  /** Inputs by name, each as `NAME=VALUE`. */
  inputs: string[];
  /** For a headless run, each as `STEP=LABEL`. */
  answers: string[];
  /** The id of the agent. Default: Claude Code. */
  agent?: string;
  /** Overwrite exported files that were edited by hand. */
  force?: boolean;
  onProblem(problem: LaunchProblem, effect: { blocksRun: boolean }): void;
  onStart(agent: string, prompt?: string): void;
}

/** Follows a run in which nobody talks to an agent. */
export interface RunWatcher {
  /** Interrupts the run. Its reason is a sentence for history. */
  signal: AbortSignal;
  /** The first call gives the run as it is before any work. */
  onProgress(record: RunRecord): void;
  onEntry(entry: LaunchEntry): void;
}

export interface UnattendedResult {
  record: RunRecord;
  costUsd?: number;
}

/** Reports the problems, and throws if any blocks the run. */
function assertReady(
  { onProblem }: RunRequest,
  problems: { blockers: LaunchProblem[]; warnings: LaunchProblem[] },
): void {
  for (const warning of problems.warnings) onProblem(warning, { blocksRun: false });
  for (const blocker of problems.blockers) onProblem(blocker, { blocksRun: true });
  if (problems.blockers.length > 0) throw new UserError('failed', 'The run was not started.');
}

const missingInputError = (name: string): UserError =>
  new UserError('invalid', `The run needs an input. Give --input ${name}=VALUE before the file.`);

interface TerminalStart {
  runExport: RunExport;
  start: AgentStart;
  resumedId?: string;
}

/** Writes the project's export, and makes the prompt that starts or resumes a run on it. */
async function startFromExport(root: string, request: RunRequest, launcher: Launcher): Promise<TerminalStart> {
  const runExport = await exportForRun(root, request, launcher);
  const plan = planOf(root, request.workflow);
  const withInputs = { ...request, inputs: inputsOf(plan, request.inputs) };
  const resumed = await resumeIfAsked(root, plan, withInputs);
  const prompt = promptFor(launcher, runExport, withInputs, resumed);
  const start = { root, prompt, session: resumed?.session, args: request.agentArgs ?? [] };
  return { runExport, start, resumedId: resumed?.id };
}

/**
 * Resumes a run of a workflow that is not tracked. Such a run began in the editor or headless. The workflow's own
 * export makes no reports, so the run continues on a temporary, tracked export.
 */
async function resumeUntracked(root: string, request: RunRequest, launcher: Launcher): Promise<TerminalStart> {
  const getExport = await prepareTrackedRun(root, request, launcher);
  const withInputs = { ...request, inputs: inputsOf(planOf(root, request.workflow), request.inputs) };
  const { run, runExport, start } = await openRunForAgent(root, withInputs, { launcher, getExport });
  return { runExport, start, resumedId: run.record.id };
}

/** Exports the workflow, and starts the agent on it in this terminal. Returns the exit code. */
export async function runInAgent(root: string, request: RunRequest): Promise<number> {
  const { workflow, resume } = request;
  const launcher = await launcherOf(request.agent);
  const tracked = isTracked(withCalledSteps(root, workflow));
  const prepareStart = resume && !tracked ? resumeUntracked : startFromExport;
  const { runExport, start, resumedId } = await prepareStart(root, request, launcher);
  request.onStart(launcher.title, start.prompt);

  // The agent passes this id on to `runsheet step`, so that its run can be found after it exits.
  const launchId = start.session ?? randomUUID();
  // Only a run that makes reports needs `runsheet` on its PATH. A resumed run always has a tracked export.
  const makesReports = tracked || Boolean(resume);
  const env = { PATH: pathWithRunsheet(makesReports ? request.script : undefined), RUNSHEET_LAUNCH: launchId };
  const program = { command: launcher.command, args: launcher.terminalArguments(start), root, env };
  const exitCode = await runInTerminal(program)
    .catch((error: unknown) => {
      throw new UserError('failed', `${launcher.command} could not be started: ${messageOf(error)}.`);
    })
    .finally(runExport.remove);

  const record = runOfLaunch(root, planOf(root, workflow).name, launchId, resumedId);
  if (record?.status === 'failed') throw new UserError('failed', `The run ${record.id} has failed. ${record.reason}`);
  return exitCode;
}

function targetFor({ target }: Launcher, { opened }: Workflow): ExportTarget {
  // A workflow that was opened from a command stays one, because Claude Code would prefer a skill of the same name.
  return target === 'claude-skill' && opened?.target === 'claude-command' ? 'claude-command' : target;
}

function missingSetup(root: string, { id, title }: Launcher): LaunchProblem[] {
  const setup = agentSetups(root).find((one) => one.id === id);
  // Claude Code is not in the list, because it needs no setup.
  if (!setup || setup.hasHooks) return [];
  const message = `${title} does not have Runsheet's hooks, so nothing keeps it from stopping early. Run runsheet setup ${id}.`;
  return [{ code: 'AGENT_NOT_SET_UP', message }];
}

/** Writes the project's export for the agent. Throws if the run would fail on this computer. */
async function exportForRun(root: string, request: RunRequest, launcher: Launcher): Promise<RunExport> {
  const { workflow, file, force } = request;
  const compiled = await compileExport(root, { workflow, file, target: targetFor(launcher, workflow) });
  assertTrusted(compiled);
  const written = await writeExport(root, compiled, () => (force ? 'force' : 'write'));
  const { blockers, warnings } = sortReadiness(compiled.expanded, compiled.readiness.problems);
  const agentNotFound = missingProgram(launcher);
  const setupWarnings = isTracked(compiled.expanded) ? missingSetup(root, launcher) : [];
  assertReady(request, {
    blockers: agentNotFound ? [...blockers, agentNotFound] : blockers,
    warnings: [...written.problems, ...warnings, ...setupWarnings],
  });
  const [entryFile] = compiled.files;
  return { name: written.name, entryFile: entryFile?.path ?? '' };
}

/**
 * Checks the run, and returns a function that gives a tracked export. Claude Code gets a temporary export, which is
 * always tracked. Other agents can use only the project's export, so the workflow itself must be tracked.
 */
async function prepareTrackedRun(
  root: string,
  request: RunRequest,
  launcher: Launcher,
): Promise<() => Promise<RunExport>> {
  const isClaudeCode = launcher.target === 'claude-skill';
  if (isClaudeCode) {
    const checked = await checkRun(root, request, launcher, 'headless');
    assertReady(request, checked);
    return () => writeTemporaryExport(root, checked.files);
  }
  if (!isTracked(withCalledSteps(root, request.workflow))) {
    const remedy = 'Switch on Track runs in the editor, or set "tracking" to true in its file.';
    throw new UserError(
      'failed',
      `Runsheet could not tell whether ${launcher.title} completes this workflow. ${remedy}`,
    );
  }
  const exported = await exportForRun(root, request, launcher);
  return async () => exported;
}

/** No model reads the request, so its arguments fill, in order, the inputs that were not given by name. */
function inputsWithArguments(plan: RunPlan, { args = [], inputs: named }: RunRequest): Map<string, string> {
  const inputs = inputsOf(plan, named);
  const unfilled = plan.inputs.filter(({ name }) => !inputs.has(name));
  if (args.length > unfilled.length) {
    // An option that is typed after the file arrives here as an argument, and an unquoted value as several.
    const remedy = unfilled.length === 0 ? 'Give options before the file.' : 'Put a value that has spaces in quotes.';
    throw new UserError('invalid', `The workflow has no input for the argument "${args[unfilled.length]}". ${remedy}`);
  }
  for (const [index, { name, needed }] of unfilled.entries()) {
    const value = args[index];
    if (value !== undefined) inputs.set(name, value);
    else if (needed) throw missingInputError(name);
  }
  return inputs;
}

/** Runs a workflow that needs no model. */
export async function runOwnSteps(root: string, request: RunRequest, watcher: RunWatcher): Promise<UnattendedResult> {
  const { workflow, resume } = request;
  const { signal, onProgress } = watcher;
  assertReady(request, checkWithoutAgent(root, request));
  const plan = planOf(root, workflow);
  // A run that is resumed keeps the inputs that it has.
  const inputs = resume ? new Map() : inputsWithArguments(plan, request);
  const start = await startWithoutAgent(root, plan, { ...request, inputs });
  return { record: await runWithoutAgent(root, plan, { ...start, signal }, onProgress) };
}

/** Throws if the run needs an input that the agent has no way to get, since nobody is there to ask. */
function assertHasInputs({ workflow, args = [], resume }: RunRequest, inputs: Map<string, string>): void {
  // A resumed run may already have the input, and the agent may find it in the arguments.
  if (resume || args.length > 0) return;
  const [missing] = missingInputs(workflow, inputs);
  if (missing) throw missingInputError(missing);
}

/** Waits until the agent has ended, and stops it when `signal` fires. */
async function waitForEnd(launch: AgentLaunch, signal: AbortSignal): Promise<void> {
  const interrupt = (): Promise<void> => launch.stop({ status: 'interrupted', reason: String(signal.reason) });
  signal.addEventListener('abort', interrupt);
  if (signal.aborted) await interrupt();
  else await launch.ended;
}

/** Runs a workflow in the agent, with nobody present. */
export async function runHeadless(root: string, request: RunRequest, watcher: RunWatcher): Promise<UnattendedResult> {
  const { signal, onProgress, onEntry } = watcher;
  const launcher = await launcherOf(request.agent);
  const getExport = await prepareTrackedRun(root, request, launcher);
  const plan = planOf(root, request.workflow);
  const answers = parseAnswers(plan, request.answers);
  const inputs = inputsOf(plan, request.inputs);
  assertHasInputs(request, inputs);

  request.onStart(launcher.title);
  let lastShownEntry = 0;
  // An agent that takes no messages while it runs must get the answers in its prompt.
  const instructions = launcher.messages ? undefined : answersInWords(plan, answers);
  const launch = await launchAgent(root, { ...request, inputs, instructions }, { launcher, getExport, onChange });
  const unattended = new Unattended(launch, plan, answers);
  showProgress();
  await waitForEnd(launch, signal);

  const record = launch.run()?.record;
  if (!record) throw new UserError('failed', 'The record of the run is gone, so its outcome is not known.');
  onProgress(record);
  return { record, costUsd: launch.view().costUsd };

  // The agent's events arrive only later, when `launch` and `unattended` are both set.
  function onChange(event?: StreamEvent): void {
    showProgress();
    for (const entry of launch.conversation.entriesAfter(lastShownEntry)) {
      lastShownEntry = entry.number;
      onEntry(entry);
    }
    if (event) unattended.handle(event);
  }

  function showProgress(): void {
    const run = launch.run();
    if (run) onProgress(run.record);
  }
}
