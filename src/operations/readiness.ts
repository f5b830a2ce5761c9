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
  /** The user trusts the workflow's shell hooks, and the commands that Claude Code runs when it loads the export. */
  trustShellHooks: boolean;
  /** What would keep the export from working on this machine. */
  problems: Problem[];
}

/** A step or hook may have no server yet. The validator reports that, so the checks here skip it. */
const isServerChosen = (serverId: string): boolean => serverId !== '';

/** What would keep Runsheet from making the calls and running the commands of a tracked run. */
function trackedRunProblems(root: string, needs: Needs, untrustedHookIds: string[], file: string): Problem[] {
  const problems: Problem[] = [];
  if (!isOnPath('runsheet')) problems.push(finding('EXPORT_RUNSHEET_NOT_FOUND'));
  const calledHooks = enabledHooks(needs).filter(isCalledByRunsheet);
  problems.push(...hookServerProblems(root, calledHooks));
  for (const { id, name } of calledHooks) {
    if (!untrustedHookIds.includes(id)) continue;
    problems.push({ ...finding('EXPORT_HOOKS_UNTRUSTED.mcp', { hook: name, file }), hookId: id });
  }
  problems.push(...directStepProblems(root, needs.directSteps ?? [], file));
  for (const command of needs.commands ?? []) {
    if (isCommandTrusted(root, command)) continue;
    problems.push({ ...finding('EXPORT_COMMAND_UNTRUSTED', { step: command.title, file }), nodeId: command.id });
  }
  return problems;
}

/** Checks what an export needs against this machine's servers and the user's trust. Messages name `file`. */
export function readinessOf(root: string, needs: Needs, target: ExportTarget, file: string): Readiness {
  const { tracksRuns } = TARGETS[target];
  const { directSteps = [], bangCommands = [] } = needs;
  const { shell: hasUntrustedShellHooks, mcpHookIds: untrustedHookIds } = untrustedHooks(root, needs);
  // In a target that tracks no runs, the agent makes the calls of direct steps too.
  const directServers = tracksRuns ? [] : directSteps.map(({ action }) => action.serverId);
  const agentServers = new Set([...needs.serverIds, ...directServers]);
  const problems = agentServerProblems(root, [...agentServers], target);
  if (tracksRuns && needs.tracked) problems.push(...trackedRunProblems(root, needs, untrustedHookIds, file));
  const areCommandsTrusted = bangCommands.every((command) => isCommandTrusted(root, command));
  return { trustShellHooks: !hasUntrustedShellHooks && areCommandsTrusted, problems };
}

/**
 * Checks the servers that the agent calls itself. A target for Claude Code needs a server that Claude Code would load.
 * For any other target, a server that is switched on in any agent's config will do.
 */
function agentServerProblems(root: string, names: string[], target: ExportTarget): Problem[] {
  const definitions = names.length > 0 ? allDefinitions(root) : [];
  return names.filter(isServerChosen).flatMap((server) => {
    if (TARGETS[target].readsClaudeConfig) return claudeCodeFindings(server, definitions);
    const isKnown = definitions.some(({ name, isOff }) => name === server && !isOff);
    return isKnown ? [] : [finding('EXPORT_SERVER_UNKNOWN', { server })];
  });
}

/**
 * Checks that each hook's server is known and trusted. Runsheet makes these calls itself, so the server may be defined
 * in any agent's config.
 */
function hookServerProblems(root: string, hooks: McpHook[]): Problem[] {
  const servers = hooks.length > 0 ? discoverServers(root).servers : [];
  return hooks.flatMap(({ id: hookId, name, action: { serverId } }) => {
    if (!isServerChosen(serverId)) return [];
    const server = servers.find((one) => one.name === serverId);
    if (server && isServerTrusted(server)) return [];
    const params = { hook: name, server: serverId };
    const found = server
      ? finding('EXPORT_SERVER_UNTRUSTED', { ...params, shellWord: shellWord(serverId) })
      : finding('EXPORT_SERVER_UNKNOWN.hook', params);
    return [{ ...found, hookId }];
  });
}

/** Checks that each direct step is trusted, and that its server is known and trusted. */
function directStepProblems(root: string, steps: McpHook[], file: string): Problem[] {
  if (steps.length === 0) return [];
  const { servers } = discoverServers(root);
  const untrustedIds = new Set(untrustedHooks(root, { mcpHooks: steps }).mcpHookIds);
  return steps.flatMap(({ id: nodeId, name: step, action: { serverId } }) => {
    const findings: Finding[] = [];
    const server = servers.find((one) => one.name === serverId);
    const params = { step, server: serverId };
    if (!server && isServerChosen(serverId)) findings.push(finding('EXPORT_SERVER_UNKNOWN.direct', params));
    if (server && !isServerTrusted(server)) {
      findings.push(finding('EXPORT_SERVER_UNTRUSTED.direct', { ...params, shellWord: shellWord(serverId) }));
    }
    if (untrustedIds.has(nodeId)) findings.push(finding('EXPORT_DIRECT_UNTRUSTED', { step, file }));
    return findings.map((found) => ({ ...found, nodeId }));
  });
}
