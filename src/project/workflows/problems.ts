import type { Workflow } from '../../workflow/document.ts';
import type { Problem } from '../../workflow/problem.ts';
import { validateWorkflow } from '../../workflow/validate.ts';
import { readCalled } from './called.ts';

// This stays apart from `called.ts`, so that a run's reports do not load the validator.

/** Validates the workflow together with the workflows that it calls. */
export const validateWithCalled = (root: string, workflow: Workflow): Problem[] =>
  validateWorkflow(workflow, readCalled(root, workflow));
