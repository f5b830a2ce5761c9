/** The package's entry point for programs. It touches no file, server or setting. */

import { exportWorkflow as compile, type ExportOptions, type ExportResult } from './export/index.ts';
import type { CalledWorkflows } from './workflow/calls/called.ts';
import type { Workflow } from './workflow/document.ts';
import { type Problem, printedProblem } from './workflow/problem.ts';
import { validateWorkflow as validate } from './workflow/validate.ts';

export type { AttachedFiles, ExportFile, ExportOptions, ExportResult } from './export/index.ts';
export type { ExportTarget } from './export/targets.ts';
export type { ReadResult, Repair } from './import/index.ts';
export { type ReadOptions, readWorkflowOrSkill as readWorkflow } from './import/markdown/index.ts';
export type { CalledWorkflows } from './workflow/calls/called.ts';
export { serializeWorkflow, type Workflow } from './workflow/document.ts';
export { UserError } from './workflow/errors.ts';
export type { WorkflowNode } from './workflow/node.ts';
export type { Problem } from './workflow/problem.ts';

// Programs log problems, and the parameters of a problem may hold the secret that it is about. They are left out.

/** `called` holds the workflows that this one calls, directly or not, by the names of their files. */
export const validateWorkflow = (workflow: Workflow, called?: CalledWorkflows): Problem[] =>
  validate(workflow, called).map(printedProblem);

/** The same workflow always gives the same bytes. There are no files if `validation` holds an error. */
export function exportWorkflow(workflow: Workflow, options?: ExportOptions): ExportResult {
  const { problems, validation, ...result } = compile(workflow, options);
  return { ...result, problems: problems.map(printedProblem), validation: validation.map(printedProblem) };
}
