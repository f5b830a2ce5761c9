// Some agents change characters in the name of an MCP tool, so the original name must be looked up in the plan.

/** A whole name among the alternatives of a pattern. */
const WHOLE_NAME = /mcp__[\w-]+__[\w-]+(?=\s*(?:$|[|,]))/g;

/**
 * Writes each hyphen as `_`, as Codex does. It also makes other agents' spellings of a name comparable: Claude Code
 * writes a dot as `_`, and Copilot CLI writes it as `-`.
 */
export const withUnderscores = (name: string): string => name.replaceAll('-', '_');

/**
 * Returns the plan's name for the tool that the agent calls `tool`, if the plan names that tool in full. If no name
 * matches exactly, hyphens and underscores count as the same.
 */
export function findNamedTool(
  tool: string,
  namesInPlan: string[],
  ownToolName: (name: string) => string,
): string | undefined {
  const names = namesInPlan.flatMap((pattern) => pattern.match(WHOLE_NAME) ?? []);
  const exact = names.find((name) => ownToolName(name) === tool);
  return exact ?? names.find((name) => withUnderscores(ownToolName(name)) === withUnderscores(tool));
}
