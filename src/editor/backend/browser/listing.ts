import { outlineOf, type WorkflowOutline } from '../../../storage/outline.ts';
import { listTemplates, summaryOf, type TemplateSummary } from '../../../storage/templates.ts';
import { runChecks } from '../../../workflow/checks/index.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { checkFields } from '../../../workflow/mcp/arguments/fields.ts';

export { findTemplate } from '../../../storage/templates.ts';

/** The home page does not load Ajv, so its error count leaves out rules that involve several arguments. */
export const quickOutline = (workflow: Workflow): WorkflowOutline =>
  outlineOf(workflow, runChecks(workflow, checkFields));

export const templateSummaries = (): TemplateSummary[] =>
  listTemplates().map((template) => ({ ...summaryOf(template, []), bringsServer: false }));
