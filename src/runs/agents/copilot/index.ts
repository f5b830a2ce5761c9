import { matchesCall, mayBacktrack } from '../../../workflow/tool-patterns.ts';
import type { Agent, HookAnswer } from '../agent.ts';
import { writeAnswer as writeClaudeAnswer } from '../claude/answers.ts';
import { FROM_RUNSHEET, WEEK_IN_SECONDS } from '../reading.ts';
import { findNamedTool, withUnderscores } from '../tool-names.ts';
import { isMcpTool, readEvent } from './events.ts';

const sessionId = (): string | undefined => process.env.COPILOT_AGENT_SESSION_ID || undefined;

const MAX_TOOL_NAME = 64;

/** Turns `mcp__SERVER__TOOL` into `SERVER-TOOL`. */
const ownToolName = (name: string): string => name.replace(/^mcp__(.+?)__/, '$1-').slice(0, MAX_TOOL_NAME);

/** Every way to split `SERVER-TOOL` at a hyphen, as `mcp__SERVER__TOOL`. The shortest server comes first. */
function possibleNamesOf(tool: string): string[] {
  return [...tool.matchAll(/-/g)].map(({ index }) => `mcp__${tool.slice(0, index)}__${tool.slice(index + 1)}`);
}

/** The `SERVER` in `mcp__SERVER__TOOL`. */
const SERVER_NAME = /(?<=mcp__)(?:(?!__)[\w-])+/g;

/** The longest server name in the plan with which the tool's name begins. */
function serverInPlan(tool: string, namesInPlan: string[]): string | undefined {
  const servers = namesInPlan.flatMap((name) => name.match(SERVER_NAME) ?? []);
  const isServerOfTool = (server: string): boolean =>
    tool[server.length] === '-' && withUnderscores(tool).startsWith(withUnderscores(server));
  const [longest] = servers.filter(isServerOfTool).sort((a, b) => b.length - a.length);
  return longest;
}

/**
 * Turns Copilot CLI's name for an MCP tool, `SERVER-TOOL`, into the plan's `mcp__SERVER__TOOL`. Both parts may hold
 * hyphens, so the plan's tool names and patterns must say where to split.
 */
function nameInPlan(tool: string, namesInPlan: string[]): string {
  if (!isMcpTool(tool)) return tool;
  const named = findNamedTool(tool, namesInPlan, ownToolName);
  if (named) return named;

  const server = serverInPlan(tool, namesInPlan);
  if (server) return `mcp__${server}__${tool.slice(server.length + 1)}`;

  // A pattern need not name a server. The name that matches most patterns wins, so that no check is missed.
  // Patterns that may backtrack are not counted, since they are safe to match only with RE2, which is not loaded here.
  const fastPatterns = namesInPlan.filter((pattern) => !mayBacktrack(pattern));
  const matchCount = (name: string): number => fastPatterns.filter((pattern) => matchesCall(pattern, name)).length;
  const [best = tool] = possibleNamesOf(tool).sort((a, b) => matchCount(b) - matchCount(a));
  return best;
}

/** Copilot CLI cannot end a turn from a hook, and reads added text only at the top level. */
function writeAnswer(eventName: string, { notice, context, refusal, approves }: HookAnswer): object | undefined {
  const output = writeClaudeAnswer(eventName, { notice, refusal: refusal && FROM_RUNSHEET + refusal, approves });
  return context ? { ...output, additionalContext: context } : output;
}

export const copilot: Agent = {
  id: 'copilot',
  title: 'Copilot CLI',
  target: 'agent-skill',
  readsOtherSkills: true,
  maxRefusals: 8,
  loadProgram: () => import('./launch.ts'),
  readEvent,
  writeAnswer,
  startFolder: () => process.env.COPILOT_PROJECT_DIR ?? process.cwd(),
  hasStartedThisHook: () => process.env.COPILOT_PROJECT_DIR !== undefined,
  nameInPlan,
  ownToolName,
  hasStartedThisProcess: () => sessionId() !== undefined,
  sessionId,
  isSandboxed: () => false,
  hooksRemedy: () => 'Run runsheet setup copilot, start Copilot CLI again, and trust the folder.',
  settings: {
    path: '.github/hooks/runsheet.json',
    requiredFields: { version: 1 },
    events: ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'Stop', 'SessionEnd'],
    entry: (command) => ({ type: 'command', command, timeoutSec: WEEK_IN_SECONDS }),
    toApprove: 'In Copilot CLI, trust this folder. Until then it skips the hooks, and does not say so.',
  },
};
