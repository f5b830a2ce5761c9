import { fromBase64 } from '@exodus/bytes/base64.js';
import { companionsOf } from '../../../import/companions.ts';
import type { ReadResult } from '../../../import/index.ts';
import { readWorkflowOrSkill } from '../../../import/markdown/index.ts';
import type { Input } from '../../../server/contract.ts';
import { destinationOf, sourceOf } from '../../../workflow/attachments.ts';
import type { Attachment } from '../../../workflow/document.ts';
import { storeFile } from './attachments.ts';
import type { Database, Records } from './database.ts';

/** A workflow file's path within its project. */
const WORKFLOW_IN_PROJECT = /(?<=^|\/)(?:\.runsheet\/|\.vscode\/)?workflows\/[^/]*\.json$/;

/**
 * Where the paths of a dropped file's attachments start, among the dropped files. A workflow's start at its project's
 * folder. Those of a skill or command need no prefix, because the markdown reader has added their folder.
 */
function attachmentPrefixOf(fileName: string): string {
  const workflowPath = WORKFLOW_IN_PROJECT.exec(fileName);
  return workflowPath ? fileName.slice(0, workflowPath.index) : '';
}

/** Stores the attached files that came with an imported workflow, and points its attachments at the stored copies. */
async function withFilesStored(
  records: Records,
  read: ReadResult,
  findFile: (path: string) => Uint8Array | undefined,
): Promise<ReadResult> {
  const { workflow } = read;
  if (!workflow.attachments) return read;
  const isFromOtherProgram = read.migrated;
  const attachments: Attachment[] = [];
  const repairs = [...read.repairs];
  for (const attachment of workflow.attachments) {
    const bytes = findFile(sourceOf(attachment));
    if (bytes) {
      const destination = destinationOf(attachment);
      const path = await storeFile(records, workflow.name, destination, bytes);
      attachments.push({ ...attachment, as: destination, path });
      continue;
    }
    attachments.push(attachment);
    // In a Runsheet workflow, the path may name a file that this browser has already stored, so nothing is reported.
    if (isFromOtherProgram) {
      const message = `The attached file ${attachment.path} did not come with the workflow. Choose it in Settings.`;
      repairs.push({ code: 'FILE_MISSING', message });
    }
  }
  return { ...read, repairs, workflow: { ...workflow, attachments } };
}

/** Reads an imported file as a workflow, and stores the files that it attaches. The workflow itself is not stored. */
export function readImported(
  database: Database,
  { base64, fileName, others = [] }: Input<'POST workflows/import'>,
): Promise<ReadResult> {
  const otherFiles = new Map(others.map((file) => [file.path, fromBase64(file.base64)]));
  const companions = companionsOf(otherFiles, fileName);
  const read = readWorkflowOrSkill(fromBase64(base64), { fileName, ...companions });

  function findFile(path: string): Uint8Array | undefined {
    // Only a file from a dropped folder has a slash in its name.
    if (fileName?.includes('/')) return otherFiles.get(attachmentPrefixOf(fileName) + path);
    return companions.readFile(path);
  }

  return database.transact('readwrite', (records) => withFilesStored(records, read, findFile));
}
