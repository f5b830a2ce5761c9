// What Claude hooks know of a session. It is in the data folder, so it is found from any folder, and a sandboxed command
// can read it but not change it. An idle `runsheet hook` loads this, so it imports next to no code.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dataPath } from '../project/data-path.ts';
import { replaceFile } from '../project/replace-file.ts';
import type { RunHome, RunKey } from './run-paths.ts';

/** Hooks last as long as Claude Code's process, and a resumed session has another. */
export const claudeProcess = (): string => (process.env.CLAUDE_PID ?? '').replace(/\D/g, '');

/** A session has one for each tracked export that it has loaded. */
export interface SessionNote extends RunHome {
  /** The run's file, which need not exist yet. */
  file: string;
  /** That file has been written, so an empty or missing one is damaged. */
  hasRun?: boolean;
  /** The export's `allowed-tools`, as they were when it was loaded. */
  allowed: string[];
  /** The process that loaded the export, and with it the export's own Claude hooks. */
  loadedIn: string;
  /** The process in which the plugin has taken over from those. */
  keptIn?: string;
  /** The process in which a hook has seen a report in this turn. `relays`: a hook will also follow the report. */
  heard?: { in: string; relays: boolean };
}

const notePath = ({ name, session }: RunKey): string => dataPath('sessions', session, `${name}.json`);

export function readNote(key: RunKey): SessionNote | undefined {
  try {
    const note = JSON.parse(readFileSync(notePath(key), 'utf8'));
    return typeof note.root === 'string' && typeof note.file === 'string' && note.allowed.map ? note : undefined;
  } catch {
    return undefined;
  }
}

export function writeSessionFile(path: string, content: unknown): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, JSON.stringify(content));
  } catch {
    // The guard works without these files, and the next report says if the run is not fully watched.
  }
}

export const writeNote = (key: RunKey, note: SessionNote): void => writeSessionFile(notePath(key), note);

export function notedRuns(session: string): RunKey[] {
  const folder = dataPath('sessions', session);
  const files = existsSync(folder) ? readdirSync(folder) : [];
  return files.filter((file) => file.endsWith('.json')).map((file) => ({ name: file.slice(0, -5), session }));
}

const claimPath = (session: string): string => dataPath('sessions', session, `plugin-${claudeProcess()}`);

export const hasPlugin = (session: string): boolean => existsSync(claimPath(session));

/** Several copies of the plugin may be loaded. The first to ask serves the session. */
export function claimForPlugin(session: string): boolean {
  const { CLAUDE_PLUGIN_ROOT: plugin = '', CLAUDE_PLUGIN_DATA: own } = process.env;
  const path = claimPath(session);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(path, plugin, { flag: 'wx' });
  } catch {
    return readFileSync(path, 'utf8') === plugin;
  }
  // Until this file exists, the plugin's hooks that follow a tool call do not even start Node.
  if (own) {
    mkdirSync(own, { recursive: true });
    writeFileSync(join(own, claudeProcess()), '');
  }
  return true;
}
