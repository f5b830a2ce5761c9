// The names and paths of runs. An idle `runsheet hook` loads this, so it imports very little.
import { accessSync, constants, existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';

export const RUNS_FOLDER = '.runsheet/runs';
export const runName = ({ name, session }: RunKey): string => `${name}.${session}`;

/** A session has one current run of each export. Reports write it as `name.session`. */
export interface RunKey {
  name: string;
  session: string;
}

export function runKeyOf(text: string): RunKey | undefined {
  const [, name, session] = /^([a-z0-9-]{1,64})\.([\w-]{1,100})$/.exec(text) ?? [];
  return name && session ? { name, session } : undefined;
}

/** Returns undefined for a run that a later one of its session has replaced, since its file has a longer name. */
export const runKeyOfFile = (path: string): RunKey | undefined => runKeyOf(basename(path, '.json'));

/** A run's id comes from a file that anyone can edit, so only its letters and digits may enter a path. */
export const idForPath = (runId: string): string => runId.replace(/\W/g, '');

/** Begins the session id that Runsheet makes up where an agent gives none. */
export const MADE_UP_SESSION_PREFIX = 'local-';
export const hasMadeUpSessionId = ({ session }: RunKey): boolean => session.startsWith(MADE_UP_SESSION_PREFIX);

/** The folder and all its parents, the nearest first. */
export function foldersUpFrom(folder: string): string[] {
  const absolute = resolve(folder);
  const parent = dirname(absolute);
  return parent === absolute ? [absolute] : [absolute, ...foldersUpFrom(parent)];
}

/** Whether the file or folder can be written to, or could be made. */
export function isWritable(path: string): boolean {
  try {
    // A path that does not exist yet can be made if its nearest existing parent can be written to.
    const nearestExisting = foldersUpFrom(path).find(existsSync);
    accessSync(nearestExisting ?? path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** The folders in which a run's plan is found. */
export interface PlanLocation {
  /** The project that it runs in. */
  root: string;
  /** The folder of the skill that holds its plan, unless the plan is the project's own. */
  skill?: string;
}
