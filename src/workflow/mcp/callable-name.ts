// An idle `runsheet hook` loads this, so it imports no code.

/** The name by which Claude Code calls a tool. */
export function callableName(serverId: string, toolName: string): string {
  const safe = (name: string): string => name.replace(/[^A-Za-z0-9_-]/g, '_');
  return `mcp__${safe(serverId)}__${safe(toolName)}`;
}
