import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { ReadResult } from '../../import/index.ts';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { shortDigest } from '../digest.ts';
import { projectPath } from '../paths.ts';
import { loadWorkflowFile } from '../read.ts';
import { copiesAmong, listWorkflows } from './list.ts';
import { isOriginal } from './migrated.ts';
import { createWorkflow, replaceWorkflow } from './save.ts';

export interface EditableFile extends ReadResult {
  /** Where the workflow was read from. */
  path: string;
  /** Returns the path that it wrote. A file that has changed since it was read is a conflict. */
  save(workflow: Workflow): Promise<string>;
}

/**
 * Opens a workflow that the user named, to change it. A Nexus file or one in `.vscode/workflows` is never written:
 * its copy in the project is changed instead, and is made by the first save.
 */
export function openForEditing(root: string, path: string): EditableFile {
  const original = openInPlace(path);
  if (!isOriginal(path, original.repairs)) return original;
  const file = projectPath(root, resolve(path));
  const [copy, ...otherCopies] = copiesAmong(listWorkflows(root), file);
  if (otherCopies.length > 0) {
    throw new UserError(
      'invalid',
      `${path} has several copies: ${[copy, ...otherCopies].join(', ')}. Name one of them.`,
    );
  }
  if (copy) return openInPlace(join(root, copy), { shownAs: copy });
  async function saveAsCopy(workflow: Workflow): Promise<string> {
    const created = await createWorkflow(root, workflow, file);
    return created.file;
  }
  return { ...original, save: saveAsCopy };
}

function openInPlace(path: string, { shownAs = path } = {}): EditableFile {
  const { bytes, ...read } = loadWorkflowFile(path);
  async function save(workflow: Workflow): Promise<string> {
    const real = realpathSync(path);
    await replaceWorkflow(dirname(real), basename(real), workflow, shortDigest(bytes));
    return shownAs;
  }
  return { ...read, path: shownAs, save };
}
