import { shellWord } from '../export/markdown/escape.ts';
import type { Needs } from '../export/servers.ts';
import { type ExportTarget, TARGETS } from '../export/targets.ts';
import { allDefinitions, discoverServers } from '../mcp/discover.ts';
import { claudeCodeFindings } from '../mcp/in-claude-code.ts';
import { isOnPath } from '../project/paths.ts';
import { isCommandTrusted, isServerTrusted, untrustedHooks } from '../project/trust.ts';
import { enabledHooks, isCalledByRunsheet, type McpHook } from '../workflow/hooks.ts';
import { type Finding, finding, type Problem } from '../workflow/problem.ts';

/** What an export depends on outside its workflow. */
export interface Readiness {
  trustShellHooks: boolean;
  /** What would keep the export from working on this machine. */
  problems: Problem[];
}

export function readinessOf(root: string, needs: Needs, target: ExportTarget, file = 'FILE'): Readiness {
  const { shell, mcpHookIds } = untrustedHooks(root, needs);
  const { directSteps = [] } = needs;
  const directServers = TARGETS[target].tracksRuns ? [] : directSteps.map(({ action }) => action.serverId);
  const problems = agentServerProblems(root, [...new Set([...needs.serverIds, ...directServers])], target);
  if (TARGETS[target].tracksRuns && needs.tracked) {
    if (!isOnPath('runsheet')) problems.push(finding('EXPORT_RUNSHEET_NOT_FOUND'));
    const called = enabledHooks(needs).filter(isCalledByRunsheet);
    problems.push(...serverProblems(root, called));
    for (const { id, name } of called) {
      if (mcpHookIds.includes(id))
        problems.push({ ...finding('EXPORT_HOOKS_UNTRUSTED.mcp', { hook: name, file }), hookId: id });
    }
    problems.push(...directStepProblems(root, directSteps, file));
    for (const command of needs.commands ?? []) {
      if (!isCommandTrusted(root, command))
        problems.push({ ...finding('EXPORT_COMMAND_UNTRUSTED', { step: command.title, file }), nodeId: command.id });
    }
  }
  const areCommandsTrusted = (needs.bangCommands ?? []).every((command) => isCommandTrusted(root, command));
  return { trustShellHooks: !shell && areCommandsTrusted, problems };
}

/** Checks the servers that the agent calls itself. */
function agentServerProblems(root: string, names: string[], target: ExportTarget): Problem[] {
  const definitions = names.length > 0 ? allDefinitions(root) : [];
  return names.filter(Boolean).flatMap((server) => {
    if (TARGETS[target].readsClaudeConfig) return claudeCodeFindings(server, definitions);
    const isKnown = definitions.some(({ name, isOff }) => name === server && !isOff);
    return isKnown ? [] : [finding('EXPORT_SERVER_UNKNOWN', { server })];
  });
}

/** Runsheet makes these calls itself, so it can use any client's definition that is trusted. */
function serverProblems(root: string, hooks: McpHook[]): Problem[] {
  const servers = hooks.length > 0 ? discoverServers(root).servers : [];
  return hooks.flatMap(({ id: hookId, name, action: { serverId } }) => {
    const server = servers.find((one) => one.name === serverId);
    if (serverId === '' || (server && isServerTrusted(server))) return [];
    const params = { hook: name, server: serverId };
    const found = server
      ? finding('EXPORT_SERVER_UNTRUSTED', { ...params, shellWord: shellWord(serverId) })
      : finding('EXPORT_SERVER_UNKNOWN.hook', params);
    return [{ ...found, hookId }];
  });
}

function directStepProblems(root: string, steps: McpHook[], file: string): Problem[] {
  if (steps.length === 0) return [];
  const { servers } = discoverServers(root);
  const untrustedIds = new Set(untrustedHooks(root, { mcpHooks: steps }).mcpHookIds);
  return steps.flatMap(({ id: nodeId, name: step, action: { serverId } }) => {
    const findings: Finding[] = [];
    const server = servers.find((one) => one.name === serverId);
    const params = { step, server: serverId };
    if (!server && serverId !== '') findings.push(finding('EXPORT_SERVER_UNKNOWN.direct', params));
    if (server && !isServerTrusted(server)) {
      findings.push(finding('EXPORT_SERVER_UNTRUSTED.direct', { ...params, shellWord: shellWord(serverId) }));
    }
    if (untrustedIds.has(nodeId)) findings.push(finding('EXPORT_DIRECT_UNTRUSTED', { step, file }));
    return findings.map((found) => ({ ...found, nodeId }));
  });
}
