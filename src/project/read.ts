import { readFileSync, statSync } from 'node:fs';
import { type ReadResult, readWorkflow } from '../import/index.ts';
import { SPLIT_WORKFLOW, TOO_LARGE } from '../import/refusal.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';

/** Reads a workflow file in any format version, and never changes it. An error names the file as `shownAs`. */
export function loadWorkflowFile(path: string, shownAs = path): ReadResult & { bytes: Buffer } {
  const bytes = readBytes(path, shownAs);
  return { ...readWorkflow(bytes, { fileName: shownAs }), bytes };
}

/** What to do about a path that is a folder, and about a file that is too large. */
interface Remedies {
  forFolder: string;
  forSize: string;
}

const WORKFLOW_REMEDIES: Remedies = { forFolder: 'Name a workflow file inside it.', forSize: SPLIT_WORKFLOW };
const YAML_REMEDIES: Remedies = { forFolder: 'Put a YAML file in its place.', forSize: 'Shorten it.' };

/** Reads a file of scenarios or policies, or a plugin manifest. An error names the file as `shownAs`. */
export const readYamlBytes = (path: string, shownAs: string): Buffer => readBytes(path, shownAs, YAML_REMEDIES);

export function readBytes(path: string, shownAs = path, remedies = WORKFLOW_REMEDIES): Buffer {
  if (path === '') throw new UserError('invalid', 'A file name is empty. Name a workflow file.');
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new UserError('invalid', `${shownAs} is a folder. ${remedies.forFolder}`);
    if (stats.size > MAX_FILE_BYTES) throw new UserError('invalid', `${shownAs}: ${TOO_LARGE} ${remedies.forSize}`);
    return readFileSync(path);
  } catch (error) {
    throw error instanceof UserError ? error : explain(error, shownAs);
  }
}

function explain(error: unknown, path: string): UserError {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    return new UserError('notFound', `${path} does not exist. Check the path.`);
  }
  if (code === 'EACCES' || code === 'EPERM') {
    return new UserError('invalid', `${path} cannot be read: permission denied. Give yourself read access to it.`);
  }
  return new UserError('invalid', `${path} cannot be read: ${messageOf(error)}`);
}
