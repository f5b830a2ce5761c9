import type { Workflow } from '../workflow/document.ts';
import { allFlows, isDisabled } from '../workflow/flows.ts';
import { enabledHooks, isCalledByRunsheet } from '../workflow/hooks.ts';
import { type Problem, warning } from '../workflow/problem.ts';
import { type ExportTarget, TARGETS } from './targets.ts';

/** The servers that the agent itself will call. */
export function serversUsedBy(workflow: Workflow): string[] {
  const names = allFlows(workflow).flatMap(({ flow }) =>
    flow.nodes.flatMap((node) => (node.type === 'mcp' && !isDisabled(flow, node) ? [node.data.serverId] : [])),
  );
  const ofHooks = enabledHooks(workflow).flatMap((hook) => (isCalledByRunsheet(hook) ? [] : [hook.action.serverId]));
  return [...new Set([...names, ...ofHooks])];
}

export function unknownServerWarnings(target: ExportTarget, unknown: string[]): Problem[] {
  const cause = TARGETS[target].claudeCode ? 'Claude Code does not know' : 'No config on this machine defines';
  return unknown.map((name) => warning('EXPORT_SERVER_UNKNOWN', `${cause} the server "${name}". Add it to .mcp.json.`));
}
