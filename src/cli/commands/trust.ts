import type { Command } from 'commander';
import type { DiscoveredServer } from '../../mcp/discover.ts';
import { statsOf } from '../../project/paths.ts';
import { UserError } from '../../workflow/errors.ts';
import type { McpHook } from '../../workflow/hooks.ts';
import { example, printable } from '../output.ts';

interface Grant {
  /** What is allowed, for the user to read. */
  lines: string[];
  apply(): void;
}

export function register(program: Command): void {
  program
    .command('trust')
    .description('Allow a project’s MCP server to be started, or a workflow’s hooks to run, until they change')
    .argument('<server-or-file...>', 'a name from `runsheet servers`, or a workflow file')
    .addHelpText('after', example('runsheet trust filesystem', 'runsheet trust .runsheet/workflows/review.json'))
    .action(trust);
}

async function trust(targets: string[]): Promise<void> {
  const root = process.cwd();
  const { discoverServers } = await import('../../mcp/discover.ts');
  const { serverNamed } = await import('../../mcp/server-info.ts');
  const discovery = discoverServers(root);
  // Every target is read first, so that a slip in one allows nothing.
  const grants: Grant[] = [];
  for (const target of targets) {
    const isServer = discovery.servers.some(({ name }) => name === target);
    const isFile = statsOf(target)?.isFile();
    if (isServer && isFile && target.endsWith('.json')) {
      throw new UserError(
        'invalid',
        `"${target}" names both a server and a file. Write the file's path another way, or trust the server in the editor.`,
      );
    }
    const meansFile = !isServer && (isFile || /[\\/]|\.json$/.test(target));
    grants.push(await (meansFile ? hooksGrant(root, target) : serverGrant(root, serverNamed(discovery, target))));
  }
  for (const { lines, apply } of grants) {
    apply();
    console.log(printable(lines.join('\n  ')));
  }
}

async function serverGrant(root: string, server: DiscoveredServer): Promise<Grant> {
  const { describeServer } = await import('../../mcp/describe.ts');
  const { trustServer } = await import('../../project/trust.ts');
  const { name, source, problem } = server;
  if (problem) throw new UserError('failed', `"${name}" cannot be started as it stands. ${problem}`);
  if (source.scope !== 'project')
    return { lines: [`"${name}" is from your own ${source.path}, and needs no trust.`], apply: () => undefined };
  const { command, details } = describeServer(server);
  return {
    lines: [`Trusted the server "${name}" from ${source.path}:`, command, ...details],
    apply: () => trustServer(root, server),
  };
}

async function hooksGrant(root: string, file: string): Promise<Grant> {
  const { loadWorkflowFile } = await import('../../project/read.ts');
  const { shellHooksOf } = await import('../../import/shell-hooks.ts');
  const { trustHooks } = await import('../../project/trust.ts');
  const { intentOf } = await import('../../workflow/mcp/action.ts');
  const { workflow } = loadWorkflowFile(file);
  const mcpHookLine = ({ name, when, action }: McpHook): string => {
    const trigger = [when.event, when.nodeId, when.tool].filter(Boolean).join(' ');
    const call = [action.serverId, action.toolName, JSON.stringify(intentOf(action) ?? action.parameterValues ?? {})];
    return `"${name}", on ${trigger}: ${call.filter(Boolean).join(' ')}`;
  };
  const hooks = [
    ...shellHooksOf(workflow).map(
      ({ event, matcher, type, command }) => `${type}, on ${event}${matcher ? ` ${matcher}` : ''}: ${command}`,
    ),
    ...(workflow.mcpHooks ?? []).map(mcpHookLine),
  ];
  const heading =
    hooks.length > 0 ? `Trusted the hooks of ${file}:` : `${file} has no hooks, so there is nothing to trust.`;
  return { lines: [heading, ...hooks], apply: () => trustHooks(root, workflow) };
}
