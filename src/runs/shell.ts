// Runs command steps. A command has the rights of this process, so only `runsheet step`, which the agent starts inside
// its own sandbox, and the editor's Try it may come here. An agent's hooks and MCP servers run outside the sandbox.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { CommandOutcome } from '../engine/events.ts';
import { truncationNote } from '../engine/results.ts';
import { endTree, endTreeAndStrays, startTree } from '../mcp/connect/processes.ts';
import { isOnPath } from '../project/paths.ts';
import { isCommandTrusted } from '../project/trust.ts';
import { checksPipes } from '../workflow/command-text.ts';
import { messageOf } from '../workflow/errors.ts';
import type { Command } from '../workflow/kinds/kind.ts';
import { DEFAULT_COMMAND_TIMEOUT_SECONDS } from '../workflow/kinds/shell.ts';
import { AGENTS } from './agents/index.ts';
import { bashArguments } from './bash.ts';
import { openPipes, type Pipes } from './pipes.ts';
import { powerShellCall, type ShellCall } from './powershell.ts';
import type { RunHome } from './run-paths.ts';

/** How many characters of each stream are kept. The end is kept, because a test run prints its summary there. */
export const MAX_OUTPUT = 200_000;
/** How many characters a log keeps from its start, and from its end. */
const MAX_LOG_HALF = 5_000_000;
/** A timer that is set beyond this fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const DRAIN_MS = 500;
/** Not every sh has this option, and without it a pipe would hide a failure. */
const SH_PIPEFAIL =
  '(set -o pipefail) 2>/dev/null || { echo "/bin/sh cannot check a pipe. Install bash." >&2; exit 2; }; set -o pipefail;';

interface Place {
  root: string;
  /** Where the agent works: the project, or a worktree of it. */
  folder: string;
}

interface Step {
  title: string;
  command?: Command;
}

export function commandRefusal({ root, skill }: RunHome, { title, command }: Step, file = 'FILE'): string | undefined {
  if (!command || isCommandTrusted(root, command)) return undefined;
  return `The user has not trusted the command of "${title}". Only they can trust it: ${skill ? '' : 'on that step in the editor, or '}with runsheet trust ${file}`;
}

/**
 * Runs a step's command if the user trusts it. Only the environment variables that the trusted command names are
 * passed.
 */
export async function runCommand(
  { step, env }: { step: Step; env: Record<string, string> },
  place: Place,
  cancel?: AbortSignal,
): Promise<CommandOutcome> {
  const refusal = commandRefusal(place, step);
  if (refusal || !step.command) return { stdout: '', stderr: '', refusal };
  const values = Object.keys(step.command.env ?? {}).map((name) => [name, env[name] ?? '']);
  const log = createLog();
  const outcome = await execute({ ...step.command, env: Object.fromEntries(values) }, place, cancel, log.add);
  return outcome.exitCode === 0 ? outcome : { ...outcome, log: log.text() };
}

/** Collects what a command prints. Past the limit, it drops the middle. */
function createLog(): { add(chunk: string): void; text(): string } {
  let start = '';
  let end = '';
  let length = 0;
  return {
    add(chunk) {
      length += chunk.length;
      if (start.length < MAX_LOG_HALF) start += chunk;
      else end = (end.length > 2 * MAX_LOG_HALF ? end.slice(-MAX_LOG_HALF) : end) + chunk;
    },
    text() {
      if (length - start.length <= MAX_LOG_HALF) return stripVTControlCharacters(start + end);
      // The words at the cut are dropped too, because half of a secret would not be masked.
      const keptStart = start.slice(0, -2000) + start.slice(-2000).replace(/\S+$/, '');
      const keptEnd = end.slice(-MAX_LOG_HALF).replace(/^\S{0,2000}/, '');
      const cut = (length - keptStart.length - keptEnd.length).toLocaleString('en');
      return stripVTControlCharacters(`${keptStart}\n(${cut} characters are cut.)\n${keptEnd}`);
    },
  };
}

/** The shell that the agent would use. Never cmd.exe, which reads a variable's value as syntax. */
function shellFor(command: Command): ShellCall {
  const isWindows = process.platform === 'win32';
  if (isWindows && !process.env.MSYSTEM) {
    const program = isOnPath('pwsh') ? 'pwsh' : 'powershell';
    return powerShellCall(program, command.command, Object.keys(command.env ?? {}), checksPipes(command, 'other'));
  }
  if (isWindows || isOnPath('bash')) return { program: 'bash', args: bashArguments(command) };
  const script = command.command.replaceAll('\r\n', '\n');
  return { program: '/bin/sh', args: ['-ec', checksPipes(command, 'other') ? `${SH_PIPEFAIL} ${script}` : script] };
}

function tailOf(stream: Readable): () => string {
  let [text, length] = ['', 0];
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    length += chunk.length;
    text = text.length > 2 * MAX_OUTPUT ? text.slice(-MAX_OUTPUT) + chunk : text + chunk;
  });
  return () => {
    if (length <= MAX_OUTPUT) return stripVTControlCharacters(text);
    // The first word is dropped too, because half of a secret would not be masked.
    const kept = text.slice(-MAX_OUTPUT).replace(/^\S{0,2000}\s?/, '');
    return truncationNote(length - kept.length) + stripVTControlCharacters(kept);
  };
}

function startFailure(error: unknown): string {
  const isTooLong = (error as NodeJS.ErrnoException).code === 'E2BIG';
  const cause = isTooLong ? 'A value in "env" is too long for the system. Pass it in a file.' : messageOf(error);
  return `It could not start. ${cause}`;
}

async function endingOf(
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
    if (child.pid === undefined) return { error: startFailure(error) };
    await endTreeAndStrays(child);
    return { error: timeout.aborted ? `It timed out after ${seconds} s, and was ended.` : 'It was cancelled.' };
  }
}

/** Runs a command whose `env` is already filled in. Any process that it leaves running is ended. */
export async function execute(
  command: Command,
  { root, folder }: Place,
  cancel?: AbortSignal,
  onOutput?: (chunk: string) => void,
): Promise<CommandOutcome> {
  const { env = {}, cwd = '', timeoutSeconds = DEFAULT_COMMAND_TIMEOUT_SECONDS } = command;
  let child: ChildProcessWithoutNullStreams;
  let pipes: Pipes | undefined;
  try {
    // Node's own error would quote the value.
    const [binary] = Object.entries(env).find(([, value]) => value.includes('\0')) ?? [];
    if (binary) throw new Error(`The value of ${binary} holds a NUL character, which "env" cannot. Pass it in a file.`);
    const shell = shellFor(command);
    const workingFolder = resolve(folder, cwd.trim().replaceAll('\\', '/'));
    const needsPipes = process.platform !== 'win32' && AGENTS.some((agent) => agent.blocksSockets?.());
    if (needsPipes) pipes = openPipes(env.NODE_OPTIONS);
    const forPipes = pipes && { NODE_OPTIONS: pipes.nodeOptions };
    const launch = { root, cwd: workingFolder, env: { ...env, ...shell.env, ...forPipes } };
    child = startTree(shell.program, shell.args, launch, { output: pipes?.writers });
  } catch (error) {
    pipes?.remove();
    return { stdout: '', stderr: '', error: startFailure(error) };
  } finally {
    pipes?.closeWriters();
  }
  // Nobody is there to answer a question.
  child.stdin.on('error', () => undefined).end();
  const output = pipes ?? child;
  const streams = [output.stdout, output.stderr];
  const [stdout, stderr] = [tailOf(output.stdout), tailOf(output.stderr)];
  if (onOutput) for (const stream of streams) stream.on('data', onOutput);
  const closed = Promise.all(streams.map((stream) => new Promise((done) => stream.on('close', done))));
  const ending = await endingOf(child, timeoutSeconds, cancel);
  await endTree(child);
  // A daemon that it started may hold the pipes open for ever.
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  for (const stream of streams) stream.destroy();
  pipes?.remove();
  return { ...ending, stdout: stdout(), stderr: stderr() };
}
