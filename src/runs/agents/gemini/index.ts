import { commandIn } from '../../../workflow/tool-patterns.ts';
import { withSessionId } from '../../recognise.ts';
import type { Agent, HookAnswer } from '../agent.ts';
import { FROM_RUNSHEET, WEEK_IN_SECONDS } from '../reading.ts';
import { type GeminiInput, readEvent, SHELL_TOOL } from './events.ts';

/**
 * Makes a hook exit quietly where Runsheet is not installed. Otherwise Gemini CLI would show the shell's error at every
 * tool call. PowerShell has no `eval`, and continues past it.
 */
const IF_INSTALLED = `eval 'command -v runsheet >/dev/null || exit 0'; `;

/**
 * If the tool call is a report with no session id, returns its input with the id added. Gemini CLI gives the id to
 * hooks but not to commands, so `runsheet step` could not find it by itself.
 */
function inputWithSessionId(eventName: string, input: GeminiInput): object | undefined {
  if (eventName !== 'BeforeTool' || input.tool_name !== SHELL_TOOL) return undefined;
  const typed = commandIn(input.tool_input);
  const command = withSessionId(typed, input.session_id);
  return command === typed ? undefined : { ...input.tool_input, command };
}

/**
 * Puts a hook's answer in the form that Gemini CLI reads. With nothing to say, it still returns `{}`, because Gemini CLI
 * shows whatever is on stderr if a hook prints nothing.
 */
function writeAnswer(hookEventName: string, answer: HookAnswer, input: GeminiInput): object {
  const { notice, context: additionalContext, refusal, halt } = answer;
  // Gemini CLI makes the call with this input, if there is one.
  const tool_input = inputWithSessionId(hookEventName, input);

  const output: Record<string, unknown> = {};
  if (notice) output.systemMessage = FROM_RUNSHEET + notice;
  if (additionalContext || tool_input) output.hookSpecificOutput = { hookEventName, additionalContext, tool_input };
  if (refusal) {
    output.decision = hookEventName === 'BeforeTool' ? 'deny' : 'block';
    output.reason = FROM_RUNSHEET + refusal;
  }
  if (halt) Object.assign(output, { continue: false, stopReason: FROM_RUNSHEET + halt });
  return output;
}

export const gemini: Agent = {
  id: 'gemini',
  title: 'Gemini CLI',
  target: 'agent-skill',
  loadProgram: () => import('./launch.ts'),
  readEvent,
  writeAnswer,
  startFolder: () => process.env.GEMINI_PROJECT_DIR ?? process.cwd(),
  ownToolName: (name) => name.replace(/^mcp__(.+?)__/, 'mcp_$1_'),
  hasStartedThisProcess: () => Boolean(process.env.GEMINI_CLI),
  sessionId: () => undefined,
  isSandboxed: () => false,
  hooksRemedy: () => 'Run runsheet setup gemini, and start Gemini CLI again at the top of the project.',
  settings: {
    path: '.gemini/settings.json',
    allowsComments: true,
    events: ['BeforeAgent', 'BeforeTool', 'AfterTool', 'AfterAgent', 'SessionEnd'],
    entry: (command) => ({
      hooks: [{ name: 'runsheet', type: 'command', command: IF_INSTALLED + command, timeout: WEEK_IN_SECONDS * 1000 }],
    }),
    toApprove:
      'In Gemini CLI, trust this folder, and allow runsheet step when it asks. It warns of the new hooks, and then runs them.',
  },
};
