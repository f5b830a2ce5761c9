import { discoverServers } from '../mcp/discover.ts';
import { phasedFlowOf } from '../policy/phases.ts';
import { findTemplate, listTemplates, type ServerCommand, type Template, workflowFrom } from '../project/templates.ts';
import { outlineOf, type WorkflowOutline } from '../project/workflows/list.ts';
import { type CreatedWorkflow, createWorkflow } from '../project/workflows/save.ts';
import { addServer } from './servers.ts';

export interface TemplateSummary {
  id: string;
  title: string;
  summary: string;
  outline: WorkflowOutline;
  bringsServer: boolean;
  /** In running order. Policies attach their hooks to these. */
  phases: string[];
  /** What using the template adds to `.mcp.json`. It grants no trust. */
  missingServers: { name: string; command: string }[];
}

/** A server that the user already has under that name stays as it is. */
function missingServers(root: string, { servers = {} }: Template): [string, ServerCommand][] {
  return Object.entries(servers).filter(([name]) => !discoverServers(root).servers.some((had) => had.name === name));
}

function summarize(root: string, template: Template): TemplateSummary {
  const { id, title, summary, servers, workflow } = template;
  return {
    id,
    title,
    summary,
    outline: outlineOf(workflow),
    phases: [...phasedFlowOf(workflow).phases.keys()],
    bringsServer: servers !== undefined,
    missingServers: missingServers(root, template).map(([name, { command, args }]) => ({
      name,
      command: [command, ...args].join(' '),
    })),
  };
}

export const templateSummaries = (root: string): TemplateSummary[] =>
  listTemplates().map((template) => summarize(root, template));

/** Creates the template's workflow, and adds the servers that it needs. */
export async function createFromTemplate(
  root: string,
  id: string,
  onServerAdded: (name: string) => void,
): Promise<CreatedWorkflow> {
  const template = findTemplate(id);
  for (const [name, entry] of missingServers(root, template)) {
    await addServer(root, name, entry);
    onServerAdded(name);
  }
  return createWorkflow(root, workflowFrom(template));
}
