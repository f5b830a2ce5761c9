import { unreadable } from '../export/attachments.ts';
import { readAttachments } from '../project/attachments.ts';
import type { Workflow } from '../workflow/document.ts';
import type { Problem } from '../workflow/problem.ts';
import { validateWorkflow } from '../workflow/validate.ts';

/** The validator's problems, and those that take the project's files to see. */
export function validateInProject(root: string, workflow: Workflow): Problem[] {
  return [...unreadable(readAttachments(root, workflow.attachments)), ...validateWorkflow(workflow)];
}
