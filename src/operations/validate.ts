import { unreadableFileProblems } from '../export/attachments.ts';
import { readAttachments } from '../project/attachments.ts';
import { readCalled } from '../project/workflows/called.ts';
import { expandCalls } from '../workflow/calls/expand.ts';
import type { Workflow } from '../workflow/document.ts';
import type { Problem } from '../workflow/problem.ts';
import { maskSecretsInMessages, projectSecretProblems } from '../workflow/secrets.ts';
import { validateWorkflow } from '../workflow/validate.ts';
import { knownSecrets } from './secrets.ts';

/**
 * The validator's problems, plus unreadable attachments and secrets that it cannot see. A caller that checks many
 * workflows passes `known`, so that the known secrets are read only once.
 */
export function validateInProject(root: string, workflow: Workflow, known = knownSecrets(root)): Problem[] {
  const called = readCalled(root, workflow);
  const expanded = expandCalls(workflow, called);
  const attached = readAttachments(root, expanded.attachments);
  const secrets = projectSecretProblems(expanded, attached, known);
  const problems = [...unreadableFileProblems(attached), ...secrets, ...validateWorkflow(workflow, called)];
  // A message may quote text that holds a secret.
  return maskSecretsInMessages(problems);
}
