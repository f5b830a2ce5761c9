import { unreadableFileProblems } from '../export/attachments.ts';
import { readAttachments } from '../project/attachments.ts';
import { readCalled } from '../project/workflows/called.ts';
import { expandCalls } from '../workflow/calls/expand.ts';
import type { Workflow } from '../workflow/document.ts';
import type { Problem } from '../workflow/problem.ts';
import { projectSecretProblems, withoutSecrets } from '../workflow/secrets.ts';
import { validateWorkflow } from '../workflow/validate.ts';
import { knownSecrets } from './secrets.ts';

/** The validator's problems, and those that take the project's files to see. To check many, share `known`. */
export function validateInProject(root: string, workflow: Workflow, known = knownSecrets(root)): Problem[] {
  const called = readCalled(root, workflow);
  const expanded = expandCalls(workflow, called);
  const attached = readAttachments(root, expanded.attachments);
  const secrets = projectSecretProblems(expanded, attached, known);
  return withoutSecrets([...unreadableFileProblems(attached), ...secrets, ...validateWorkflow(workflow, called)]);
}
