import { type Finding, finding } from '../workflow/problem.ts';
import type { ServerDefinition } from './discover.ts';

/** What keeps Claude Code from running a server as Runsheet does. `all` are the project's definitions, strongest first. */
export function claudeCodeFindings(server: string, all: ServerDefinition[]): Finding[] {
  const named = all.filter(({ name }) => name === server);
  const managed = all.find(({ source }) => source.scope === 'managed');
  const own = named.filter(({ inClaudeCode, source }) => inClaudeCode && (!managed || source.scope === 'managed'));
  const loaded = own.find(({ inClaudeCode }) => !inClaudeCode?.refusal);
  if (!loaded) {
    const cause = own[0]?.inClaudeCode?.refusal ?? (managed && `It takes servers only from ${managed.source.path}.`);
    return [
      cause
        ? finding('EXPORT_SERVER_UNKNOWN.refused', { server, cause })
        : finding('EXPORT_SERVER_UNKNOWN.claude', { server }),
    ];
  }
  const ours = named.find(({ isOff }) => !isOff) ?? loaded;
  const other = `Claude Code runs the one in ${loaded.source.path}, and Runsheet the one in ${ours.source.path}.`;
  const differences = [
    ...(ours === loaded ? [] : [[other, ours.inClaudeCode?.refusal ?? 'Keep only one.'].join(' ')]),
    ...(loaded.inClaudeCode?.differences ?? []),
  ];
  return differences.map((difference) => finding('EXPORT_SERVER_DIFFERS', { server, difference }));
}
