// An idle `runsheet hook` loads this, so it imports no code.

/** A server's or a tool's name as Claude Code writes it, with `_` for each character that it does not allow. */
export const safeName = (name: string): string => name.replace(/[^A-Za-z0-9_-]/g, '_');

/** The name by which Claude Code calls a tool. */
export function callableName(serverId: string, toolName: string): string {
  return `mcp__${safeName(serverId)}__${safeName(toolName)}`;
}
