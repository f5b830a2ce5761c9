import { type Finding, finding } from '../workflow/problem.ts';
import type { ServerDefinition } from './discover.ts';

/** Reports why Claude Code would skip a server, or run it differently. `all` is in order of precedence. */
export function claudeCodeFindings(server: string, all: ServerDefinition[]): Finding[] {
  const sameName = all.filter(({ name }) => name === server);
  const inClaudeFiles = sameName.filter(({ inClaudeCode }) => inClaudeCode !== undefined);
  // If an organisation manages any servers, Claude Code ignores all the others.
  const managedFile = all.find(isManaged)?.source.path;
  const candidates = managedFile ? inClaudeFiles.filter(isManaged) : inClaudeFiles;

  const loaded = candidates.find(({ inClaudeCode }) => !inClaudeCode?.refusal);
  if (loaded) {
    const usedByRunsheet = sameName.find(({ isOff }) => !isOff) ?? loaded;
    const differences = differencesBetween(loaded, usedByRunsheet);
    return differences.map((difference) => finding('EXPORT_SERVER_DIFFERS', { server, difference }));
  }
  const onlyManaged = managedFile ? `It takes servers only from ${managedFile}.` : undefined;
  const cause = candidates[0]?.inClaudeCode?.refusal ?? onlyManaged;
  if (cause) return [finding('EXPORT_SERVER_UNKNOWN.refused', { server, cause })];
  return [finding('EXPORT_SERVER_UNKNOWN.claude', { server })];
}

const isManaged = ({ source }: ServerDefinition): boolean => source.scope === 'managed';

/** A sentence for each difference. The two may be the same definition, which Claude Code runs in its own way. */
function differencesBetween(usedByClaude: ServerDefinition, usedByRunsheet: ServerDefinition): string[] {
  const differences = usedByClaude.inClaudeCode?.differences ?? [];
  if (usedByRunsheet === usedByClaude) return differences;
  // If Claude Code refuses Runsheet's definition, the refusal says how to correct it.
  const remedy = usedByRunsheet.inClaudeCode?.refusal ?? 'Keep only one.';
  return [
    `Claude Code runs the one in ${usedByClaude.source.path}, and Runsheet the one in ${usedByRunsheet.source.path}. ${remedy}`,
    ...differences,
  ];
}
