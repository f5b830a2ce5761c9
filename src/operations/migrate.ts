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
  const source = exportOf === undefined ? given : sourceOnDisk(resolve(root, exportOf));
  const { copies: found, ...read } = await readToConvert(root, source, knownSecrets(root));
  const { copies, leftOut } = separateSecretFiles(root, found);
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

  const original = isOriginal(file, read.repairs) ? file : undefined;
  const outcome = await writeMigrated(out, converted.workflow, original);
  await copyAttachments(root, copies);
  await recordOriginal(root, converted.workflow, resolve(out));
  return { ...converted, ...outcome };
}
