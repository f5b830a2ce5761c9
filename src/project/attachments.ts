import type { AttachedFile, AttachedFiles } from '../export/attachments.ts';
import { textIn } from '../import/decode.ts';
import { sourceOf } from '../workflow/attachments.ts';
import type { Attachment } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';
import { staysInside } from '../workflow/values.ts';
import { resolveInside, statsOf } from './paths.ts';
import { readBytes } from './read.ts';

/** Throws for a file that is missing, too large, or outside the project, even through a link. */
export function readAttachment(root: string, path: string): AttachedFile & { bytes: Uint8Array } {
  const location = resolveInside(root, path);
  const stats = statsOf(location);
  if (!stats) throw new UserError('notFound', `${path} does not exist. Restore it, or correct the path.`);
  if (!stats.isFile()) throw new UserError('invalid', `${path} is not a file. Attach each file of a folder by itself.`);
  if (stats.size > MAX_FILE_BYTES) {
    throw new UserError('invalid', `${path} is over ${MAX_FILE_BYTES / 2 ** 20} MB. Name it in a prompt instead.`);
  }
  const bytes = readBytes(location, path);
  const ownerMayExecute = (stats.mode & 0o100) !== 0;
  return { bytes, text: textIn(bytes), executable: ownerMayExecute };
}

/** Reads each attachment, by name. A path outside the project is skipped, because the validator already reports it. */
export function readAttachments(root: string, attachments: Attachment[] = []): AttachedFiles {
  function read(path: string): AttachedFiles[string] {
    try {
      return readAttachment(root, path);
    } catch (error) {
      if (error instanceof UserError) return { cause: error.message };
      throw error;
    }
  }
  const files = new Map<string, AttachedFiles[string]>();
  for (const attachment of attachments) {
    const path = sourceOf(attachment);
    if (path && staysInside(path)) files.set(attachment.name, read(path));
  }
  return Object.fromEntries(files);
}
