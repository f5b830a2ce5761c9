import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { placeInTrash } from '../../storage/moves.ts';
import type { DeletedWorkflow, FileVersion, SaveRequest, WorkflowStorage } from '../../storage/workflows.ts';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { newId } from '../../workflow/names.ts';
import { shortDigest } from '../digest.ts';
import { resolveInside } from '../paths.ts';
import { loadWorkflowFile } from '../read.ts';
import { copyScenarios, moveScenarios, saveAndRenameInScenarios, scenariosAt } from '../scenarios.ts';
import { writeInside } from '../write.ts';
import { fileText, writeIfUnchanged } from './file.ts';
import { jsonFilesIn, TRASH_FOLDER, WORKFLOWS_FOLDER } from './folder.ts';
import { recordMove } from './moves.ts';
import { nameIn } from './names.ts';
import { openWorkflow } from './open.ts';
import { prepareTrash } from './trash.ts';

const TRASHED_SCENARIOS = 'scenarios.yml';

/** The workflows in a project's folder. `launchFile` is the one file outside it that may be read. */
export class DiskStorage implements WorkflowStorage {
  constructor(
    private readonly root: string,
    private readonly launchFile?: string,
  ) {}

  files(): string[] {
    return jsonFilesIn(this.root, WORKFLOWS_FOLDER);
  }

  fileWithStem(stem: string): string {
    return `${WORKFLOWS_FOLDER}/${stem}.json`;
  }

  nameOf(file: string): string {
    return nameIn(join(this.root, file));
  }

  revisionOf(file: string): string | undefined {
    const path = resolveInside(this.root, file);
    return existsSync(path) ? shortDigest(readFileSync(path)) : undefined;
  }

  async read(file: string): Promise<{ workflow: Workflow; revision: string }> {
    return openWorkflow(this.root, file, this.launchFile);
  }

  async add(file: string, workflow: Workflow): Promise<FileVersion> {
    const text = fileText(workflow);
    await writeInside(this.root, file, text);
    return { file, revision: shortDigest(text) };
  }

  replace(request: SaveRequest): Promise<FileVersion> {
    const { file, workflow, baseRevision } = request;
    return saveAndRenameInScenarios(this.root, request, () =>
      writeIfUnchanged(this.root, file, workflow, baseRevision),
    );
  }

  async move(from: string, to: string): Promise<void> {
    const scenarios = scenariosAt(this.root, from);
    // The move is logged first, so that a tab that finds the file gone can also find where it went.
    await recordMove(this.root, from, to);
    renameSync(this.pathOf(from), this.pathOf(to));
    moveScenarios(this.root, scenarios, to);
  }

  copyScenarios(from: string, to: string): Promise<void> {
    return copyScenarios(this.root, from, to);
  }

  async moveToTrash(file: string): Promise<string> {
    const trashId = newId('deleted');
    const trashed = this.pathInTrash({ file, trashId });
    const scenarios = scenariosAt(this.root, file);
    await prepareTrash(this.root);
    mkdirSync(dirname(trashed));
    renameSync(this.pathOf(file), trashed);
    if (scenarios) renameSync(scenarios, join(dirname(trashed), TRASHED_SCENARIOS));
    await recordMove(this.root, file, placeInTrash(trashId));
    return trashId;
  }

  isInTrash(deleted: DeletedWorkflow): boolean {
    const path = this.pathInTrash(deleted);
    return /^[\w-]+$/.test(deleted.trashId) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  }

  async readTrashed(deleted: DeletedWorkflow): Promise<Workflow | undefined> {
    try {
      return loadWorkflowFile(this.pathInTrash(deleted)).workflow;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return undefined;
    }
  }

  /** Restores a workflow as `file`. With `replacement`, such as a renamed version, that content is written instead. */
  async takeFromTrash(deleted: DeletedWorkflow, file: string, replacement?: Workflow): Promise<void> {
    const trashed = this.pathInTrash(deleted);
    if (replacement) {
      await this.add(file, replacement);
      rmSync(trashed);
    } else {
      renameSync(trashed, this.pathOf(file));
    }
    await recordMove(this.root, placeInTrash(deleted.trashId), file);
    moveScenarios(this.root, join(dirname(trashed), TRASHED_SCENARIOS), file);
    // The folder stays if the user has put something else in it.
    await rmdir(dirname(trashed)).catch(() => undefined);
  }

  /** If the file is a link, this is the link and not its target. */
  private pathOf(file: string): string {
    return join(resolveInside(this.root, WORKFLOWS_FOLDER), basename(file));
  }

  private pathInTrash({ file, trashId }: DeletedWorkflow): string {
    return join(resolveInside(this.root, `${TRASH_FOLDER}/${trashId}`), basename(file));
  }
}
