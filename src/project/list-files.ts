import { join } from 'node:path';
import { ignoredIn } from './git-ignore.ts';
import { entriesOf, nameWithSlash } from './paths.ts';

const MAX_LISTED = 20_000;
/** These hold nothing to attach, and may be large even where git does not ignore them. */
const SKIPPED_NAMES = new Set(['.git', 'node_modules']);

/** The project's files that git does not ignore, those nearest to the root first. It stops after 20,000 entries. */
export function listProjectFiles(root: string): string[] {
  const files: string[] = [];
  let folders = [''];
  let remaining = MAX_LISTED;
  // Each round reads one level of folders, so git is asked once for each level.
  while (folders.length > 0 && remaining > 0) {
    const paths = pathsIn(root, folders, remaining);
    remaining -= paths.length;
    const ignored = ignoredIn(root, paths);
    const kept = paths.filter((path) => !ignored.has(path));
    files.push(...kept.filter((path) => !path.endsWith('/')));
    folders = kept.filter((path) => path.endsWith('/'));
  }
  return files;
}

/** The first `limit` entries that are directly in the folders. A folder's path ends with a slash. */
function pathsIn(root: string, folders: string[], limit: number): string[] {
  const paths: string[] = [];
  for (const folder of folders) {
    for (const entry of entriesOf(join(root, folder))) {
      if (!SKIPPED_NAMES.has(entry.name)) paths.push(folder + nameWithSlash(entry));
      if (paths.length === limit) return paths;
    }
  }
  return paths;
}
