// An idle `runsheet hook` loads this. `env-paths` gives the same folder, but its imports cost more than the hook's work.
import { join } from 'node:path';

function defaultFolder(): string {
  const { env, platform } = process;
  // Unlike an import, this loads `node:os` only when the default folder is needed.
  const home = process.getBuiltinModule('node:os').homedir();
  if (platform === 'darwin') return join(home, 'Library/Application Support/runsheet');
  if (platform === 'win32') return join(env.LOCALAPPDATA || join(home, 'AppData/Local'), 'runsheet/Data');
  return join(env.XDG_DATA_HOME || join(home, '.local/share'), 'runsheet');
}

/** A path in the user's data folder. Each record is a file of its own, so that processes never undo each other. */
export const dataPath = (...parts: string[]): string => join(process.env.RUNSHEET_HOME || defaultFolder(), ...parts);
