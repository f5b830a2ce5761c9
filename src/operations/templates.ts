import { discoverServers } from '../mcp/discover.ts';
import { addScenarios } from '../project/scenarios.ts';
import { createWorkflow } from '../project/workflows/save.ts';
import { asNew } from '../storage/names.ts';
import {
  findTemplate,
  listTemplates,
  type ServerCommand,
  summaryOf,
  type Template,
  type TemplateSummary,
} from '../storage/templates.ts';
import type { CreatedWorkflow } from '../storage/workflows.ts';
import { validateWorkflow } from '../workflow/validate.ts';
import { addServer } from './servers.ts';

/** A server that the user already has under that name stays as it is. */
function missingServers(root: string, { servers = {} }: Template): [string, ServerCommand][] {
  const isConfigured = (name: string): boolean => discoverServers(root).servers.some((server) => server.name === name);
  return Object.entries(servers).filter(([name]) => !isConfigured(name));
}

function summarize(root: string, template: Template): TemplateSummary {
  return {
    ...summaryOf(template, validateWorkflow(template.workflow)),
    missingServers: missingServers(root, template).map(([name, { command, args }]) => ({
      name,
      command: [command, ...args].join(' '),
    })),
  };
}

export const templateSummaries = (root: string): TemplateSummary[] =>
  listTemplates().map((template) => summarize(root, template));

/** Creates the template's workflow with its scenarios, and adds the servers that it needs. */
export async function createFromTemplate(
  root: string,
  id: string,
  onServerAdded: (name: string) => void,
): Promise<CreatedWorkflow> {
  const template = findTemplate(id);
  for (const [name, entry] of missingServers(root, template)) {
    await addServer(root, { name, entry });
    onServerAdded(name);
  }
  const created = await createWorkflow(root, asNew(template.workflow));
  await addScenarios(root, created.file, template.scenarios);
  return created;
}
