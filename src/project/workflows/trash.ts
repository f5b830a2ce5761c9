import { existsSync, lstatSync, readdirSync, renameSync } from 'node:fs';
import { mkdir, rm, rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { newId } from '../../workflow/names.ts';
import { resolveInside, statsOf } from '../paths.ts';
import { loadWorkflowFile } from '../read.ts';
import { moveScenarios, scenariosAt } from '../scenarios.ts';
import { writeInside } from '../write.ts';
import { assertSavable, filesIn, stemOf, WORKFLOWS_FOLDER } from './folder.ts';
import { freeFile, nameIn, namesakeOf } from './names.ts';
import { addWorkflow, withWorkflowsLock } from './save.ts';

const TRASH_FOLDER = '.runsheet/trash';
const TRASHED_SCENARIOS = 'scenarios.yml';

/** Enough to undo a delete. */
export interface DeletedWorkflow {
  file: string;
  trashId: string;
}

export interface TrashedWorkflow extends DeletedWorkflow {
  name: string;
  /** When it went to the trash, in milliseconds since 1970. */
  at: number;
  /** It was not deleted: `migrate` wrote over it. */
  replaced: boolean;
}

const prepareTrash = (root: string): Promise<void> => writeInside(root, `${TRASH_FOLDER}/.gitignore`, '*\n');

/** Keeps content that is about to be replaced, and gives its path. */
export async function keepInTrash(root: string, name: string, content: Uint8Array): Promise<string> {
  const path = `${TRASH_FOLDER}/${newId('replaced')}/${name}`;
  await prepareTrash(root);
  await writeInside(root, path, content);
  return path;
}

/** Moves the file, readable or not, and its scenarios to a folder that git ignores. */
export async function deleteWorkflow(root: string, file: string): Promise<DeletedWorkflow> {
  assertSavable(file);
  return withWorkflowsLock(root, file, async () => {
    const path = join(resolveInside(root, WORKFLOWS_FOLDER), basename(file));
    if (!lstatSync(path, { throwIfNoEntry: false })) {
      throw new UserError('notFound', `${file} is already gone. Reload the list.`);
    }
    const trashId = newId('deleted');
    const trash = resolveInside(root, `${TRASH_FOLDER}/${trashId}`);
    await prepareTrash(root);
    await mkdir(trash);
    const scenarios = scenariosAt(root, file);
    renameSync(path, join(trash, basename(file)));
    if (scenarios) renameSync(scenarios, join(trash, TRASHED_SCENARIOS));
    return { file, trashId };
  });
}

/** What can be restored, the latest first. */
export function listTrash(root: string): TrashedWorkflow[] {
  const trash = resolveInside(root, TRASH_FOLDER);
  const entries = statsOf(trash)?.isDirectory() ? readdirSync(trash, { withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name: trashId }) =>
      filesIn(trash, trashId).map((kept) => ({
        file: `${WORKFLOWS_FOLDER}/${basename(kept)}`,
        trashId,
        name: nameIn(join(trash, kept)).trim() || stemOf(kept),
        at: statsOf(join(trash, trashId))?.mtimeMs ?? 0,
        replaced: trashId.startsWith('replaced'),
      })),
    )
    .sort((a, b) => b.at - a.at);
}

/** Puts the same bytes back, or a numbered workflow if another has taken the name meanwhile. Returns the file. */
export async function restoreWorkflow(root: string, { file, trashId }: DeletedWorkflow): Promise<string> {
  assertSavable(file);
  return withWorkflowsLock(root, file, async () => {
    const trashed = join(resolveInside(root, `${TRASH_FOLDER}/${trashId}`), basename(file));
    if (!/^[\w-]+$/.test(trashId) || !lstatSync(trashed, { throwIfNoEntry: false })) {
      throw new UserError('notFound', `${file} is no longer in ${TRASH_FOLDER}/. Restore it from git.`);
    }
    const restored = await moveBack(root, trashed, file);
    moveScenarios(root, join(dirname(trashed), TRASHED_SCENARIOS), restored);
    await rmdir(dirname(trashed)).catch(() => undefined);
    return restored;
  });
}

async function moveBack(root: string, trashed: string, file: string): Promise<string> {
  const workflow = namesakeOf(root, nameIn(trashed)) && ifReadable(trashed);
  if (workflow) {
    const numbered = await addWorkflow(root, workflow);
    await rm(trashed);
    return numbered.file;
  }
  const target = existsSync(join(root, file)) ? freeFile(root, stemOf(file)).file : file;
  renameSync(trashed, join(root, target));
  return target;
}

function ifReadable(path: string): Workflow | undefined {
  try {
    return loadWorkflowFile(path).workflow;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
}
