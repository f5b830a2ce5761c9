import { shellWord } from '../export/markdown/escape.ts';
import { type Needs, unknownServerWarnings } from '../export/servers.ts';
import { type ExportTarget, TARGETS } from '../export/targets.ts';
import { discoverServers, serversUnknownTo } from '../mcp/discover.ts';
import { isOnPath } from '../project/programs.ts';
import { isServerTrusted, untrustedHooks } from '../project/trust.ts';
import { enabledHooks, isCalledByRunsheet, type McpHook } from '../workflow/hooks.ts';
import { type Problem, warning } from '../workflow/problem.ts';

/** What an export depends on outside its workflow. */
export interface Readiness {
  trustShellHooks: boolean;
  /** What would keep the export from working on this machine. */
  problems: Problem[];
}

export const RUNSHEET_NOT_FOUND = warning(
  'EXPORT_RUNSHEET_NOT_FOUND',
  'This export reports to runsheet, which is not on the PATH. Install it globally, or start the workflow with runsheet run.',
);

export function readinessOf(root: string, needs: Needs, target: ExportTarget, file = 'FILE'): Readiness {
  const { shell, mcpHookIds } = untrustedHooks(root, needs);
  const problems =
    needs.serverIds.length > 0 ? unknownServerWarnings(target, serversUnknownTo(target, root, needs.serverIds)) : [];
  if (TARGETS[target].tracksRuns && needs.tracked) {
    if (!isOnPath('runsheet')) problems.push(RUNSHEET_NOT_FOUND);
    const called = enabledHooks(needs).filter(isCalledByRunsheet);
    problems.push(...serverProblems(root, called));
    for (const { id, name } of called) {
      if (!mcpHookIds.includes(id)) continue;
      const remedy = `Read it, then allow it in the Hooks panel or with runsheet trust ${file}`;
      problems.push({
        ...warning('EXPORT_HOOKS_UNTRUSTED', `The hook "${name}" fails until you trust it. ${remedy}`),
        hookId: id,
      });
    }
  }
  return { trustShellHooks: !shell, problems };
}

/** Runsheet makes these calls itself, so any client's definition will do, once it is trusted. */
function serverProblems(root: string, hooks: McpHook[]): Problem[] {
  const servers = hooks.length > 0 ? discoverServers(root).servers : [];
  return hooks.flatMap(({ id: hookId, name, action: { serverId } }) => {
    const server = servers.find((one) => one.name === serverId);
    if (serverId === '' || (server && isServerTrusted(server))) return [];
    const [code, cause] = server
      ? ['EXPORT_SERVER_UNTRUSTED', `you trust the server "${serverId}": runsheet trust ${shellWord(serverId)}`]
      : ['EXPORT_SERVER_UNKNOWN', `you add the server "${serverId}" to .mcp.json.`];
    return [{ ...warning(code, `The hook "${name}" fails until ${cause}`), hookId }];
  });
}
