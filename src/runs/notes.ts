// What an agent's hooks know about a session. The notes are in the data folder, so they are found from any folder, and a
// sandboxed command can read them but not change them. An idle `runsheet hook` loads this file, so keep its imports
// small.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { dataPath } from '../project/data-path.ts';
import { replaceFile } from '../project/replace-file.ts';
import type { PlanLocation, RunKey } from './run-paths.ts';

/** A session has one for each tracked export that it has loaded. */
export interface SessionNote extends PlanLocation {
  /** The id of the agent whose hook wrote the note. */
  agent?: string;
  /** The run's file, which need not exist yet. */
  file: string;
  /** That file has been written, so an empty or missing one is damaged. */
  hasRun?: boolean;
  /** The export's `allowed-tools`, as they were when it was loaded. */
  allowed: string[];
  /** The id of the agent's process that loaded the export, and with it the export's own hooks. */
  loadedIn: string;
  /** The id of the agent's process in which the plugin has taken over from the export's own hooks. */
  pluginProcess?: string;
  /** How many stops the agent has been refused in this turn, by any hook. Kept only if it has a limit on them. */
  refusedStops?: number;
}

/** A value for `loadedIn` that equals no process id. An agent that does not tell its id has an empty one. */
export const NOT_LOADED = 'none';

/** A note's file has another name for `pluginProcess`. */
interface StoredNote extends Omit<SessionNote, 'pluginProcess'> {
  keptIn?: string;
}

const fromStored = ({ keptIn, ...rest }: StoredNote): SessionNote => ({ ...rest, pluginProcess: keptIn });
const toStored = ({ pluginProcess, ...rest }: SessionNote): StoredNote => ({ ...rest, keptIn: pluginProcess });

const notePath = ({ name, session }: RunKey): string => dataPath('sessions', session, `${name}.json`);

export function readNote(key: RunKey): SessionNote | undefined {
  try {
    const note = JSON.parse(readFileSync(notePath(key), 'utf8'));
    const isValid = typeof note.root === 'string' && typeof note.file === 'string' && Array.isArray(note.allowed);
    return isValid ? fromStored(note) : undefined;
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

export const writeNote = (key: RunKey, note: SessionNote): void => writeSessionFile(notePath(key), toStored(note));

export function notedRuns(session: string): RunKey[] {
  const folder = dataPath('sessions', session);
  const files = existsSync(folder) ? readdirSync(folder) : [];
  return files.filter((file) => file.endsWith('.json')).map((file) => ({ name: basename(file, '.json'), session }));
}

/** What an agent hook leaves when it sees a `runsheet step` command. It shows that hooks are running in this turn. */
interface SignThatHooksRun {
  /** The id of the agent's process. */
  processId: string;
  /** A hook also runs after the report, and can submit it if it is relayed. */
  runsAfterReports: boolean;
}

/** This is not part of the note, because another hook may be rewriting the note at the same time, and would drop it. */
const signPath = ({ name, session }: RunKey): string => dataPath('sessions', session, `${name}.seen`);

export function readSignThatHooksRun(key: RunKey): SignThatHooksRun | undefined {
  try {
    return JSON.parse(readFileSync(signPath(key), 'utf8'));
  } catch {
    return undefined;
  }
}

export const writeSignThatHooksRun = (key: RunKey, sign: SignThatHooksRun): void =>
  writeSessionFile(signPath(key), sign);

export function forgetSignThatHooksRun(key: RunKey): void {
  try {
    rmSync(signPath(key), { force: true });
  } catch {
    // An error here must not keep the guard from answering the stop.
  }
}
