import { join } from 'node:path';
import { outlineOf, type WorkflowOutline } from '../../storage/outline.ts';
import type { Workflow } from '../../workflow/document.ts';
import { messageOf } from '../../workflow/errors.ts';
import { validateWorkflow } from '../../workflow/validate.ts';
import { shortDigest } from '../digest.ts';
import { statsOf } from '../paths.ts';
import { filesIn, isInFolder, OLDER_FOLDER, stemOf, WORKFLOWS_FOLDER } from './folder.ts';
import { openWorkflow } from './open.ts';

export interface WorkflowSummary {
  file: string;
  name: string;
  /** In the older product's folder, so it opens as a copy. */
  older: boolean;
  /** The file of that copy, once there is one. */
  copy?: string;
  /** When the file last changed, in milliseconds since 1970. */
  modified: number;
  /** A file has either an outline or the reason that it cannot be read. */
  outline?: WorkflowOutline;
  failure?: string;
}

/** Every workflow of the project, the most recently changed first. */
export function listWorkflows(root: string): WorkflowSummary[] {
  const listed = [WORKFLOWS_FOLDER, OLDER_FOLDER]
    .flatMap((folder) => filesIn(root, folder))
    .map((file) => summarize(root, file))
    .sort((a, b) => b.modified - a.modified);
  return listed.map((summary) => {
    const { file, name, older, outline } = summary;
    return older && outline ? { ...summary, copy: copyAmong(listed, file, { id: outline.id, name }) } : summary;
  });
}

/** A copy keeps its original's id, unless its name was taken. Then it has this one. */
export const numberedCopyId = (original: string): string => `workflow-${shortDigest(original)}`;

/** The file of the project's copy of `original`, which is a workflow that Runsheet never writes. */
export function copyAmong(
  listed: WorkflowSummary[],
  original: string,
  { id, name }: Pick<Workflow, 'id' | 'name'>,
): string | undefined {
  const own = listed.filter(({ older }) => !older);
  const sameId = own.filter(({ outline }) => outline?.id === id);
  // A copy may have been renamed since. The id alone tells, unless older files were made from each other and share it.
  const originals = listed.filter(({ older, outline }) => older && outline?.id === id);
  const isIdEnough = originals.length === 1 && originals[0]?.file === original;
  const numberedId = numberedCopyId(original);
  const copy =
    own.find(({ outline }) => outline?.id === numberedId) ??
    sameId.find((other) => other.name === name.trim()) ??
    (isIdEnough ? sameId[0] : undefined);
  return copy?.file;
}

function summarize(root: string, file: string): WorkflowSummary {
  const summary = { file, name: stemOf(file), older: isInFolder(file, OLDER_FOLDER), modified: 0 };
  try {
    summary.modified = statsOf(join(root, file))?.mtimeMs ?? 0;
    const { workflow } = openWorkflow(root, file);
    return {
      ...summary,
      name: workflow.name.trim() || summary.name,
      outline: outlineOf(workflow, validateWorkflow(workflow)),
    };
  } catch (error) {
    return { ...summary, failure: messageOf(error) };
  }
}
