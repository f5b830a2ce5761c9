// Some agents change characters in the name of an MCP tool, so the original name must be looked up in the plan.

/** A whole name among the alternatives of a pattern. */
const WHOLE_NAME = /mcp__[\w-]+__[\w-]+(?=\s*(?:$|[|,]))/g;

/** Claude Code writes a dot in a name as `_`, and Copilot CLI writes it as `-`. */
export const withUnderscores = (name: string): string => name.replaceAll('-', '_');

/** The tool that the plan names in full, and that the agent calls `tool`. */
export function findNamedTool(
  tool: string,
  namesInPlan: string[],
  ownToolName: (name: string) => string,
): string | undefined {
  const names = namesInPlan.flatMap((pattern) => pattern.match(WHOLE_NAME) ?? []);
  const exact = names.find((name) => ownToolName(name) === tool);
  return exact ?? names.find((name) => withUnderscores(ownToolName(name)) === withUnderscores(tool));
}
