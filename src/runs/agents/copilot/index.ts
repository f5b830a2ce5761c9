import type { Agent, HookAnswer } from '../agent.ts';
import { writeAnswer as writeClaudeAnswer } from '../claude/answers.ts';
import { FROM_RUNSHEET, WEEK_IN_SECONDS } from '../reading.ts';
import { isMcpTool, readEvent } from './events.ts';

const sessionId = (): string | undefined => process.env.COPILOT_AGENT_SESSION_ID || undefined;

/** Copilot CLI calls an MCP tool `SERVER-TOOL`. Both may hold hyphens, so the plan's servers say where to split. */
function nameInPlan(tool: string, namesInPlan: string[]): string {
  if (!isMcpTool(tool)) return tool;
  const servers = namesInPlan.flatMap((name) => name.match(/(?<=mcp__)(?:(?!__)[\w-])+/g) ?? []);
  const matching = servers.filter((server) => tool.startsWith(`${server}-`));
  const [server = tool.slice(0, tool.indexOf('-'))] = matching.sort((a, b) => b.length - a.length);
  return `mcp__${server}__${tool.slice(server.length + 1)}`;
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
  readsClaudeSkills: true,
  maxRefusals: 8,
  loadProgram: () => import('./launch.ts'),
  readEvent,
  writeAnswer,
  startFolder: () => process.env.COPILOT_PROJECT_DIR ?? process.cwd(),
  hasStartedThisHook: () => process.env.COPILOT_PROJECT_DIR !== undefined,
  nameInPlan,
  ownToolName: (name) => name.replace(/^mcp__(.+?)__/, '$1-'),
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
