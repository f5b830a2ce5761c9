import { discoverServers } from '../mcp/discover.ts';
import { addScenarios } from '../project/scenarios.ts';
import { isCommandTrusted, isServerTrusted, untrustedHooks } from '../project/trust.ts';
import { readCalledWorkflow, withCalledSteps } from '../project/workflows/called.ts';
import { bringAlong } from '../storage/bring-along.ts';
import { asNew } from '../storage/names.ts';
import {
  findTemplate,
  listTemplates,
  type ServerCommand,
  scenariosOfCalled,
  summaryOf,
  type Template,
  type TemplateSummary,
} from '../storage/templates.ts';
import type { CreatedWorkflow } from '../storage/workflows.ts';
import { directStepsAsHooks } from '../workflow/direct.ts';
import type { Workflow } from '../workflow/document.ts';
import { isTracked } from '../workflow/hooks.ts';
import { commandsIn } from '../workflow/trust.ts';
import { validateWorkflow } from '../workflow/validate.ts';
import { addServer } from './servers.ts';
import { createDocument } from './workflows.ts';

function commandLineOf({ command, args, env = {} }: ServerCommand): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return [...variables, command, ...args].join(' ');
}

/** A server that the user already has under that name stays as it is. */
function missingServers(root: string, { servers = {} }: Template): [string, ServerCommand][] {
  const isConfigured = (name: string): boolean => discoverServers(root).servers.some((server) => server.name === name);
  return Object.entries(servers).filter(([name]) => !isConfigured(name));
}

function summarize(root: string, template: Template): TemplateSummary {
  return {
    ...summaryOf(template, validateWorkflow(template.workflow, template.called)),
    missingServers: missingServers(root, template).map(([name, entry]) => ({ name, command: commandLineOf(entry) })),
  };
}

export const templateSummaries = (root: string): TemplateSummary[] =>
  listTemplates().map((template) => summarize(root, template));

interface TemplateOptions {
  /** These two replace the template's own. */
  name?: string;
  description?: string;
  onServerAdded?(name: string, command: string): void;
  onCalledAdded?(file: string): void;
}

/** Adds the workflows that the template calls, with their scenarios. Returns its workflow, with calls to those files. */
function addCalledWorkflows(root: string, template: Template, { onCalledAdded }: TemplateOptions): Promise<Workflow> {
  return bringAlong(template.workflow, template.called, {
    read: async (calledName) => readCalledWorkflow(root, calledName),
    async add(callee, calledName) {
      const { file } = await createDocument(root, callee);
      const scenarios = scenariosOfCalled(calledName);
      if (scenarios) await addScenarios(root, file, scenarios);
      onCalledAdded?.(file);
      return file;
    },
  });
}

/** Creates the template's workflow with its scenarios, and adds the servers and workflows that it needs. It trusts nothing. */
export async function createFromTemplate(
  root: string,
  id: string,
  options: TemplateOptions = {},
): Promise<CreatedWorkflow> {
  const template = findTemplate(id);
  const { name = template.workflow.name, description = template.workflow.description, onServerAdded } = options;
  for (const [server, entry] of missingServers(root, template)) {
    await addServer(root, { name: server, entry });
    onServerAdded?.(server, commandLineOf(entry));
  }
  const workflow = await addCalledWorkflows(root, template, options);
  const created = await createDocument(root, asNew({ ...workflow, name, description }));
  await addScenarios(root, created.file, template.scenarios);
  return created;
}

/** For a caller that shows no editor: creates the workflow, and says what else changed and what the user must trust. */
export async function createFromTemplateWithNotes(
  root: string,
  id: string,
  options: Pick<TemplateOptions, 'name' | 'description'>,
): Promise<CreatedWorkflow & { notes: string[] }> {
  const notes: string[] = [];
  const onServerAdded = (name: string, command: string): void => {
    notes.push(`Added the server "${name}" to .mcp.json: ${command}`);
  };
  const onCalledAdded = (file: string): void => {
    notes.push(`Added ${file}, which it calls.`);
  };
  const created = await createFromTemplate(root, id, { ...options, onServerAdded, onCalledAdded });

  const { servers = {} } = findTemplate(id);
  const untrusted = discoverServers(root)
    .servers.filter((server) => Object.hasOwn(servers, server.name) && !isServerTrusted(server))
    .map(({ name }) => name);
  if (hasUntrustedSteps(root, withCalledSteps(root, created.workflow))) untrusted.push(created.file);
  if (untrusted.length > 0) {
    notes.push(
      `Some of what it runs is not trusted yet. Review it, then allow it with: runsheet trust ${untrusted.join(' ')}`,
    );
  }
  return { ...created, notes };
}

/** Whether Runsheet itself would make a call or run a command for a step that the user has not trusted. */
function hasUntrustedSteps(root: string, workflow: Workflow): boolean {
  const untrustedDirectSteps = untrustedHooks(root, { mcpHooks: directStepsAsHooks(workflow) }).mcpHookIds;
  if (untrustedDirectSteps.length > 0) return true;
  // Without tracking, the agent runs the commands, so they need no trust.
  return isTracked(workflow) && commandsIn(workflow).some((command) => !isCommandTrusted(root, command));
}
