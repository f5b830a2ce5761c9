import type { CalledWorkflows } from './calls/called.ts';
import { secretsPassedToCalls } from './calls/secrets.ts';
import { checkWithCalls } from './checks/calls.ts';
import { runChecks } from './checks/index.ts';
import type { Workflow } from './document.ts';
import { checkArguments } from './mcp/arguments/check.ts';
import type { Problem } from './problem.ts';
import { withSecretProblems } from './secrets.ts';

/** The one validator of the editor, the command line and the agent API. Errors come first. */
export const validateWorkflow = (workflow: Workflow, called: CalledWorkflows = {}): Problem[] =>
  checkWithCalls(workflow, called, (one) =>
    withSecretProblems(one, secretsPassedToCalls(one, called), runChecks(one, checkArguments)),
  );
