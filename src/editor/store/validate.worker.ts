import { runChecks } from '../../workflow/checks/index.ts';
import type { Workflow } from '../../workflow/document.ts';
import { checkFields, hasJointRules } from '../../workflow/mcp/arguments/fields.ts';
import { actionUses } from '../../workflow/mcp/uses.ts';

let loading: Promise<typeof import('../../workflow/mcp/arguments/check.ts') | undefined> | undefined;

self.onmessage = async ({ data }: MessageEvent<Workflow>): Promise<void> => {
  // Ajv is five times the size of all other checks, so it waits for a schema that needs it.
  if (!loading && actionUses(data).some(({ action }) => hasJointRules(action.inputSchema)))
    loading = import('../../workflow/mcp/arguments/check.ts').catch(() => undefined);
  self.postMessage(runChecks(data, (await loading)?.checkArguments ?? checkFields));
};
