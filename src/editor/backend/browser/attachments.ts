// The browser's storage stands for one project, so it keeps each attached file under its path in a project.
import { commandName } from '../../../export/file-names.ts';
import { textIn } from '../../../import/decode.ts';
import { COPIES_FOLDER, sourceOf } from '../../../workflow/attachments.ts';
import type { Attachment, Workflow } from '../../../workflow/document.ts';
import { UserError } from '../../../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../../../workflow/limits.ts';
import type { KeptFile } from '../backend.ts';
import type { Database, Records } from './database.ts';
import { BrowserStorage } from './storage.ts';

/** The key of the record that lists the path of every stored file. */
const KEPT_PATHS = 'attached-paths';

async function keptPaths(records: Records): Promise<string[]> {
  return (await records.get<string[]>(KEPT_PATHS)) ?? [];
}

/** Some file systems ignore letter case, so two paths that differ only in that must not hold different files. */
const keyOf = (path: string): string => `attached/${path.toLowerCase()}`;

function isSameContent(first: Uint8Array, second: Uint8Array): boolean {
  return first.length === second.length && first.every((byte, index) => byte === second[index]);
}

/** Stores a file and returns its path. It never replaces another file, which a copy or an undo may still need. */
export async function storeFile(
  records: Records,
  workflowName: string,
  fileName: string,
  bytes: Uint8Array,
): Promise<string> {
  const firstFolder = commandName(workflowName);
  // Try folders such as `review`, `review-2` and `review-3`, until the path is free or already holds these bytes.
  for (let number = 1; ; number++) {
    const folder = number === 1 ? firstFolder : `${firstFolder}-${number}`;
    const path = `${COPIES_FOLDER}/${folder}/${fileName}`;
    const existing = await records.get<Uint8Array>(keyOf(path));
    if (!existing) {
      records.set(keyOf(path), bytes);
      records.set(KEPT_PATHS, [...(await keptPaths(records)), path]);
      return path;
    }
    if (isSameContent(existing, bytes)) return path;
  }
}

/** Stores a file that the user has picked, and returns its path. */
export async function keepFile(database: Database, workflowName: string, file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES) {
    const maxMegabytes = MAX_FILE_BYTES / 2 ** 20;
    throw new UserError('invalid', `${file.name} is over ${maxMegabytes} MB. Name it in a prompt instead.`);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  return database.transact('readwrite', (records) => storeFile(records, workflowName, file.name, bytes));
}

/** Returns the files by the names of their attachments. An attachment whose file is not stored is left out. */
export function readFiles(database: Database, attachments: Attachment[]): Promise<Record<string, KeptFile>> {
  return database.transact('readonly', async (records) => {
    const files: [string, KeptFile][] = [];
    for (const attachment of attachments) {
      const bytes = await records.get<Uint8Array>(keyOf(sourceOf(attachment)));
      if (!bytes) continue;
      const text = textIn(bytes);
      // A browser does not say whether a file is executable, so a file counts as executable if it starts with `#!`.
      files.push([attachment.name, { bytes, text, executable: text?.startsWith('#!') ?? false }]);
    }
    return Object.fromEntries(files);
  });
}

/** Deletes the files that no stored workflow attaches. */
export function deleteUnusedFiles(database: Database): Promise<void> {
  return database.transact('readwrite', async (records) => {
    const storage = await BrowserStorage.in(records);
    const usedKeys = new Set<string>();
    for (const entry of [...storage.active, ...storage.trashed]) {
      const { attachments = [] }: Workflow = JSON.parse(await storage.textOf(entry));
      for (const attachment of attachments) usedKeys.add(keyOf(sourceOf(attachment)));
    }
    const paths = await keptPaths(records);
    const isUsed = (path: string): boolean => usedKeys.has(keyOf(path));
    for (const path of paths) if (!isUsed(path)) records.delete(keyOf(path));
    records.set(KEPT_PATHS, paths.filter(isUsed));
  });
}
