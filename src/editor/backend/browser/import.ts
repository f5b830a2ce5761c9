import { fromBase64 } from '@exodus/bytes/base64.js';
import { companionsOf } from '../../../import/companions.ts';
import type { ReadResult } from '../../../import/index.ts';
import { readWorkflowOrSkill } from '../../../import/markdown/index.ts';
import type { Input } from '../../../server/contract.ts';
import { destinationOf, sourceOf } from '../../../workflow/attachments.ts';
import type { Attachment } from '../../../workflow/document.ts';
import { storeFile } from './attachments.ts';
import type { Database, Records } from './database.ts';

/**
 * Stores the attached files that came along. One that did not is reported only for another program's workflow. In a
 * Runsheet workflow, its path may name a file that the browser has already stored.
 */
async function withFilesStored(
  records: Records,
  read: ReadResult,
  findFile: (path: string) => Uint8Array | undefined,
): Promise<ReadResult> {
  const { workflow } = read;
  if (!workflow.attachments) return read;
  const attachments: Attachment[] = [];
  const repairs = [...read.repairs];
  for (const attachment of workflow.attachments) {
    const bytes = findFile(sourceOf(attachment));
    const destination = destinationOf(attachment);
    if (bytes) {
      const path = await storeFile(records, workflow.name, destination, bytes);
      attachments.push({ ...attachment, as: destination, path });
      continue;
    }
    attachments.push(attachment);
    const message = `The attached file ${attachment.path} did not come with the workflow. Choose it in Settings.`;
    if (read.migrated) repairs.push({ code: 'FILE_MISSING', message });
  }
  return { ...read, repairs, workflow: { ...workflow, attachments } };
}

export function readImported(
  database: Database,
  { base64, fileName, others = [] }: Input<'POST workflows/import'>,
): Promise<ReadResult> {
  const otherFiles = new Map(others.map((file) => [file.path, fromBase64(file.base64)]));
  const companions = companionsOf(otherFiles, fileName);
  const read = readWorkflowOrSkill(fromBase64(base64), { fileName, ...companions });
  // If the imported file was in a dropped folder, an attachment's path already starts with that folder, and is looked
  // up as it is. Files that were picked one by one have no folders, so `readFile` also tries the base name.
  const findFile = fileName?.includes('/') ? (path: string) => otherFiles.get(path) : companions.readFile;
  return database.transact('readwrite', (records) => withFilesStored(records, read, findFile));
}
