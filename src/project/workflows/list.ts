import { join } from 'node:path';
import { stemOf } from '../../storage/names.ts';
import { outlineOf, type WorkflowOutline } from '../../storage/outline.ts';
import { messageOf } from '../../workflow/errors.ts';
import { statsOf } from '../paths.ts';
import { isInFolder, OLDER_FOLDER, workflowFilesIn } from './folder.ts';
import { openWorkflow } from './open.ts';
import { validateWithCalled } from './problems.ts';

export interface WorkflowSummary {
  file: string;
  name: string;
  /** It is in CC Workflow Studio's folder, so it opens as a copy. */
  older: boolean;
  /** The file of that copy, once there is one. */
  copy?: string;
  /** In such a copy, the original's file. */
  copiedFrom?: string;
  /** When the file last changed, in milliseconds since 1970. */
  modified: number;
  /** A file has either an outline or the reason that it cannot be read. */
  outline?: WorkflowOutline;
  failure?: string;
}

/** Every workflow of the project, the most recently changed first. */
export function listWorkflows(root: string): WorkflowSummary[] {
  const listed = workflowFilesIn(root)
    .map((file) => summarize(root, file))
    .sort((a, b) => b.modified - a.modified);
  return listed.map((summary) => {
    const opensAsCopy = summary.older;
    return opensAsCopy ? { ...summary, copy: copyAmong(listed, summary.file) } : summary;
  });
}

/** The files that say they are the project's copy of `original`. There are several only if one was copied by hand. */
export function copiesAmong(listed: WorkflowSummary[], original: string): string[] {
  return listed.filter(({ older, copiedFrom }) => !older && copiedFrom === original).map(({ file }) => file);
}

/** The project's copy of `original`, if it has exactly one. */
export function copyAmong(listed: WorkflowSummary[], original: string): string | undefined {
  const copies = copiesAmong(listed, original);
  return copies.length === 1 ? copies[0] : undefined;
}

function summarize(root: string, file: string): WorkflowSummary {
  const summary = { file, name: stemOf(file), older: isInFolder(file, OLDER_FOLDER), modified: 0 };
  try {
    summary.modified = statsOf(join(root, file))?.mtimeMs ?? 0;
    const { workflow } = openWorkflow(root, file);
    return {
      ...summary,
      name: workflow.name.trim() || summary.name,
      copiedFrom: workflow.copiedFrom,
      outline: outlineOf(workflow, validateWithCalled(root, workflow)),
    };
  } catch (error) {
    return { ...summary, failure: messageOf(error) };
  }
}
