import { resolve } from 'node:path';
import type { ReadResult } from '../../import/index.ts';
import type { FileVersion } from '../../storage/workflows.ts';
import { UserError } from '../../workflow/errors.ts';
import type { VariableRename } from '../../workflow/identity.ts';
import { shortDigest } from '../digest.ts';
import { resolveInside } from '../paths.ts';
import { loadWorkflowFile } from '../read.ts';
import { isInFolder, OLDER_FOLDER, WORKFLOWS_FOLDER } from './folder.ts';

export interface AgentEdit {
  /** The revision that the agent changed. */
  baseRevision: string;
  renamedVariables: VariableRename[];
}

export interface StoredWorkflow extends ReadResult, FileVersion {
  /** False for a file outside the workflows folder, which can only be saved as a copy. */
  savable: boolean;
  /** The file of that copy, once there is one. */
  copy?: string;
  /** Present if an agent saved this revision, through the agent API. */
  agentEdit?: AgentEdit;
}

/** Returns the absolute path of a workflow. Only `launchFile` may be outside the two workflow folders. */
export function locateWorkflow(root: string, file: string, launchFile?: string): string {
  if (isInFolder(file, WORKFLOWS_FOLDER) || isInFolder(file, OLDER_FOLDER)) return resolveInside(root, file);
  if (file === launchFile) return resolve(root, file);
  throw new UserError('invalid', `${file} is not a .json file in ${WORKFLOWS_FOLDER}/ or ${OLDER_FOLDER}/. Import it.`);
}

export function openWorkflow(root: string, file: string, launchFile?: string): StoredWorkflow {
  const path = locateWorkflow(root, file, launchFile);
  const { bytes, ...read } = loadWorkflowFile(path, file);
  return { ...read, file, revision: shortDigest(bytes), savable: isInFolder(file, WORKFLOWS_FOLDER) };
}
