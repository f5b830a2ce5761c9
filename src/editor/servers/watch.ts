import type { Workflow } from '../../workflow/document.ts';
import type { McpAction } from '../../workflow/mcp/action.ts';
import { type ActionUse, actionUses } from '../../workflow/mcp/uses.ts';
import { type Finding, finding, type Problem, withPlace } from '../../workflow/problem.ts';
import { SERVER_PROBLEMS } from '../../workflow/problems/mcp.ts';
import { backend } from '../backend/backend.ts';
import { reportProblems } from '../store/problems.ts';
import { useSettled } from '../store/settled.ts';
import { liveDrift } from './health.ts';
import { connectIdle, followServers, type ServersState, useServers } from './store.ts';

/** Whether `findingOf` reports this kind of problem. An MCP step's inspector shows those with their remedies. */
export const isServerFinding = ({ code }: Finding): boolean => code in SERVER_PROBLEMS;

function serverFindingOf({ servers }: ServersState, { serverId: server }: McpAction): Finding | undefined {
  // The static build knows no servers, so it cannot say that one is unknown.
  if (backend.browser) return undefined;
  switch (servers?.get(server)?.status) {
    case undefined:
      return finding('MCP_SERVER_UNKNOWN', { server });
    case 'untrusted':
      return finding('MCP_SERVER_UNTRUSTED', { server });
    case 'needsSignIn':
      return finding('MCP_SERVER_SIGN_IN', { server });
    case 'unavailable':
      return finding('MCP_SERVER_UNAVAILABLE', { server });
    default:
      return undefined;
  }
}

/** Names the first change of the action's tool that is not minor, and counts the rest. */
function toolFindingOf(state: ServersState, action: McpAction): Finding | undefined {
  const drift = liveDrift(state, action);
  if (!drift) return undefined;
  const [first, ...rest] = drift.changes.filter(({ weight }) => weight !== 'minor');
  if (!first) return undefined;
  if (drift.status === 'missing') return finding('MCP_TOOL_GONE', { change: first.message });
  return finding('MCP_TOOL_CHANGED', { server: action.serverId, change: first.message, more: rest.length });
}

/** What is wrong with an action's server, or else how its tool has changed. Returns undefined if all is well. */
const findingOf = (state: ServersState, action: McpAction): Finding | undefined =>
  serverFindingOf(state, action) ?? toolFindingOf(state, action);

/** What is known to be wrong with the workflow's tools, with the step or hook named. */
export function driftProblems(state: ServersState, workflow: Workflow): Problem[] {
  return actionUses(workflow).flatMap(({ action, place, title, enabled }) => {
    // An action is skipped unless its server's tools are known, so a server that is merely down is not reported.
    if (!enabled || !liveDrift(state, action)) return [];
    const found = findingOf(state, action);
    return found ? [withPlace(found, title, place)] : [];
  });
}

/** Follows the servers that the open workflow uses, until the returned function is called. */
export function watchServers(): () => void {
  let uses: ActionUse[] = [];

  function report(): void {
    const state = useServers.getState();
    // Wait for the list of servers, or every server would be reported as unknown. The static build has no such list.
    if (!state.servers && !backend.browser) return;
    connectIdle(new Set(uses.map(({ action }) => action.serverId)));
    const problems = uses.flatMap(({ action, place }) => {
      const found = findingOf(state, action);
      return found ? [{ ...found, ...place }] : [];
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
