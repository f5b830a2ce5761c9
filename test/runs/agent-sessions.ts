// Plays each agent's part in a session, with the events that the real program sent.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { readHistory } from '../../src/runs/history.ts';
import { answerHook } from '../../src/runs/listener.ts';
import { reportStep } from '../../src/runs/step.ts';
import { EVENTS } from './support.ts';

/** As Codex 0.177.4, Gemini CLI 0.72.0 and Copilot CLI 1.0.102 sent them, with other paths. */
const recorded = (id) => JSON.parse(readFileSync(join(import.meta.dirname, `fixtures/${id}.json`), 'utf8'));

const sum = { tool_name: 'mcp__my-srv__get-sum', tool_input: { a: 1, b: 2 } };
const inClaude = { CLAUDE_PID: String(process.pid) };

/** `inHook` and `inCommand` are the variables that the agent sets for each. */
export const PLAYED_AGENTS = {
  claude: {
    events: {
      invocation: { ...EVENTS.taskNotification, prompt: '/sample' },
      prompt: EVENTS.taskNotification,
      beforeShell: EVENTS.beforeBash,
      afterShell: { ...EVENTS.beforeBash, hook_event_name: 'PostToolUse' },
      beforeWrite: { ...EVENTS.beforeRead, tool_name: 'Write', tool_input: { file_path: 'n.md' } },
      beforeSum: { ...EVENTS.beforeRead, ...sum },
      afterSum: { ...EVENTS.afterSum, ...sum },
      stop: EVENTS.stop,
      repeatedStop: { ...EVENTS.stop, stop_hook_active: true },
    },
    inHook: () => inClaude,
    inCommand: (session) => ({ ...inClaude, CLAUDE_CODE_SESSION_ID: session }),
    sumTool: 'mcp__my-srv__get-sum',
  },
  codex: {
    events: recorded('codex'),
    inHook: () => ({}),
    inCommand: (session) => ({ CODEX_SESSION_ID: session, CODEX_SANDBOX_NETWORK_DISABLED: '1' }),
    sumTool: 'mcp__my_srv__get_sum',
  },
  gemini: {
    events: recorded('gemini'),
    inHook: (root) => ({ GEMINI_PROJECT_DIR: root, CLAUDE_PROJECT_DIR: root }),
    inCommand: () => ({ GEMINI_CLI: '1' }),
    sumTool: 'mcp_my-srv_get-sum',
  },
  copilot: {
    events: recorded('copilot'),
    inHook: (root) => ({ COPILOT_PROJECT_DIR: root, CLAUDE_PROJECT_DIR: root }),
    inCommand: (session) => ({ COPILOT_AGENT_SESSION_ID: session }),
    sumTool: 'my-srv-get-sum',
  },
};

/** Calls `work` as a process of the agent's would run: in the project, and with only those variables added. */
async function inProcess(project, variables, work) {
  for (const [name, value] of Object.entries({ ...project.env, ...variables })) vi.stubEnv(name, value);
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(project.root);
  try {
    return await work();
  } finally {
    cwd.mockRestore();
    vi.unstubAllEnvs();
  }
}

/** What any of the agents makes of a hook's JSON. */
function meaningOf(answer = {}) {
  const { permissionDecision, permissionDecisionReason, additionalContext, tool_input } =
    answer.hookSpecificOutput ?? {};
  const isRefused = ['block', 'deny'].includes(answer.decision ?? permissionDecision);
  return {
    answer,
    refusal: isRefused ? (answer.reason ?? permissionDecisionReason) : undefined,
    context: additionalContext ?? answer.additionalContext,
    command: tool_input?.command,
  };
}

export function playedSession(project, id, { hasHooks = true } = {}) {
  const { events, inHook, inCommand } = PLAYED_AGENTS[id] ?? { inCommand: () => ({}) };
  const session = randomUUID();
  const ownHook = id === 'claude' ? { workflow: 'sample' } : { agentId: id };

  async function send(name, changes = {}, caller = ownHook) {
    if (!hasHooks) return meaningOf();
    const input = { ...events[name], session_id: session, cwd: project.root, ...changes };
    const hook = { ...caller, eventName: input.hook_event_name, runsAfterReports: true };
    return meaningOf(await inProcess(project, inHook(project.root), () => answerHook(hook, input)));
  }

  function runStep(node, options = {}, name = 'sample') {
    const typed = { node, input: [], pass: [], fail: [], ...options };
    return inProcess(project, inCommand(session), () => reportStep(project.root, name, typed));
  }

  /** Runs a report between its two events, and returns all that the agent reads. */
  async function report(node, options = {}, run = 'sample') {
    const typed = `runsheet step ${run} ${node}`;
    const { command = typed } = await send('beforeShell', { tool_input: { command: typed } });
    // The shell drops a variable that is not set.
    const name = command.split(' ')[2].replace(/\$\{\w+\}/, '');
    const { refusal, lines } = await runStep(node, options, name);
    const { context } = await send('afterShell', { tool_input: { command } });
    return [refusal, ...lines, context].filter(Boolean).join('\n');
  }

  return {
    session,
    send,
    report,
    /** Runs a report that no event follows, as when the agent stops waiting for it. */
    runStep,
    asUser: (work) => inProcess(project, {}, work),
    /** Reports a step, and starts each command that the replies ask for. */
    async finish(node) {
      let reply = await report(node);
      for (let next = /To start it: .* (\S+)$/.exec(reply); next; next = /To start it: .* (\S+)$/.exec(reply)) {
        reply = await report(next[1]);
      }
      return reply;
    },
    /** Tries to end the turn, and returns the refusal, which some agents then send as a prompt. */
    async stop(name = 'stop') {
      const { refusal } = await send(name, { last_assistant_message: 'Done.', prompt_response: 'Done.' });
      if (refusal && events.refusalAsPrompt) await send('refusalAsPrompt', { prompt: refusal });
      return refusal;
    },
    run: () => readHistory(project.root)[0],
  };
}
