import { join } from 'node:path';
import { userFolder } from '../claude-code/settings.ts';
import { entriesOf, statsOf } from '../paths.ts';
import { WORKFLOWS_FOLDER } from '../workflows/folder.ts';
import { RecordIndex } from './record-index.ts';
import { RECORDS_FOLDER } from './records-folder.ts';

/** Deep enough for `packages/tools/plugins/team`, and shallow enough not to slow down a large repository. */
const MAX_DEPTH = 4;
const SKIPPED = new Set(['.git', '.runsheet', 'node_modules']);

/**
 * The folders below `root` that were given to `--out`, known by the export records in their `.runsheet`. If such a
 * folder has its own repository or workflows, it is another project and is not searched, as its records are not ours.
 */
function foldersWithRecords(root: string): string[] {
  const found: string[] = [];
  function visit(folder: string, depth: number): void {
    const entries = entriesOf(folder);
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    const isBelowRoot = depth > 0;
    if (isBelowRoot && has('.runsheet')) {
      const isAnotherProject = has('.git') || statsOf(join(folder, WORKFLOWS_FOLDER));
      if (isAnotherProject) return;
      if (statsOf(join(folder, RECORDS_FOLDER))) found.push(folder);
    }
    if (depth === MAX_DEPTH) return;
    const subfolders = entries.filter((entry) => entry.isDirectory() && !SKIPPED.has(entry.name));
    for (const { name } of subfolders) visit(join(folder, name), depth + 1);
  }
  visit(root, 0);
  return found.sort();
}

/** The records of every folder that a project exports to. Share one among many exports, so that each is read once. */
export class ExportFolders {
  readonly #indexes = new Map<string, RecordIndex>();
  #all: string[] | undefined;

  constructor(readonly root: string) {}

  recordsIn(out: string): RecordIndex {
    const records = this.#indexes.get(out) ?? new RecordIndex(this.root, out);
    this.#indexes.set(out, records);
    return records;
  }

  /** The project, the folders in it that hold exports of their own, and the user's folder. */
  all(): string[] {
    this.#all ??= [...new Set([this.root, ...foldersWithRecords(this.root), userFolder()])];
    return this.#all;
  }
}
