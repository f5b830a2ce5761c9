import { outlineOf, type WorkflowOutline } from '../../../storage/outline.ts';
import { listTemplates, summaryOf, type TemplateSummary } from '../../../storage/templates.ts';
import { runChecks } from '../../../workflow/checks/index.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { checkFields } from '../../../workflow/mcp/arguments/fields.ts';
import { isWorkflowCall } from '../../../workflow/node.ts';
import type { Problem } from '../../../workflow/problem.ts';

/** The outline of a workflow for the home page. `textsByStem` has the text of every stored workflow. */
export async function outlineForList(workflow: Workflow, textsByStem: Map<string, string>): Promise<WorkflowOutline> {
  // `checkFields` checks each argument of an MCP call on its own. Rules that span several arguments need Ajv, which the
  // home page does not load, so its error count leaves them out.
  const checkOne = (one: Workflow): Problem[] => runChecks(one, checkFields);
  if (!workflow.nodes.some(isWorkflowCall)) return outlineOf(workflow, checkOne(workflow));
  const { checkStoredCalls } = await import('./calls.ts');
  return outlineOf(workflow, checkStoredCalls(workflow, textsByStem, checkOne));
}

/** The static build has no `.mcp.json`, so no template can add a server. */
export const templateSummaries = (): TemplateSummary[] =>
  listTemplates().map((template) => ({ ...summaryOf(template, []), bringsServer: false }));
