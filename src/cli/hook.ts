// An agent waits for this on every matching tool call, so it imports nothing more until there is work to do.

import { readSync, writeSync } from 'node:fs';
import type { HookInput } from '../runs/agents/agent.ts';
import { answerHook } from '../runs/listener.ts';
import { runKeyOf } from '../runs/run-paths.ts';

const MAX_ATOMIC_WRITE = 512;
const USAGE = 'It is called as: runsheet hook EVENT --protocol 1 --workflow NAME, with the event as JSON on stdin.';

/**
 * Reads all of stdin. `process.stdin` would load the slow stream modules, and `readFileSync` fails on a pipe that has
 * no data yet.
 */
function readStdin(): string {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(65_536);
    try {
      const size = readSync(0, chunk);
      if (size === 0) return Buffer.concat(chunks).toString();
      chunks.push(chunk.subarray(0, size));
    } catch (error) {
      const hasNoDataYet = (error as NodeJS.ErrnoException).code === 'EAGAIN';
      // Any other error counts as the end of the input. The caller refuses an event that is incomplete.
      if (!hasNoDataYet) return Buffer.concat(chunks).toString();
      // This sleeps for 2 ms before the next read.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

function readInput(): HookInput | undefined {
  try {
    return JSON.parse(readStdin()) ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * Prints a short line with `writeSync`, because `console.log` first loads the slow stream modules. A pipe may take only
 * part of a long line in one write, so that goes through `console.log`.
 */
function print(line: string): void {
  if (Buffer.byteLength(line) < MAX_ATOMIC_WRITE) writeSync(1, `${line}\n`);
  else console.log(line);
}

interface HookOptions {
  workflow?: string;
  agentId?: string;
  /** The agent also calls this hook after each report, so the hook can submit the report. */
  runsAfterReports: boolean;
}

function parseOptions(flags: string[]): HookOptions {
  // An option may be written as `--name value` or as `--name=value`.
  const words = flags.flatMap((flag) => flag.split('='));
  const option = (name: string): string | undefined =>
    words.includes(name) ? words[words.indexOf(name) + 1] : undefined;
  const protocol = option('--protocol');
  const workflow = option('--workflow');
  const agentId = option('--agent');
  // A single export gives `--workflow`, a hook from `runsheet setup` gives `--agent`, and a plugin gives `--plugin`.
  const namesCaller = workflow || agentId || words.includes('--plugin');
  if (!protocol || !namesCaller) throw new Error(`An option is missing. ${USAGE}`);
  if (protocol !== '1') throw new Error(`This export needs protocol ${protocol}. Update Runsheet, or export it again.`);

  // The hooks of a plugin and those from `runsheet setup` name no workflow, and always run after reports. Those of a
  // single export say so with `--json`, which an export of format 1.3.0 lacks.
  const runsAfterReports = !workflow || words.includes('--json');
  return { workflow, agentId, runsAfterReports };
}

async function handle([eventName = '', ...flags]: string[]): Promise<void> {
  const { workflow, agentId, runsAfterReports } = parseOptions(flags);
  const input = readInput();
  if (typeof input?.session_id !== 'string') throw new Error(`Its input is not an agent's event. ${USAGE}`);
  // Without a workflow's name, any valid name serves to check the session's id.
  if (!runKeyOf(`${workflow ?? 'any'}.${input.session_id}`)) {
    throw new Error(`The workflow's name or the session's id is not valid. ${USAGE}`);
  }
  const answer = await answerHook({ eventName, agentId, workflow, runsAfterReports }, input);
  if (answer) print(JSON.stringify(answer));
}

/** Always exits 0. Our own errors, including bad usage, become a message for the user and never block the agent. */
export async function runHook(args: string[]): Promise<void> {
  try {
    await handle(args);
  } catch (error) {
    console.log(JSON.stringify({ systemMessage: `runsheet hook: ${(error as Error).message}` }));
  }
}
