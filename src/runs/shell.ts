// Runs command steps. A command has the rights of this process. So it may be run only by `runsheet step`, which the agent
// starts inside its own sandbox, or for the user: by the editor's Try it, and in a run with no agent. An agent's hooks
// and MCP servers run outside the sandbox, and must not run one.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import type { CommandOutcome } from '../engine/events.ts';
import { endTree, endTreeAndStrays, startTree, waitForLastOutput } from '../mcp/connect/processes.ts';
import { isOnPath } from '../project/paths.ts';
import { isCommandTrusted } from '../project/trust.ts';
import { checksPipes } from '../workflow/command-text.ts';
import { messageOf } from '../workflow/errors.ts';
import type { Command } from '../workflow/kinds/kind.ts';
import { DEFAULT_COMMAND_TIMEOUT_SECONDS } from '../workflow/kinds/shell.ts';
import { AGENTS } from './agents/index.ts';
import { bashArguments } from './bash.ts';
import { captureEnd, createLog } from './captured-output.ts';
import { openPipes, type Pipes } from './pipes.ts';
import { powerShellCall, type ShellLaunch } from './powershell.ts';
import type { PlanLocation } from './run-paths.ts';

/** A timer that is set beyond this fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;
/** Not every sh has this option, and without it a pipe would hide a failure. */
const SH_PIPEFAIL =
  '(set -o pipefail) 2>/dev/null || { echo "/bin/sh cannot check a pipe. Install bash." >&2; exit 2; }; set -o pipefail;';

interface CommandPlace {
  root: string;
  /** Where the agent works: the project, or a worktree of it. */
  folder: string;
}

interface Step {
  title: string;
  command?: Command;
}

/**
 * Returns why the step's command may not run, unless the user trusts it. `file` is the argument for `runsheet trust`.
 */
export function commandRefusal(
  { root, skill }: PlanLocation,
  { title, command }: Step,
  file = 'FILE',
): string | undefined {
  if (!command || isCommandTrusted(root, command)) return undefined;
  // `skill` is set for a skill from elsewhere, which may have no workflow in this project to open in the editor.
  const inEditor = skill ? '' : 'on that step in the editor, or ';
  return `The user has not trusted the command of "${title}". Only they can trust it: ${inEditor}with runsheet trust ${file}`;
}

/**
 * Runs a step's command if the user trusts it. Of the values in `env`, only those that the trusted command names are
 * passed.
 */
export async function runCommand(
  { step, env }: { step: Step; env: Record<string, string> },
  place: CommandPlace,
  cancel?: AbortSignal,
): Promise<CommandOutcome> {
  const { command } = step;
  const refusal = commandRefusal(place, step);
  if (refusal || !command) return { stdout: '', stderr: '', refusal };
  const trustedNames = Object.keys(command.env ?? {});
  const trustedEnv = Object.fromEntries(trustedNames.map((name) => [name, env[name] ?? '']));
  const log = createLog();
  const outcome = await execute({ ...command, env: trustedEnv }, place, cancel, log.add);
  // Only a failed command's outcome has the log, which holds both streams in the order in which they were printed.
  return outcome.exitCode === 0 ? outcome : { ...outcome, log: log.text() };
}

const checksPipesWithoutBash = (command: Command): boolean => checksPipes(command, 'other');

function shArguments(command: Command): string[] {
  const script = command.command.replaceAll('\r\n', '\n');
  return ['-ec', checksPipesWithoutBash(command) ? `${SH_PIPEFAIL} ${script}` : script];
}

/** The shell that the agent would use. Never cmd.exe, which reads a variable's value as syntax. */
function shellFor(command: Command): ShellLaunch {
  const isWindows = process.platform === 'win32';
  // Git Bash sets MSYSTEM. Without it, an agent on Windows uses PowerShell.
  if (isWindows && !process.env.MSYSTEM) {
    const program = isOnPath('pwsh') ? 'pwsh' : 'powershell';
    const variableNames = Object.keys(command.env ?? {});
    return powerShellCall(program, command.command, variableNames, checksPipesWithoutBash(command));
  }
  if (isWindows || isOnPath('bash')) return { program: 'bash', args: bashArguments(command) };
  return { program: '/bin/sh', args: shArguments(command) };
}

function startFailure(error: unknown): string {
  const isTooLong = (error as NodeJS.ErrnoException).code === 'E2BIG';
  const cause = isTooLong ? 'A value in "env" is too long for the system. Pass it in a file.' : messageOf(error);
  return `It could not start. ${cause}`;
}

/** Returns the exit code, or why there is none. On a timeout or a cancel, it ends the command's processes. */
async function waitForExit(
  child: ChildProcessWithoutNullStreams,
  seconds: number,
  cancel?: AbortSignal,
): Promise<Pick<CommandOutcome, 'exitCode' | 'error'>> {
  const timeout = AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), MAX_TIMER_MS));
  try {
    const [exitCode, signal] = await once(child, 'exit', {
      signal: cancel ? AbortSignal.any([timeout, cancel]) : timeout,
    });
    return exitCode === null ? { error: `It was ended by the signal ${signal}.` } : { exitCode };
  } catch (error) {
    const hasFailedToStart = child.pid === undefined;
    if (hasFailedToStart) return { error: startFailure(error) };
    await endTreeAndStrays(child);
    return { error: timeout.aborted ? `It timed out after ${seconds} s, and was ended.` : 'It was cancelled.' };
  }
}

/** Throws if a value has a NUL character. Node would throw too, but would quote the value, which may be a secret. */
function assertNoNul(env: Record<string, string>): void {
  for (const [name, value] of Object.entries(env)) {
    if (!value.includes('\0')) continue;
    throw new Error(`The value of ${name} holds a NUL character, which "env" cannot. Pass it in a file.`);
  }
}

interface StartedCommand {
  child: ChildProcessWithoutNullStreams;
  /** If these are present, the output arrives here and not in the child's own streams. */
  pipes?: Pipes;
}

/** Starts the command in its shell. Throws if that fails at once, as for a value that is too long. */
function startCommand(command: Command, { root, folder }: CommandPlace): StartedCommand {
  const { env: ownEnv = {}, cwd = '' } = command;
  assertNoNul(ownEnv);
  const shell = shellFor(command);
  // The folder may be written with Windows' backslashes, which other systems do not take as separators.
  const cwdWithForwardSlashes = cwd.trim().replaceAll('\\', '/');
  const workingFolder = resolve(folder, cwdWithForwardSlashes);
  // Node gives a child sockets for its output. In a sandbox that blocks sockets, named pipes take their place.
  const needsPipes = process.platform !== 'win32' && AGENTS.some((agent) => agent.blocksSockets?.());
  const pipes = needsPipes ? openPipes(ownEnv.NODE_OPTIONS) : undefined;
  const env = { ...ownEnv, ...shell.env };
  if (pipes) env.NODE_OPTIONS = pipes.nodeOptions;
  try {
    const child = startTree(shell.program, shell.args, { root, cwd: workingFolder, env }, { output: pipes?.writers });
    return { child, pipes };
  } catch (error) {
    pipes?.remove();
    throw error;
  } finally {
    // The child has its own copies of the writers. The streams end only if ours are closed too.
    pipes?.closeWriters();
  }
}

/** Runs a command whose `env` is already filled in. Any process that it leaves running is ended. */
export async function execute(
  command: Command,
  place: CommandPlace,
  cancel?: AbortSignal,
  onOutput?: (chunk: string) => void,
): Promise<CommandOutcome> {
  let started: StartedCommand;
  try {
    started = startCommand(command, place);
  } catch (error) {
    return { stdout: '', stderr: '', error: startFailure(error) };
  }
  const { child, pipes } = started;
  // The input is closed at once, so that a command which asks a question does not wait for an answer.
  child.stdin.on('error', () => undefined).end();

  const { stdout, stderr } = pipes ?? child;
  const streams = [stdout, stderr];
  const stdoutText = captureEnd(stdout);
  const stderrText = captureEnd(stderr);
  if (onOutput) for (const stream of streams) stream.on('data', onOutput);
  const closed = Promise.all(streams.map((stream) => new Promise((done) => stream.on('close', done))));

  const ending = await waitForExit(child, command.timeoutSeconds ?? DEFAULT_COMMAND_TIMEOUT_SECONDS, cancel);
  await endTree(child);
  await waitForLastOutput(closed);
  for (const stream of streams) stream.destroy();
  pipes?.remove();
  return { ...ending, stdout: stdoutText(), stderr: stderrText() };
}
