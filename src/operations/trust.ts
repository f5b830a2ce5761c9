import { shellHooksOf } from '../import/shell-hooks.ts';
import { describeServer } from '../mcp/describe.ts';
import { type DiscoveredServer, discoverServers } from '../mcp/discover.ts';
import { serverNamed } from '../mcp/server-info.ts';
import { statsOf } from '../project/paths.ts';
import { loadWorkflowFile } from '../project/read.ts';
import { trustHooks, trustServer } from '../project/trust.ts';
import { UserError } from '../workflow/errors.ts';
import type { McpHook } from '../workflow/hooks.ts';
import { intentOf } from '../workflow/mcp/action.ts';
import { revealHidden } from '../workflow/mcp/server-text.ts';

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

/** Trusts each server, and the hooks of each workflow file, and says what that allows. */
export function trustTargets(root: string, targets: string[], onGranted: (lines: string[]) => void): void {
  const discovery = discoverServers(root);
  // Every target is read first, so that a mistake in one allows nothing.
  const grants = targets.map((target) => {
    const isServer = discovery.servers.some(({ name }) => name === target);
    const isFile = statsOf(target)?.isFile();
    if (isServer && isFile && target.endsWith('.json')) {
      throw new UserError(
        'invalid',
        `"${target}" names both a server and a file. Write the file's path another way, or trust the server in the editor.`,
      );
    }
    const meansFile = !isServer && (isFile || /[\\/]|\.json$/.test(target));
    return meansFile ? hooksGrant(root, target) : serverGrant(root, serverNamed(discovery, target));
  });
  for (const { lines, apply } of grants) {
    apply();
    onGranted(lines.map(revealHidden));
  }
}

function serverGrant(root: string, server: DiscoveredServer): Grant {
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

function hooksGrant(root: string, file: string): Grant {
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
