// Starts an agent's program: in the user's terminal, or with pipes.
import { type ChildProcessWithoutNullStreams, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text as textOf } from 'node:stream/consumers';
import spawn from 'cross-spawn';
import { shellWord } from '../../export/markdown/escape.ts';
import { endTreeAndStrays, startTree, waitForLastOutput } from '../../mcp/connect/processes.ts';
import { writeData } from '../../project/data-folder.ts';
import { dataPath } from '../../project/data-path.ts';
import { digestOf } from '../../project/digest.ts';
import { messageOf } from '../../workflow/errors.ts';
import { isRecord, type JsonObject } from '../../workflow/values.ts';

const QUERY_TIMEOUT_MS = 10_000;
const KEPT_ERROR_LENGTH = 4000;

/** As in a shell, a process that a signal has ended gives 128 plus the signal's number. */
export const exitCodeFor = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

/** PowerShell treats curly quotes like straight ones, and a quote is escaped by doubling it. */
const powerShellWord = (word: string): string => `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;

/** Returns the PATH with a `runsheet` on it that starts `script`, so that the agent can report to this installation. */
export function pathWithRunsheet(script: string | undefined): string {
  const { PATH = '' } = process.env;
  if (!script) return PATH;
  const folder = dataPath('bin', digestOf(process.execPath, script).slice(0, 12));
  const words = [process.execPath, script];
  const inPowerShell = `& ${words.map(powerShellWord).join(' ')} @args`;
  // Windows may have Git Bash or only PowerShell. PowerShell reads a script without a byte-order mark as ANSI.
  writeData(join(folder, 'runsheet'), `#!/bin/sh\nexec ${words.map(shellWord).join(' ')} "$@"\n`, 0o700);
  writeData(join(folder, 'runsheet.ps1'), `\ufeff${inPowerShell}\nexit $LASTEXITCODE\n`);
  return [folder, PATH].join(delimiter);
}

export interface Program {
  command: string;
  args: string[];
  root: string;
  env: Record<string, string>;
}

/** Returns the program's exit code. Throws if it cannot be started. */
export async function runInTerminal({ command, args, root, env }: Program): Promise<number> {
  const child = spawn(command, args, { cwd: root, stdio: 'inherit', env: { ...process.env, ...env } });
  // The terminal sends Ctrl+C to both of us, and it is the agent's to handle.
  process.on('SIGINT', () => undefined);
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, 'exit');
  return code ?? exitCodeFor(signal);
}

/** Returns what a short command prints, or an empty text if it cannot be started. */
export async function outputOf(command: string, args: string[], cwd: string): Promise<string> {
  const child = spawn(command, args, { cwd, stdio: ['ignore', 'pipe', 'ignore'], timeout: QUERY_TIMEOUT_MS });
  child.on('error', () => undefined);
  return child.stdout ? textOf(child.stdout) : '';
}

function parseLine(line: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isRecord(value) ? value : undefined;
  } catch {
    // A wrapper script may print lines of its own.
    return undefined;
  }
}

/** The processes whose environment has this `NAME=VALUE`. Windows has no `ps`, and gives none. */
function processesWithVariable(variable: string): number[] {
  // `ax` lists all processes, `e` adds the environment to each command, and `ww` keeps long rows whole.
  const table =
    spawnSync('ps', ['axeww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: Infinity }).stdout ?? '';
  const rows = table.split('\n').filter((row) => row.includes(variable));
  // A row that does not start with a process id gives NaN, which the filter drops.
  return rows.map((row) => Number.parseInt(row, 10)).filter((pid) => pid > 0);
}

/** A program that reads and prints one JSON object on each line. It does not outlive Runsheet. */
export class PipedProcess {
  /** Resolves after its last line, with how it has failed. The value is undefined if it has succeeded. */
  readonly exited: Promise<string | undefined>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #launchId: string;
  #errorOutput = '';

  constructor({ command, args, root, env }: Program, launchId: string, onLine: (line: JsonObject) => void) {
    this.#launchId = launchId;
    this.#child = startTree(command, args, { root, cwd: root, env: { ...env, RUNSHEET_LAUNCH: this.#launchId } });
    // A write fails if the program has gone, which `exited` reports.
    this.#child.stdin.on('error', () => undefined);
    this.#child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      this.#errorOutput = (this.#errorOutput + chunk).slice(-KEPT_ERROR_LENGTH);
    });
    createInterface({ input: this.#child.stdout }).on('line', (text) => {
      const line = parseLine(text);
      if (line) onLine(line);
    });
    this.exited = this.#waitForExit();
  }

  /** Returns undefined on success, or else a text to follow the program's name, such as `exited with code 1.` */
  async #waitForExit(): Promise<string | undefined> {
    const child = this.#child;
    const closed = new Promise((resolve) => child.on('close', resolve));
    try {
      const [code, signal] = await once(child, 'exit');
      await waitForLastOutput(closed);
      if (code === 0) return undefined;
      const ending = signal ? `was ended by the signal ${signal}` : `exited with code ${code}`;
      return `${ending}. ${this.#errorOutput}`.trim();
    } catch (error) {
      return `could not be started: ${messageOf(error)}.`;
    } finally {
      child.stdout.destroy();
      child.stderr.destroy();
    }
  }

  send(message: JsonObject): void {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** The program then exits by itself, once it has nothing more to do. */
  closeInput(): void {
    this.#child.stdin.end();
  }

  /** Ends it, and the processes below it. */
  async end(): Promise<void> {
    await endTreeAndStrays(this.#child);
    await this.exited;
  }

  /**
   * Ends what the agent's commands have left running, as with `server &`. Those processes are no longer below the
   * agent, so they are found by the `RUNSHEET_LAUNCH` variable that they have inherited.
   */
  endOrphans(): void {
    for (const pid of processesWithVariable(`RUNSHEET_LAUNCH=${this.#launchId}`)) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It has ended meanwhile.
      }
    }
  }
}
