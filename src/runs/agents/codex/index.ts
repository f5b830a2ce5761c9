import { dataPath } from '../../../project/data-path.ts';
import { isWritable } from '../../run-paths.ts';
import type { Agent, HookAnswer } from '../agent.ts';
import { writeAnswer as writeClaudeAnswer } from '../claude/answers.ts';
import { WEEK_IN_SECONDS } from '../reading.ts';
import { findNamedTool, withUnderscores } from '../tool-names.ts';
import { gapInHooks, HOOKS_FILE } from './approvals.ts';
import { readEvent } from './events.ts';

/** Codex warns of any longer time limit on this event. */
const SESSION_END_SECONDS = 3;

const sessionId = (): string | undefined => process.env.CODEX_SESSION_ID || undefined;
const blocksSockets = (): boolean => Boolean(process.env.CODEX_SANDBOX_NETWORK_DISABLED);

/** Codex writes each hyphen in an MCP tool's name as `_`. This restores those that the plan has. */
function nameInPlan(tool: string, namesInPlan: string[]): string {
  if (!tool.startsWith('mcp__')) return tool;
  const named = findNamedTool(tool, namesInPlan, withUnderscores);
  if (named) return named;
  // A pattern such as `mcp__my-server__.*` names only a part of the tool, so each hyphenated word of the plan is
  // restored on its own. The longest come first, since they may contain shorter ones.
  const words = namesInPlan.flatMap((name) => name.split(/__|[^\w-]+/));
  const hyphenated = words.filter((word) => /\w-|-\w/.test(word)).sort((a, b) => b.length - a.length);
  let name = tool;
  for (const word of hyphenated) name = name.replaceAll(withUnderscores(word), word);
  return name;
}

function writeAnswer(eventName: string, { notice, context, refusal }: HookAnswer): object | undefined {
  // `halt` is left out, because Codex cannot end a turn from a hook. If an answer asks for that, Codex ignores its
  // refusal too, and makes the call.
  return writeClaudeAnswer(eventName, { notice, context, refusal });
}

export const codex: Agent = {
  id: 'codex',
  title: 'Codex',
  target: 'agent-skill',
  loadProgram: () => import('./launch.ts'),
  readEvent,
  writeAnswer,
  startFolder: () => process.cwd(),
  nameInPlan,
  ownToolName: withUnderscores,
  hasStartedThisProcess: () => sessionId() !== undefined,
  sessionId,
  isSandboxed: () => blocksSockets() || (sessionId() !== undefined && !isWritable(dataPath())),
  blocksSockets,
  hooksRemedy: () => 'Run runsheet setup codex, trust the folder in Codex, and approve each hook under /hooks.',
  gapInHooks,
  settings: {
    path: HOOKS_FILE,
    events: ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop', 'SessionEnd'],
    entry(command, event) {
      const timeout = event === 'SessionEnd' ? SESSION_END_SECONDS : WEEK_IN_SECONDS;
      return { hooks: [{ type: 'command', command, timeout }] };
    },
    toApprove:
      'In Codex, trust this folder, then approve each of the hooks under /hooks. Codex skips a hook that is not approved, and does not say so.',
  },
};
