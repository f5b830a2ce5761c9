import { type ChildProcessWithoutNullStreams, type StdioOptions, spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { groupBy } from '../../workflow/values.ts';
import type { ServerLaunch } from '../launch.ts';

const IS_WINDOWS = process.platform === 'win32';
const GRACE_MS = 500;
const LAST_OUTPUT_MS = 500;

/**
 * A killed process cannot clean up, so a second process does. It reads the id of each process group from its input.
 * That input closes however Runsheet exits, and it then stops the groups that are left.
 */
const WATCHDOG = `
const pids = new Set();
const signalAll = (signal) => {
  for (const pid of pids) {
    try {
      if (process.platform === 'win32') require('node:child_process').spawnSync('taskkill', ['/pid', pid, '/T', '/F']);
      else process.kill(-pid, signal);
    } catch { pids.delete(pid); }
  }
};
require('node:readline').createInterface({ input: process.stdin })
  .on('line', (line) => pids[line[0] === '+' ? 'add' : 'delete'](line.slice(1)))
  .on('close', () => {
    signalAll('SIGTERM');
    if (pids.size > 0) setTimeout(signalAll, ${GRACE_MS}, 'SIGKILL');
  });`;

const running = new Set<number>();
let watchdog: Socket | undefined;

function startWatchdog(): Socket {
  const child = spawn(process.execPath, ['-e', WATCHDOG], {
    // It runs in Node's own folder and without the user's Node options, and so depends on nothing in the project.
    cwd: dirname(process.execPath),
    env: { ...process.env, NODE_OPTIONS: '' },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  // The watchdog is only a fallback, so it must neither fail Runsheet nor keep it running.
  child.on('error', () => undefined).unref();
  return (child.stdin as Socket).on('error', () => undefined).unref();
}

interface TreeOptions {
  /** Runs the command as a line of the system's shell. */
  shell?: boolean;
  /** The file descriptors for its stdout and stderr. Default: new pipes. */
  output?: [number, number] | ['pipe', 'pipe'];
}

/** Runsheet's own environment with the launch's variables added. A variable that the launch sets to null is removed. */
function environmentOf({ root, env }: Pick<ServerLaunch, 'root' | 'env'>): Record<string, string> {
  const variables = Object.entries({ ...process.env, CLAUDE_PROJECT_DIR: root, ...env });
  return Object.fromEntries(variables.filter((pair): pair is [string, string] => typeof pair[1] === 'string'));
}

/**
 * Starts a program as the leader of a process group, so that whatever it starts can be ended with it. The group's id is
 * sent to the watchdog process, which ends the group if Runsheet is killed.
 */
export function startTree(
  command: string,
  args: string[],
  launch: Pick<ServerLaunch, 'root' | 'cwd' | 'env'>,
  { shell = false, output = ['pipe', 'pipe'] }: TreeOptions = {},
): ChildProcessWithoutNullStreams {
  // Without this check, the error would say that the command was not found.
  if (!statSync(launch.cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`Its folder ${launch.cwd} does not exist. Correct "cwd".`);
  }
  const env = environmentOf(launch);
  const stdio: StdioOptions = ['pipe', ...output];
  const child = spawn(command, args, { cwd: launch.cwd, env, shell, stdio, detached: !IS_WINDOWS, windowsHide: true });
  if (child.pid !== undefined) {
    running.add(child.pid);
    watchdog ??= startWatchdog();
    watchdog.write(`+${child.pid}\n`);
  }
  return child as ChildProcessWithoutNullStreams;
}

/** Returns false if the group is gone. Signal 0 sends nothing, and only tests whether the group exists. */
function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

async function waitWhile(condition: () => boolean, ms: number): Promise<void> {
  const end = Date.now() + ms;
  while (condition() && Date.now() < end) await sleep(10);
}

/**
 * Closes the child's input, then asks its process group to end, and then kills what is left of the group. On Windows,
 * the tree is killed at once. The watchdog is then told to forget the group, and is stopped if it has none left.
 */
export async function endTree(child: ChildProcessWithoutNullStreams): Promise<void> {
  const { pid } = child;
  if (pid === undefined || !running.has(pid)) return;
  const isAlive = (): boolean => child.exitCode === null && child.signalCode === null;
  if (IS_WINDOWS) {
    // Windows finds descendants only through a living parent, so the parent cannot be allowed to exit first.
    if (isAlive()) spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true });
  } else {
    child.stdin.end();
    await waitWhile(isAlive, GRACE_MS / 4);
    const groupExists = (): boolean => signalGroup(pid, 0);
    if (signalGroup(pid, 'SIGTERM')) await waitWhile(groupExists, GRACE_MS);
    signalGroup(pid, 'SIGKILL');
  }
  running.delete(pid);
  watchdog?.write(`-${pid}\n`);
  if (running.size === 0) {
    watchdog?.end();
    watchdog = undefined;
  }
}

/** Every process on this computer, with the ids of its parent and its group. Empty if `ps` cannot be started. */
function listProcesses(): { id: number; parent: number; group: number }[] {
  const table = spawnSync('ps', ['-A', '-o', 'pid=,ppid=,pgid='], { encoding: 'utf8' }).stdout ?? '';
  const rows = [...table.matchAll(/(\d+) +(\d+) +(\d+)/g)];
  return rows.map(([, id, parent, group]) => ({ id: Number(id), parent: Number(parent), group: Number(group) }));
}

/** The process groups that `pid` and its descendants lead. They can be found only while their parents are alive. */
function groupsInTree(pid: number): number[] {
  const processes = listProcesses();
  const children = groupBy(processes, ({ parent }) => parent);
  const family = new Set(processes.filter(({ group }) => group === pid));
  // The loop also visits what it adds, so it reaches every descendant.
  for (const { id } of family) {
    for (const child of children.get(id) ?? []) family.add(child);
  }
  const groupLeaders = [...family].filter(({ id, group }) => id === group);
  return groupLeaders.map(({ id }) => id);
}

/** Like `endTree`, but also stops descendants that have left the group, such as the browser of a test. */
export async function endTreeAndStrays(child: ChildProcessWithoutNullStreams): Promise<void> {
  const groups = IS_WINDOWS || child.pid === undefined ? [] : groupsInTree(child.pid);
  await endTree(child);
  for (const group of groups) signalGroup(group, 'SIGKILL');
}

/** Waits only a moment for an ended process's pipes to close, since a process that it left behind may hold them open. */
export async function waitForLastOutput(pipesClosed: Promise<unknown>): Promise<void> {
  await Promise.race([pipesClosed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
}
