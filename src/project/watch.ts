import { resolve } from 'node:path';
import { statsOf } from './paths.ts';
import { filesIn, OLDER_FOLDER, WORKFLOWS_FOLDER } from './workflows/folder.ts';

const INTERVAL_MS = 250;

/**
 * Reports each workflow file that appears, changes or goes, until the returned function is called.
 * It polls, because file events are lost when git replaces a folder, and on network, container and WSL mounts.
 */
export function watchWorkflows(root: string, onChange: (file: string) => void, launchFile?: string): () => void {
  let before = stamps(root, launchFile);
  const timer = setInterval(() => {
    const now = stamps(root, launchFile);
    const changed = [...new Set([...before.keys(), ...now.keys()])].filter(
      (file) => before.get(file) !== now.get(file),
    );
    before = now;
    for (const file of changed) onChange(file);
  }, INTERVAL_MS).unref();
  return () => clearInterval(timer);
}

function stamps(root: string, launchFile: string | undefined): Map<string, string | undefined> {
  const files = [WORKFLOWS_FOLDER, OLDER_FOLDER].flatMap((folder) => readableFilesIn(root, folder));
  if (launchFile) files.push(launchFile);
  return new Map(
    files.map((file) => {
      const stats = statsOf(resolve(root, file));
      return [file, stats && `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`];
    }),
  );
}

/** What cannot be read counts as gone here. Whoever then opens it is told why. */
function readableFilesIn(root: string, folder: string): string[] {
  try {
    return filesIn(root, folder);
  } catch {
    return [];
  }
}
