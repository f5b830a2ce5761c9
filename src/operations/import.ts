import { companionsOf } from '../import/companions.ts';
import type { ReadResult } from '../import/index.ts';
import { RecordIndex } from '../project/exports/record-index.ts';
import { workflowOfExport } from '../project/exports/source.ts';
import { ownSkills } from '../project/library.ts';
import { copyAttachments, readToConvert, type SkillSource, sourceOnDisk } from '../project/skills.ts';
import { createWorkflow } from '../project/workflows/save.ts';
import type { CreatedWorkflow } from '../storage/workflows.ts';
import { UserError } from '../workflow/errors.ts';
import type { LibraryItem } from '../workflow/library.ts';
import { excerpt } from '../workflow/values.ts';
import { recordOriginal } from './record-original.ts';
import { knownSecrets, separateSecretFiles, withholdSecrets } from './secrets.ts';
import { openDocument } from './workflows.ts';

type ImportedWorkflow = ReadResult & CreatedWorkflow;

/** Adds the file to the project as a workflow. If it is an export of one of the project's workflows, opens that instead. */
async function importSource(root: string, source: SkillSource): Promise<ImportedWorkflow> {
  const workflowFile = workflowOfExport(root, source);
  if (workflowFile !== undefined) return openInsteadOfExport(root, workflowFile);

  const { copies: allCopies, ...converted } = await readToConvert(root, source, knownSecrets(root));
  const { copies, leftOut } = separateSecretFiles(root, allCopies);
  await copyAttachments(root, copies);
  const notesOnCopies = copies.map(({ path }) => ({
    code: 'FILE_ATTACHED' as const,
    message: `An attachment must lie in the project, so a copy is in ${path}.`,
  }));
  const created = await createWorkflow(root, withholdSecrets(root, converted.workflow));
  await recordOriginal(root, created.workflow, created.file);
  return { ...converted, ...created, repairs: [...converted.repairs, ...notesOnCopies, ...leftOut] };
}

/** Opens the project's workflow in `file`, with a note that says why nothing was imported. */
function openInsteadOfExport(root: string, file: string): ImportedWorkflow {
  const { workflow, revision } = openDocument(root, file);
  const note = {
    code: 'EXPORT_OF_WORKFLOW' as const,
    message: `This is an export of ${file}, so that workflow was opened. Its Export panel shows any hand edits.`,
  };
  return { workflow, revision, file, repairs: [note], migrated: false, shellHooks: [] };
}

/** Imports an uploaded file. `others` were uploaded with it, and their paths start from the same folder as `fileName`. */
export function importWorkflow(
  root: string,
  bytes: Uint8Array,
  fileName?: string,
  others = new Map<string, Uint8Array>(),
): Promise<ImportedWorkflow> {
  const { sideFiles, readFile } = companionsOf(others, fileName);
  return importSource(root, {
    bytes,
    fileName,
    sideFiles: () => sideFiles,
    fileAt(path) {
      const found = readFile(path);
      // A browser does not say whether a file is executable, so a file that begins with `#!` counts as one.
      return found && { bytes: found, executable: Buffer.from(found.subarray(0, 2)).toString() === '#!' };
    },
  });
}

/** The skills and commands that could become workflows: all except the exports of the project's own workflows. */
export function listSkills(root: string): Pick<LibraryItem, 'name' | 'description' | 'path'>[] {
  const records = new RecordIndex(root, root);
  const isExport = (path: string): boolean =>
    [...records.writersOf(path).keys()].some((record) => records.sourceOf(record));
  return ownSkills(root)
    .filter(({ path }) => !isExport(path))
    .map(({ name, description, path }) => ({ name, description: excerpt(description, 300), path }));
}

/** Takes only a path that is listed, so that no request can read another file. */
export function importSkill(root: string, path: string): Promise<ImportedWorkflow> {
  const skill = ownSkills(root).find((one) => one.path === path);
  if (!skill) throw new UserError('notFound', `${path} is not among the skills and commands. Reload the page.`);
  return importSource(root, { ...sourceOnDisk(skill.file), fileName: path });
}
