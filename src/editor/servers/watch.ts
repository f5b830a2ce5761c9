import type { McpAction } from '../../workflow/mcp/action.ts';
import { type ActionUse, actionUses } from '../../workflow/mcp/uses.ts';
import { type Finding, warning } from '../../workflow/problem.ts';
import { reportProblems } from '../store/problems.ts';
import { useSettled } from '../store/settled.ts';
import { liveDrift } from './health.ts';
import { connectIdle, followServers, type ServersState, useServers } from './store.ts';

/** The codes of `findingOf`. An MCP step's inspector shows these with their remedies. */
export const isServerFinding = ({ code }: Finding): boolean =>
  /^MCP_(SERVER_(UNKNOWN|UNTRUSTED|SIGN_IN|UNAVAILABLE)|TOOL_(GONE|CHANGED))$/.test(code);

/** Always a warning: a server never blocks a saved step. */
function findingOf(state: ServersState, action: McpAction): Finding | undefined {
  const name = `"${action.serverId}"`;
  const server = state.servers?.get(action.serverId);
  switch (server?.status) {
    case undefined:
      return warning('MCP_SERVER_UNKNOWN', `No server is called ${name} here. Add it, or rebind to another server.`);
    case 'untrusted':
      return warning('MCP_SERVER_UNTRUSTED', `The server ${name} is not trusted yet. Review its command in Servers.`);
    case 'needsSignIn':
      return warning('MCP_SERVER_SIGN_IN', `The server ${name} needs you to sign in. Do so in Servers.`);
    case 'unavailable':
      return warning('MCP_SERVER_UNAVAILABLE', `The server ${name} is unavailable. Servers shows why.`);
  }
  const drift = liveDrift(state, action);
  const [first, ...others] = drift?.changes.filter(({ weight }) => weight !== 'minor') ?? [];
  if (!first) return undefined;
  if (drift?.status === 'missing') return warning('MCP_TOOL_GONE', `${first.message} Choose another.`);
  const more = others.length > 0 ? ` (and ${others.length} more)` : '';
  return warning('MCP_TOOL_CHANGED', `${first.message}${more} Review the change on ${name}, and update.`);
}

/** Follows the servers that the open workflow uses, until the returned function is called. */
export function watchServers(): () => void {
  let uses: ActionUse[] = [];

  function report(): void {
    const state = useServers.getState();
    if (!state.servers) return;
    connectIdle(new Set(uses.map(({ action }) => action.serverId)));
    const problems = uses.flatMap(({ action, place }) => {
      const finding = findingOf(state, action);
      return finding ? [{ ...finding, ...place }] : [];
    });
    reportProblems('servers', problems);
  }

  function readWorkflow(): void {
    uses = actionUses(useSettled.getState().workflow).filter(({ enabled }) => enabled);
    report();
  }

  const stops = [followServers(), useServers.subscribe(report), useSettled.subscribe(readWorkflow)];
  readWorkflow();
  return () => {
    for (const stop of stops) stop();
    reportProblems('servers', []);
  };
}
