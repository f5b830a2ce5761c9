import { outlineOf, type WorkflowOutline } from '../../../storage/outline.ts';
import { listTemplates, summaryOf, type TemplateSummary } from '../../../storage/templates.ts';
import { runChecks } from '../../../workflow/checks/index.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { checkFields } from '../../../workflow/mcp/arguments/fields.ts';
import { isWorkflowCall } from '../../../workflow/node.ts';
import type { Problem } from '../../../workflow/problem.ts';

/**
 * The home page does not load Ajv, so its error count leaves out rules that involve several arguments. `texts` has
 * every stored workflow, by the name of its file.
 */
export async function quickOutline(workflow: Workflow, texts: Map<string, string>): Promise<WorkflowOutline> {
  const checkOne = (one: Workflow): Problem[] => runChecks(one, checkFields);
  if (!workflow.nodes.some(isWorkflowCall)) return outlineOf(workflow, checkOne(workflow));
  const { checkStoredCalls } = await import('./calls.ts');
  return outlineOf(workflow, checkStoredCalls(workflow, texts, checkOne));
}

export const templateSummaries = (): TemplateSummary[] =>
  listTemplates().map((template) => ({ ...summaryOf(template, []), bringsServer: false }));
