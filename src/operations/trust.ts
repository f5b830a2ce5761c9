import { shellHooksOf } from '../import/shell-hooks.ts';
import { describeServer } from '../mcp/describe.ts';
import { type DiscoveredServer, type Discovery, discoverServers } from '../mcp/discover.ts';
import { serverNamed } from '../mcp/server-info.ts';
import { statsOf } from '../project/paths.ts';
import { loadWorkflowFile } from '../project/read.ts';
import {
  type HookSelection,
  trustCall,
  trustCommand,
  trustHooks,
  trustServer,
  untrustedHooks,
  type WorkflowHooks,
} from '../project/trust.ts';
import { withCalledSteps } from '../project/workflows/called.ts';
import { planInSkill } from '../runs/agents/plan-paths.ts';
import { planAt } from '../runs/plans.ts';
import { directStepsAsHooks, triggerOfDirectStep } from '../workflow/direct.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { callOf, type HookCall, type McpHook } from '../workflow/hooks.ts';
import type { Command } from '../workflow/kinds/kind.ts';
import { revealHidden } from '../workflow/mcp/server-text.ts';
import { bangCommandsOf } from '../workflow/opened-text.ts';
import { commandsIn } from '../workflow/trust.ts';

interface Grant {
  /** What is allowed, for the user to read. */
  lines: string[];
  apply(): void;
}

/** Trusts a server, unless its definition is no longer the one that the user was shown. */
export function trustShownServer(root: string, name: string, digest: string): void {
  const server = serverNamed(discoverServers(root), name);
  if (server.problem) throw new UserError('invalid', server.problem);
  if (server.digest !== digest) {
    throw new UserError('conflict', `The definition of "${name}" has changed since it was shown. Look at it again.`);
  }
  trustServer(root, server);
}

/** Trusts the hooks that the editor shows, or `only` some of them. Returns those that are still untrusted. */
export function trustShownHooks(root: string, hooks: WorkflowHooks, only?: Partial<HookSelection>): HookSelection {
  trustHooks(root, hooks, only);
  return untrustedHooks(root, hooks);
}

export function trustShownCommands(root: string, commands: Command[]): void {
  for (const command of commands) trustCommand(root, command);
}

/** Trusts each server, and the hooks, direct calls and commands of each workflow file or exported skill, and says what that allows. */
export function trustTargets(root: string, targets: string[], onGranted: (lines: string[]) => void): void {
  const discovery = discoverServers(root);
  // Every target is read first, so that a mistake in one allows nothing.
  const grants = targets.map((target) => grantFor(root, discovery, target));
  for (const { lines, apply } of grants) {
    apply();
    onGranted(lines.map(revealHidden));
  }
}

/** Decides whether the user has named a server, a skill's folder or a workflow file. */
function grantFor(root: string, discovery: Discovery, target: string): Grant {
  const isServer = discovery.servers.some(({ name }) => name === target);
  const stats = statsOf(target);
  const isWorkflowFile = stats?.isFile() && target.endsWith('.json');
  if (isServer && isWorkflowFile) {
    throw new UserError(
      'invalid',
      `"${target}" names both a server and a file. Write the file's path another way, or trust the server in the editor.`,
    );
  }
  if (isServer) return serverGrant(root, serverNamed(discovery, target));
  if (stats?.isDirectory()) return skillGrant(root, target);
  const looksLikePath = /[\\/]|\.json$/.test(target);
  if (stats?.isFile() || looksLikePath) return workflowGrant(root, target);
  // The name is unknown, so `serverNamed` throws an error that lists the servers.
  return serverGrant(root, serverNamed(discovery, target));
}

function serverGrant(root: string, server: DiscoveredServer): Grant {
  const { name, source, problem } = server;
  if (problem) throw new UserError('failed', `"${name}" cannot be started. ${problem}`);
  if (source.scope !== 'project')
    return { lines: [`"${name}" is from your own ${source.path}, and needs no trust.`], apply: () => undefined };
  const { command, details } = describeServer(server);
  return {
    lines: [`Trusted the server "${name}" from ${source.path}:`, command, ...details],
    apply: () => trustServer(root, server),
  };
}

function commandLine({ command, env = {}, cwd }: Command): string {
  const parts = ['command'];
  if (cwd) parts.push(`in ${cwd}`);
  for (const [name, value] of Object.entries(env)) parts.push(`with ${name}=${JSON.stringify(value)}`);
  return `${parts.join(', ')}: ${command}`;
}

function hookLine(name: string, when: McpHook['when'], call: HookCall): string {
  const trigger = [when.event, when.nodeId, when.tool].filter(Boolean).join(' ');
  const parts = [call.server, call.tool, JSON.stringify(call.intent ?? call.arguments ?? {})];
  return `"${name}", on ${trigger}: ${parts.filter(Boolean).join(' ')}`;
}

const directLine = (title: string, { server, tool, arguments: values = {} }: HookCall): string =>
  `"${title}", a direct step: ${server} ${tool} ${JSON.stringify(values)}`;

/** Someone who received only the skill has no workflow file, so this reads the plan in the skill's folder. */
function skillGrant(root: string, folder: string): Grant {
  const plan = planAt(planInSkill(folder));
  if (!plan) {
    throw new UserError(
      'invalid',
      `${folder} is not a tracked skill that this Runsheet can read. Name a workflow file, or the folder that the refused run gave you.`,
    );
  }
  // A hook whose call the agent makes needs no trust, because Runsheet does not make that call.
  const hooks = plan.hooks.filter(({ agent }) => !agent);
  const commands = plan.steps.flatMap(({ command }) => command ?? []);
  const directCalls = plan.steps.flatMap(({ id, title, direct }) => (direct ? { id, title, call: direct.call } : []));
  const lines = [
    ...hooks.map(({ name, when, call }) => hookLine(name, when, call)),
    ...directCalls.map(({ title, call }) => directLine(title, call)),
    ...commands.map(commandLine),
  ];
  const heading = lines.length > 0 ? `Trusted /${plan.name} in ${root}:` : `/${plan.name} has nothing to trust.`;
  return {
    lines: [heading, ...lines],
    apply() {
      for (const { name, when, call } of hooks) trustCall(root, name, when, call);
      for (const { id, title, call } of directCalls) trustCall(root, title, triggerOfDirectStep(id), call);
      for (const command of commands) trustCommand(root, command);
    },
  };
}

function shellHookLines(workflow: Workflow): string[] {
  return shellHooksOf(workflow).map(({ event, matcher, type, command }) => {
    const trigger = matcher ? `${event} ${matcher}` : event;
    return `${type}, on ${trigger}: ${command}`;
  });
}

function workflowGrant(root: string, file: string): Grant {
  const workflow = withCalledSteps(root, loadWorkflowFile(file).workflow);
  const mcpHookLines = (workflow.mcpHooks ?? []).map(({ name, when, action }) => hookLine(name, when, callOf(action)));
  const hookLines = [...shellHookLines(workflow), ...mcpHookLines];
  const directSteps = directStepsAsHooks(workflow);
  const directLines = directSteps.map(({ name, action }) => directLine(name, callOf(action)));
  const commands = [...bangCommandsOf(workflow), ...commandsIn(workflow)];

  const kinds: string[] = [];
  if (hookLines.length > 0) kinds.push('hooks');
  if (directLines.length > 0) kinds.push('direct calls');
  if (commands.length > 0) kinds.push('commands');
  const heading =
    kinds.length > 0
      ? `Trusted the ${kinds.join(' and ')} of ${file}:`
      : `${file} has no hooks, so there is nothing to trust.`;
  return {
    lines: [heading, ...hookLines, ...directLines, ...commands.map(commandLine)],
    apply() {
      trustHooks(root, workflow);
      // The call of a direct step is trusted in the same way as the call of a hook.
      trustHooks(root, { mcpHooks: directSteps });
      for (const command of commands) trustCommand(root, command);
    },
  };
}
