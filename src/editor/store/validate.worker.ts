import type { CalledWorkflows } from '../../workflow/calls/called.ts';
import { runChecks } from '../../workflow/checks/index.ts';
import type { Workflow } from '../../workflow/document.ts';
import { checkFields, hasJointRules } from '../../workflow/mcp/arguments/fields.ts';
import { actionUses } from '../../workflow/mcp/uses.ts';
import { isWorkflowCall } from '../../workflow/node.ts';
import type { Problem } from '../../workflow/problem.ts';

// Each of these parts is loaded when it is first needed. If that fails, the other checks still run.
let loadingAjv: Promise<typeof import('../../workflow/mcp/arguments/check.ts') | undefined> | undefined;

let loadingSecrets: Promise<typeof import('../../workflow/secrets.ts') | undefined> | undefined;

let loadingCalls: Promise<typeof import('../../workflow/checks/calls.ts') | undefined> | undefined;

let loadingCallSecrets: Promise<typeof import('../../workflow/calls/secrets.ts') | undefined> | undefined;

export interface ValidationRequest {
  workflow: Workflow;
  called: CalledWorkflows;
  /** Whether the user has pointed or typed yet. No secret can be typed or shared before then. */
  hasInput: boolean;
}

/**
 * Whether any tool's schema has a rule that involves several arguments. Only those need Ajv, which is five times the
 * size of all other checks, and so is not loaded otherwise.
 */
function needsAjv({ workflow, called }: ValidationRequest): boolean {
  const all = [workflow, ...Object.values(called).filter((one) => 'nodes' in one)];
  return all.flatMap(actionUses).some(({ action }) => hasJointRules(action.inputSchema));
}

const ignoreFailure = (): undefined => undefined;

/** Starts to load each part of the checks that this request needs, unless an earlier request has done so. */
function startLoadingParts(request: ValidationRequest): void {
  // The search for secrets waits until the user has pointed or typed, to stay out of the editor's first load.
  const searchesForSecrets = request.hasInput;
  if (searchesForSecrets) {
    loadingSecrets ??= import('../../workflow/secrets.ts').catch(ignoreFailure);
  }
  if (!loadingAjv && needsAjv(request)) {
    loadingAjv = import('../../workflow/mcp/arguments/check.ts').catch(ignoreFailure);
  }
  if (request.workflow.nodes.some(isWorkflowCall)) {
    loadingCalls ??= import('../../workflow/checks/calls.ts').catch(ignoreFailure);
    if (searchesForSecrets) loadingCallSecrets ??= import('../../workflow/calls/secrets.ts').catch(ignoreFailure);
  }
}

self.onmessage = async ({ data }: MessageEvent<ValidationRequest>): Promise<void> => {
  const { workflow, called } = data;
  startLoadingParts(data);
  const [ajv, secrets, calls, callSecrets] = await Promise.all([
    loadingAjv,
    loadingSecrets,
    loadingCalls,
    loadingCallSecrets,
  ]);
  // Send no answer while called workflows are still being read. Another request follows when they have been.
  if (calls && calls.unreadNames(workflow, called).length > 0) return;

  /** Runs the checks of the parts that are loaded. A part is undefined if it is not needed, or failed to load. */
  function checkOne(one: Workflow): Problem[] {
    const checkArguments = ajv?.checkArguments ?? checkFields;
    const problems = runChecks(one, checkArguments);
    if (!secrets) return problems;
    const passedSecrets = callSecrets?.secretsPassedToCalls(one, called) ?? [];
    return secrets.withSecretProblems(one, passedSecrets, problems);
  }
  self.postMessage(calls ? calls.checkWithCalls(workflow, called, checkOne) : checkOne(workflow));
};
