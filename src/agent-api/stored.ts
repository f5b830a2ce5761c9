import { z } from 'zod';
import { saveAgentEdit } from '../operations/agent-edits.ts';
import { validateInProject } from '../operations/validate.ts';
import { workflowFilesIn } from '../project/workflows/folder.ts';
import { openWorkflow, type StoredWorkflow } from '../project/workflows/open.ts';
import { stemOf } from '../storage/names.ts';
import type { FileVersion } from '../storage/workflows.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { variableRenames } from '../workflow/identity.ts';
import { notFoundError } from './lookup.ts';
import { problemsView } from './views.ts';

export const FileArgument = z.string().describe('A file from list_workflows, or its name without folder and .json');
export const FlowArgument = z.string().optional().describe("A sub-flow's name. Default: the main flow");
export const RevisionArgument = z.string().describe('From the read or the change that this one builds on');

/** Opens only what the project lists, so that no path can lead outside it. */
export function openListed(root: string, wanted: string): StoredWorkflow {
  const files = workflowFilesIn(root);
  const file = files.find((listed) => listed === wanted) ?? files.find((listed) => stemOf(listed) === wanted);
  if (!file) throw notFoundError('workflow in this project called', wanted, files.map(stemOf));
  return openWorkflow(root, file);
}

export function openForChange(root: string, wanted: string, revision: string): StoredWorkflow {
  const stored = openListed(root, wanted);
  if (!stored.savable) {
    throw new UserError('invalid', `${stored.file} is never written. Copy it first: create_workflow with copyOf.`);
  }
  if (stored.revision !== revision) {
    throw new UserError('conflict', `${stored.file} has changed since that revision. Call read_workflow, then retry.`);
  }
  return stored;
}

/** Saves a change, and gives what the next one needs: the new revision, and the problems that remain. */
export async function saveChange(root: string, stored: StoredWorkflow, changed: Workflow): Promise<object> {
  let version: FileVersion = stored;
  if (changed !== stored.workflow) {
    const renamedVariables = variableRenames(stored.workflow, changed);
    const request = { file: stored.file, workflow: changed, baseRevision: stored.revision, renamedVariables };
    version = await saveAgentEdit(root, request);
  }
  const { file, revision } = version;
  return { file, revision, ...problemsView(changed, validateInProject(root, changed)) };
}
