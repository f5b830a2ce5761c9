/** The package's entry point for programs. It touches no file, server or setting. */
export {
  type AttachedFiles,
  type ExportFile,
  type ExportOptions,
  type ExportResult,
  exportWorkflow,
} from './export/index.ts';
export type { ExportTarget } from './export/targets.ts';
export type { ReadResult, Repair } from './import/index.ts';
export { type ReadOptions, readWorkflowOrSkill as readWorkflow } from './import/markdown/index.ts';
export { serializeWorkflow, type Workflow } from './workflow/document.ts';
export { UserError } from './workflow/errors.ts';
export type { WorkflowNode } from './workflow/node.ts';
export type { Problem } from './workflow/problem.ts';
export { validateWorkflow } from './workflow/validate.ts';
