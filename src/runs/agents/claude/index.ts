import type { Agent } from '../agent.ts';
import { writeAnswer } from './answers.ts';
import { claudeProcess, startFolder } from './environment.ts';
import { readEvent } from './events.ts';
import { gapInHooks, runsFor } from './hook-sets.ts';

export const claude: Agent = {
  id: 'claude',
  title: 'Claude Code',
  target: 'claude-skill',
  showsAnswers: true,
  loadProgram: () => import('./launch.ts'),
  readTranscript: async (session) => (await import('./transcript.ts')).readTranscript(session),
  readEvent,
  writeAnswer,
  startFolder,
  runsFor,
  hasStartedThisProcess: () => claudeProcess() !== '',
  sessionId: () => process.env.CLAUDE_CODE_SESSION_ID || undefined,
  isSandboxed: () => Boolean(process.env.SANDBOX_RUNTIME),
  hooksRemedy: (workflow) => `After a resume, type /${workflow} to turn them on again; the run continues where it is.`,
  gapInHooks,
  processId: claudeProcess,
};
