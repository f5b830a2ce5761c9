// Keeps a copy of each revision of a workflow that has run, so that a past run can be drawn on the workflow as it was.
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shortDigest } from '../project/digest.ts';
import { loadWorkflowFile } from '../project/read.ts';
import { replaceFile } from '../project/replace-file.ts';
import { withCalledSteps } from '../project/workflows/called.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { revisionText } from '../workflow/revision.ts';
import { keepNewest } from './keep-newest.ts';
import { runsFolders } from './places.ts';
import type { OpenRun } from './store.ts';

const REVISIONS_FOLDER = 'revisions';
/** Each run writes its copy anew, so this is enough for the runs that history keeps. */
const MAX_COPIES = 150;
const REVISION = /^[\da-f]{8}$/;

const copyPath = (runsFolder: string, revision: string): string =>
  join(runsFolder, REVISIONS_FOLDER, `${revision}.json`);

/**
 * Stores a copy of the workflow beside the run's file, and returns its revision. The revision is a digest of the
 * workflow together with the workflows that it calls.
 */
export function keepRevision(run: Pick<OpenRun, 'root' | 'path'>, workflow: Workflow): string {
  const revision = shortDigest(revisionText(withCalledSteps(run.root, workflow))).slice(0, 8);
  const path = copyPath(dirname(run.path), revision);
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, JSON.stringify(workflow), 0o600);
  keepNewest(dirname(path), MAX_COPIES);
  return revision;
}

/**
 * Reads the copy that `keepRevision` stored, in the main worktree or this one. Returns undefined if it is missing or
 * damaged.
 */
export function readRevision(root: string, revision: string): Workflow | undefined {
  // The revision comes from a request and becomes a file name, so it must not be able to name another file.
  if (!REVISION.test(revision)) return undefined;
  const copies = runsFolders(root).map((folder) => copyPath(folder, revision));
  const path = copies.find(existsSync);
  try {
    return path ? loadWorkflowFile(path).workflow : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
