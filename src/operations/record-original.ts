import { RecordIndex } from '../project/exports/record-index.ts';
import { type ExportRecord, printRecord, readIfPresent, recordPath } from '../project/exports/records.ts';
import { comparable, recordedFileOf } from '../project/exports/written.ts';
import { withFolderLock } from '../project/lock.ts';
import { projectPath } from '../project/paths.ts';
import { writeInside } from '../project/write.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { staysInside } from '../workflow/values.ts';
import { compileExport } from './export.ts';

/**
 * Records one of the project's own skills as it is when the user opens it. The first export can then replace it without
 * a question if it is unchanged, and `pull` can tell which side changed a text. `file` is the new workflow's file.
 */
export async function recordOriginal(root: string, workflow: Workflow, file: string): Promise<void> {
  const target = workflow.opened?.target;
  const source = projectPath(root, file);
  // Only an opened skill has a target. `runsheet migrate --out` can put the workflow outside the project.
  if (!target || !staysInside(source)) return;
  const [entry] = (await compileExport(root, { workflow, file, target })).files;
  // A record is written only if the export would be the very file that the project already has.
  if (!entry || !hasText(root, entry.path, entry.text)) return;

  const path = recordPath(workflow.name, target);
  const files = { [entry.path]: recordedFileOf(entry) };
  const record: ExportRecord = { workflow: { name: workflow.name }, source, target, isOriginal: true, files };
  await withFolderLock(root, path, async () => {
    const records = new RecordIndex(root, root);
    const isFree = records.at(path) === undefined && records.writersOf(entry.path).size === 0;
    // Any other record stays, because it may list more files, which the next export has to find.
    if (isFree || isLeftFromEarlierOpening(records, path, source)) await writeInside(root, path, printRecord(record));
  });
}

/** Whether the record at `path` is of an opened skill whose workflow is gone, or was in this same `source` file. */
function isLeftFromEarlierOpening(records: RecordIndex, path: string, source: string): boolean {
  if (!records.at(path)?.isOriginal) return false;
  const owner = records.sourceOf(path);
  return owner === undefined || owner === source;
}

/** Whether the project's file at `path` exists and has this text. */
function hasText(root: string, path: string, text: string): boolean {
  try {
    const onDisk = readIfPresent(root, path);
    return onDisk !== undefined && comparable(onDisk) === comparable(text);
  } catch (error) {
    // A link that leads out of the project must not stop the skill from opening.
    if (error instanceof UserError) return false;
    throw error;
  }
}
