import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stemOf } from '../../storage/names.ts';
import type { DeletedWorkflow } from '../../storage/workflows.ts';
import { newId } from '../../workflow/names.ts';
import { resolveInside, statsOf } from '../paths.ts';
import { writeInside } from '../write.ts';
import { jsonFilesIn, TRASH_FOLDER, WORKFLOWS_FOLDER } from './folder.ts';
import { nameIn } from './names.ts';

interface TrashedWorkflow extends DeletedWorkflow {
  name: string;
  /** When it went to the trash, in milliseconds since 1970. */
  at: number;
  /** It was not deleted: `migrate` wrote over it. */
  replaced: boolean;
}

/** The trash id of a file that was written over begins with this. */
const REPLACED_PREFIX = 'replaced';

/** Makes the trash folder, and has git ignore it. */
export const prepareTrash = (root: string): Promise<void> => writeInside(root, `${TRASH_FOLDER}/.gitignore`, '*\n');

/** Writes a file in the trash folder, and returns its path in the project. */
export async function writeToTrash(root: string, pathInTrash: string, content: string | Uint8Array): Promise<string> {
  const path = `${TRASH_FOLDER}/${pathInTrash}`;
  await prepareTrash(root);
  await writeInside(root, path, content);
  return path;
}

/** Keeps content that is about to be replaced, and returns its path. */
export const keepInTrash = (root: string, name: string, content: Uint8Array): Promise<string> =>
  writeToTrash(root, `${newId(REPLACED_PREFIX)}/${name}`, content);

/** What can be restored, the latest first. */
export function listTrash(root: string): TrashedWorkflow[] {
  const trash = resolveInside(root, TRASH_FOLDER);
  const entries = statsOf(trash)?.isDirectory() ? readdirSync(trash, { withFileTypes: true }) : [];
  const trashIds = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  const trashed: TrashedWorkflow[] = [];
  for (const trashId of trashIds) {
    for (const pathInTrash of jsonFilesIn(trash, trashId)) {
      trashed.push({
        file: `${WORKFLOWS_FOLDER}/${basename(pathInTrash)}`,
        trashId,
        name: nameIn(join(trash, pathInTrash)).trim() || stemOf(pathInTrash),
        at: statsOf(join(trash, trashId))?.mtimeMs ?? 0,
        replaced: trashId.startsWith(REPLACED_PREFIX),
      });
    }
  }
  return trashed.sort((a, b) => b.at - a.at);
}
