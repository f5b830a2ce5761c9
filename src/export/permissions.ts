import type { Workflow } from '../workflow/document.ts';
import type { McpAction } from '../workflow/mcp/action.ts';
import { callableName, isReadOnly, toolsOf } from '../workflow/mcp/tools.ts';
import { finding, type Problem } from '../workflow/problem.ts';
import { SHELLS } from '../workflow/tool-patterns.ts';

/** These start servers and call tools with no prompt of their own. */
const COMMANDS_THAT_MUST_ASK = ['runsheet trust', 'runsheet call'];

export interface Permissions {
  allowed: string[];
  disallowed: string[];
  problems: Problem[];
}

/** Commas and spaces separate rules, except inside parentheses. */
export const splitRules = (rules = ''): string[] => rules.match(/(?:\([^)]*\)?|[^\s,(])+/g) ?? [];

/** Whether a permission rule allows an MCP tool: by its name, by its server's name, or by a wildcard. */
function coversTool(rule: string, tool: string): boolean {
  const [prefix = ''] = rule.split(/[*(]/);
  return rule.includes('*') ? tool.startsWith(prefix) : tool === prefix || tool.startsWith(`${prefix}__`);
}

/** Whether a rule names `runsheet` followed by `trust`, `call`, or a wildcard that could stand for either. */
function namesCommandThatMustAsk(rule: string): boolean {
  const command = /\brunsheet\b(.*)/s.exec(rule)?.[1];
  return command !== undefined && /^[^\s:*]*[\s:]*(?:\*|t\w*\*|c\w*\*|trust|call)/.test(command);
}

/** Whether a broad rule, such as `Bash` or `Bash(run*)`, would also allow `runsheet trust` or `runsheet call`. */
function coversCommandThatMustAsk(rule: string, shell: string): boolean {
  if (rule === shell) return true;
  // This is the text before the wildcard: `run` in both `Bash(run*)` and `Bash(run:*)`.
  const prefix = new RegExp(String.raw`^${shell}\(([^*:]*):?\*`).exec(rule)?.[1];
  return prefix !== undefined && COMMANDS_THAT_MUST_ASK.some((command) => command.startsWith(prefix));
}

/** What one action says about one of its tools. */
interface ToolUse {
  name: string;
  onlyReads: boolean;
  isTicked: boolean;
}

function toolUsesOf(action: McpAction): ToolUse[] {
  const currentTools = toolsOf(action).filter(({ name }) => !action.staleTools?.includes(name));
  return currentTools.map((tool) => ({
    name: callableName(action.serverId, tool.name),
    onlyReads: isReadOnly(tool),
    isTicked: action.preApprovedTools?.includes(tool.name) ?? false,
  }));
}

/**
 * Sorts the actions' tools into those that run without a prompt and those that do not. A tool is approved if the author
 * ticked it in any action, or if every action that uses it says that it only reads.
 */
function sortTools(actions: McpAction[]): { approved: string[]; withheld: string[] } {
  const uses = actions.flatMap(toolUsesOf);
  const namesWhere = (test: (use: ToolUse) => boolean): Set<string> =>
    new Set(uses.filter(test).map(({ name }) => name));
  const ticked = namesWhere(({ isTicked }) => isTicked);
  const withheld = namesWhere(({ name, onlyReads }) => !onlyReads && !ticked.has(name));
  // Every tool that is not withheld is approved. It is listed in the order of the first use that speaks for it.
  const speaksForApproval = ({ onlyReads, isTicked }: ToolUse): boolean => onlyReads || isTicked;
  const approved = namesWhere((use) => speaksForApproval(use) && !withheld.has(use.name));
  return { approved: [...approved], withheld: [...withheld] };
}

/**
 * What runs without a prompt: the author's rules, read-only tools, and the writing tools that the author ticked. A rule
 * is left out, with a problem, if it allows another writing tool, or names `runsheet trust` or `runsheet call`.
 */
export function permissionsOf(workflow: Workflow, actions: McpAction[]): Permissions {
  const { approved, withheld } = sortTools(actions);
  const problems: Problem[] = [];
  const rules: string[] = [];
  for (const rule of splitRules(workflow.slashCommandOptions?.allowedTools)) {
    const tool = withheld.find((name) => coversTool(rule, name));
    if (namesCommandThatMustAsk(rule)) problems.push(finding('EXPORT_RULE_LEFT_OUT.guarded', { rule }));
    else if (tool) problems.push(finding('EXPORT_RULE_LEFT_OUT.writes', { rule, tool }));
    else rules.push(rule);
  }
  // A broad rule such as `Bash` stays, but `runsheet trust` and `runsheet call` are then disallowed in that shell.
  const broadlyAllowedShells = SHELLS.filter((shell) => rules.some((rule) => coversCommandThatMustAsk(rule, shell)));
  return {
    allowed: [...new Set([...rules, ...approved])],
    disallowed: broadlyAllowedShells.flatMap((shell) =>
      COMMANDS_THAT_MUST_ASK.map((command) => `${shell}(${command}:*)`),
    ),
    problems,
  };
}
