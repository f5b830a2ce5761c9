// The user approves each of Codex's hooks on its own. A report shows that the hooks around tool calls run, but nothing
// shows that of `Stop` before it is too late. So this reads Codex's own record of approvals.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { foldersUpFrom } from '../../run-paths.ts';

export const HOOKS_FILE = '.codex/hooks.json';

/** The keys, each `FILE:EVENT:INDEX:INDEX`, of the hooks that are approved and switched on. */
function approvedHooks(): string[] {
  const path = join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'config.toml');
  // A TOML parser would slow down every idle hook, and Codex writes these tables itself.
  const tables = readFileSync(path, 'utf8').split(/^(?=\[)/m);
  const approved = tables.filter((table) => /^trusted_hash\b/m.test(table) && !/^enabled *= *false/m.test(table));
  return approved.flatMap((table) => /^\[hooks\.state\."(.+)"\]/.exec(table)?.[1] ?? []);
}

/** Whether Codex has approved some hooks of this hooks file, while our `Stop` hook is missing or not among them. */
function isStopUnapproved(file: string): boolean {
  const keys = approvedHooks().filter((key) => key.startsWith(`${file}:`));
  // If none is approved, Codex may be running them all under `--dangerously-bypass-hook-trust`.
  if (keys.length === 0) return false;
  const entries: unknown[] = JSON.parse(readFileSync(file, 'utf8')).hooks.Stop ?? [];
  // `runsheet setup` writes `--agent codex` into the command of each of our hooks.
  const indexOfOurHook = entries.findIndex((entry) => JSON.stringify(entry).includes('--agent codex'));
  if (indexOfOurHook === -1) return true;
  return !keys.some((key) => key.startsWith(`${file}:stop:${indexOfOurHook}:`));
}

/** Returns a warning if other hooks of the project are approved, but not ours for `Stop`. */
export function gapInHooks(): string | undefined {
  const files = foldersUpFrom(process.cwd()).map((folder) => join(folder, HOOKS_FILE));
  const file = files.find(existsSync);
  try {
    if (!file || !isStopUnapproved(file)) return undefined;
  } catch {
    // Without a file that can be read, nothing is known.
    return undefined;
  }
  return "Runsheet's Stop hook is not approved in Codex, so the guard is off. Approve it under /hooks.";
}
