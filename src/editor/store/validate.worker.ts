import { runChecks } from '../../workflow/checks/index.ts';
import type { Workflow } from '../../workflow/document.ts';
import { checkFields, hasJointRules } from '../../workflow/mcp/arguments/fields.ts';
import { actionUses } from '../../workflow/mcp/uses.ts';

let loading: Promise<typeof import('../../workflow/mcp/arguments/check.ts') | undefined> | undefined;

let loadingSecrets: Promise<typeof import('../../workflow/secrets.ts') | undefined> | undefined;

export interface ValidationRequest {
  workflow: Workflow;
  /** The search for secrets is not part of the first load. Nothing can be typed or shared before the first input. */
  hasInput: boolean;
}

self.onmessage = async ({ data: { workflow, hasInput } }: MessageEvent<ValidationRequest>): Promise<void> => {
  if (hasInput) loadingSecrets ??= import('../../workflow/secrets.ts').catch(() => undefined);
  // Ajv is five times the size of all other checks, so it waits for a schema that needs it.
  if (!loading && actionUses(workflow).some(({ action }) => hasJointRules(action.inputSchema)))
    loading = import('../../workflow/mcp/arguments/check.ts').catch(() => undefined);
  const [ajv, secrets] = await Promise.all([loading, loadingSecrets]);
  const problems = runChecks(workflow, ajv?.checkArguments ?? checkFields);
  self.postMessage(secrets?.withSecretProblems(workflow, problems) ?? problems);
};
