import { resolve } from 'node:path';
import type { ReadResult } from '../import/index.ts';
import { workflowOfExport } from '../project/exports/source.ts';
import { copyAttachments, readToConvert, sourceOnDisk } from '../project/skills.ts';
import { isOriginal, type MigrationOutcome, writeMigrated } from '../project/workflows/migrated.ts';
import { recordOriginal } from './record-original.ts';
import { knownSecrets, notesOnWithheld, separateSecretFiles, withholdSecrets } from './secrets.ts';

export interface ConvertedFile extends ReadResult, MigrationOutcome {
  /** If the file is an export: the file of its workflow, which was read instead. */
  exportOf?: string;
  /** The paths in the project for the attachments that lie outside it. */
  copiedPaths: string[];
  /** A sentence for each secret that was kept out of the workflow. */
  withheld: string[];
}

/** Converts a file to a workflow in the current format. With `out`, it writes the workflow and copies its attachments. */
export async function migrateFile(root: string, file: string, out?: string): Promise<ConvertedFile> {
  const given = sourceOnDisk(file);
  const exportOf = workflowOfExport(root, given);
  // If the file is an export of one of the project's workflows, that workflow is read instead.
  const source = exportOf === undefined ? given : sourceOnDisk(resolve(root, exportOf));
  const { copies: allCopies, ...read } = await readToConvert(root, source, knownSecrets(root));
  const { copies, leftOut } = separateSecretFiles(root, allCopies);
  const converted = {
    ...read,
    // A printed workflow is usually redirected to a file, so it must hold no secret either.
    workflow: withholdSecrets(root, read.workflow),
    withheld: notesOnWithheld(root, read.workflow),
    repairs: [...read.repairs, ...leftOut],
    exportOf,
    copiedPaths: copies.map(({ path }) => path),
  };
  if (out === undefined) return converted;

  // Runsheet never writes another program's file, so the result is marked as the project's copy of it.
  const copiedFrom = isOriginal(file, read.repairs) ? file : undefined;
  const outcome = await writeMigrated(out, converted.workflow, copiedFrom);
  await copyAttachments(root, copies);
  await recordOriginal(root, converted.workflow, resolve(out));
  return { ...converted, ...outcome };
}
