import { type Finding, finding } from '../workflow/problem.ts';
import type { ServerDefinition } from './discover.ts';

/** Reports why Claude Code would skip a server, or run it differently. `all` is in order of precedence. */
export function claudeCodeFindings(server: string, all: ServerDefinition[]): Finding[] {
  const named = all.filter(({ name }) => name === server);
  const managed = all.find(({ source }) => source.scope === 'managed');
  // If an organisation manages any servers, Claude Code ignores all the others.
  const candidates = named.filter(
    ({ inClaudeCode, source }) => inClaudeCode && (!managed || source.scope === 'managed'),
  );
  const loaded = candidates.find(({ inClaudeCode }) => !inClaudeCode?.refusal);
  if (!loaded) {
    const onlyManaged = managed ? `It takes servers only from ${managed.source.path}.` : undefined;
    const cause = candidates[0]?.inClaudeCode?.refusal ?? onlyManaged;
    if (cause) return [finding('EXPORT_SERVER_UNKNOWN.refused', { server, cause })];
    return [finding('EXPORT_SERVER_UNKNOWN.claude', { server })];
  }
  const differences = [...(loaded.inClaudeCode?.differences ?? [])];
  const inRunsheet = named.find(({ isOff }) => !isOff) ?? loaded;
  if (inRunsheet !== loaded) {
    const remedy = inRunsheet.inClaudeCode?.refusal ?? 'Keep only one.';
    differences.unshift(
      `Claude Code runs the one in ${loaded.source.path}, and Runsheet the one in ${inRunsheet.source.path}. ${remedy}`,
    );
  }
  return differences.map((difference) => finding('EXPORT_SERVER_DIFFERS', { server, difference }));
}
