import type { Command } from 'commander';
import type { McpHub } from '../../mcp/hub.ts';
import type { ServerInfo, ServerSource } from '../../mcp/types.ts';
import { timeoutOption } from '../options.ts';
import { example, printable, printJson } from '../output.ts';
import { currentProject } from '../project.ts';

const SHOWN_STDERR_LINES = 10;

interface Options {
  json?: boolean;
  timeout?: number;
  signIn?: string;
  forget?: string;
}

export function register(program: Command): void {
  program
    .command('servers')
    .description('List the MCP servers in your agents’ config, and whether each one answers')
    .option('--json', 'print [{name, source, status, toolCount?, error?, inClaudeCode?}]')
    .addOption(timeoutOption('how long to wait for a slow server (default: 4)'))
    .option('--sign-in <server>', 'first sign in to this server, in a browser')
    .option('--forget <server>', 'first drop this server’s sign-in and remembered inputs')
    .addHelpText('after', example('runsheet servers', 'runsheet servers --sign-in linear'))
    .action(async (options: Options) => {
      const { withHub } = await import('../../mcp/hub.ts');
      await withHub(currentProject(), (hub) => listServers(hub, options));
    });
}

async function listServers(hub: McpHub, { json, timeout, signIn, forget }: Options): Promise<void> {
  if (forget !== undefined) hub.forget(forget);
  if (signIn !== undefined) {
    const { url, done } = await hub.signIn(signIn);
    console.error(`Open this page to sign in:\n${url}`);
    await done;
  }
  const { servers: found, problems } = hub.list();
  for (const { source, message } of problems) console.error(printable(`${source.path}: ${message}`));
  if (found.length === 0) {
    const { HOW_TO_ADD } = await import('../../mcp/server-info.ts');
    console.error(`No MCP servers were found. ${HOW_TO_ADD}`);
  }
  // Asking for the tools connects to each server, so the second list has their real statuses.
  await Promise.all(found.map(({ name }) => hub.tools(name, timeout)));
  const { servers } = hub.list();
  if (json) printJson(servers.map(serverJson));
  else for (const server of servers) console.log(printable(serverText(server)));
}

function serverJson({ name, source, shadowed, status, toolCount, reason, stderr, inClaudeCode }: ServerInfo): object {
  const error = reason && [reason, stderr].filter(Boolean).join('\n');
  return {
    name,
    source: source.path,
    client: source.client,
    scope: source.scope,
    status,
    toolCount,
    error,
    inClaudeCode: inClaudeCode.length > 0 ? inClaudeCode : undefined,
    shadowed: shadowed.map(({ path }) => path),
  };
}

function serverText(server: ServerInfo): string {
  const { name, source, shadowed, status, toolCount, command, reason, stderr, inClaudeCode: claudeCodeNotes } = server;
  const statusText = status === 'needsSignIn' ? 'needs sign-in' : status;
  const lastErrorLines = stderr?.split('\n').slice(-SHOWN_STDERR_LINES) ?? [];
  const place = ({ path, client, scope }: ServerSource): string => `${path} (${client}, ${scope})`;
  const noun = toolCount === 1 ? 'tool' : 'tools';
  const count = toolCount === undefined ? '' : `, ${toolCount} ${noun}`;
  const lines = [
    `from ${place(source)}`,
    ...shadowed.map((other) => `wins over ${place(other)}`),
    command,
    reason,
    ...claudeCodeNotes,
    ...lastErrorLines.map((line) => `| ${line}`),
  ];
  return [`${name}: ${statusText}${count}`, ...lines.filter(Boolean)].join('\n  ');
}
