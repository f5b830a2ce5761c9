// Starts the user's own Claude Code, and reads the events of its `stream-json` format.
import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { claudeProjectRecords } from '../../../mcp/config/sections.ts';
import { allDefinitions } from '../../../mcp/discover.ts';
import { foldersAbove, readSettings } from '../../../project/claude-code/settings.ts';
import { readJsonOrEmpty } from '../../../project/json-file.ts';
import { isServerTrusted } from '../../../project/trust.ts';
import { sharedRoot } from '../../../project/worktrees.ts';
import { type JsonObject, listOf, optionalText, recordOf } from '../../../workflow/values.ts';
import {
  type AgentProgram,
  type AgentPrompt,
  type AgentStart,
  type RunMode,
  type StreamEvent,
  sessionFlags,
} from '../../launch/launcher.ts';
import { outputOf } from '../../launch/process.ts';
import type { LaunchProblem, PromptAnswer, Question } from '../../launch/types.ts';

const STREAM_FLAGS = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];

/**
 * Returns the flags that switch off the servers in `.mcp.json` that the user has not trusted. With `--print`, Claude
 * Code would start them all without asking.
 */
function untrustedServerFlags(root: string): string[] {
  // `shared` is the format of `.mcp.json`, which several clients read.
  const untrusted = allDefinitions(root).filter((server) => server.dialect === 'shared' && !isServerTrusted(server));
  if (untrusted.length === 0) return [];
  return ['--settings', JSON.stringify({ disabledMcpjsonServers: untrusted.map(({ name }) => name) })];
}

const pluginFlags = ({ plugin }: AgentStart): string[] => (plugin ? ['--plugin-dir', plugin] : []);

function pipedArguments(start: AgentStart): string[] {
  return [
    ...['--print', ...STREAM_FLAGS, '--permission-prompt-tool', 'stdio'],
    ...sessionFlags(start),
    ...pluginFlags(start),
    ...untrustedServerFlags(start.root),
    ...start.args,
  ];
}

function resultText(content: unknown): string {
  if (typeof content === 'string') return content;
  const parts = listOf(content).map(recordOf);
  return parts.map(({ type, text }) => optionalText(text) ?? `(${type})`).join('\n');
}

function contentEvents(line: JsonObject): StreamEvent[] {
  const inSubAgent = line.parent_tool_use_id ? true : undefined;
  const blocks = listOf(recordOf(line.message).content).map(recordOf);
  return blocks.flatMap((block): StreamEvent[] => {
    if (block.type === 'tool_use') {
      const call = { callId: String(block.id), tool: String(block.name), input: recordOf(block.input) };
      return [{ type: 'call', ...call, inSubAgent }];
    }
    if (block.type === 'tool_result') {
      const isError = block.is_error ? true : undefined;
      return [{ type: 'result', callId: String(block.tool_use_id), text: resultText(block.content), isError }];
    }
    // Claude Code also sends an API error as the model's text. It is left out here, since the turn's end repeats it.
    const isModelText = block.type === 'text' && line.type === 'assistant' && !line.error;
    return isModelText ? [{ type: 'text', text: String(block.text), inSubAgent }] : [];
  });
}

function questionOf({ question, header, multiSelect, options }: JsonObject): Question {
  return {
    question: String(question),
    header: optionalText(header),
    multiSelect: multiSelect === true,
    options: listOf(options)
      .map(recordOf)
      .map(({ label, description }) => ({ label: String(label), description: optionalText(description) })),
  };
}

function promptEvents(line: JsonObject): StreamEvent[] {
  const request = recordOf(line.request);
  if (request.subtype !== 'can_use_tool') return [];
  const prompt: AgentPrompt = {
    id: String(line.request_id),
    tool: String(request.tool_name),
    input: recordOf(request.input),
  };
  if (prompt.tool === 'AskUserQuestion') {
    prompt.questions = listOf(prompt.input.questions).map(recordOf).map(questionOf);
  }
  return [{ type: 'prompt', prompt }];
}

function systemEvents(line: JsonObject): StreamEvent[] {
  switch (line.subtype) {
    case 'init':
      return [{ type: 'turnBegan' }];
    case 'permission_denied':
      return [{ type: 'refused', callId: String(line.tool_use_id) }];
    case 'background_tasks_changed':
      return [{ type: 'tasks', count: listOf(line.tasks).length }];
    case 'api_retry':
      return [{ type: 'notice', text: `A request to the model has failed (${line.error}). Claude Code tries again.` }];
    default:
      return [];
  }
}

/** Reads the `result` line that ends a turn. A failure that has no message is described by its kind, the `subtype`. */
function turnEnd(line: JsonObject): StreamEvent {
  const costUsd = typeof line.total_cost_usd === 'number' ? line.total_cost_usd : undefined;
  if (!line.is_error) return { type: 'turnEnded', costUsd };
  const message = optionalText(line.result) || listOf(line.errors).join(' ');
  return { type: 'turnEnded', costUsd, error: message || String(line.subtype) };
}

function readEvents(line: JsonObject): StreamEvent[] {
  switch (line.type) {
    case 'assistant':
    case 'user':
      return contentEvents(line);
    case 'control_request':
      return promptEvents(line);
    case 'control_cancel_request':
      return [{ type: 'promptWithdrawn', id: String(line.request_id) }];
    case 'system':
      return systemEvents(line);
    case 'result':
      return [turnEnd(line)];
    default:
      return [];
  }
}

function decisionOf({ input, questions = [] }: AgentPrompt, answer: PromptAnswer): JsonObject {
  if (answer.type === 'deny') return { behavior: 'deny', message: answer.message || 'The user has refused this.' };
  if (answer.type === 'allow') return { behavior: 'allow', updatedInput: input };
  const pairs = questions.map(({ question }, index) => [question, answer.answers[index]?.join(', ')]);
  return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(pairs) } };
}

/**
 * Whether the user has accepted Claude Code's question about trust, which it records in `.claude.json`. An answer counts
 * if it was given for the project, for a folder above it, or for the same project in git's main worktree.
 */
function isFolderTrusted(root: string): boolean {
  const state = readJsonOrEmpty(join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'));
  const records = [...foldersAbove(root), sharedRoot(root)].flatMap((folder) => claudeProjectRecords(state, folder));
  return records.some(({ hasTrustDialogAccepted }) => hasTrustDialogAccepted === true);
}

/**
 * Returns a problem if the project has Claude Code settings, and the user has not trusted its folder there. With
 * `--print`, Claude Code skips its own question about the folder, and would still run the hooks in those settings.
 */
function folderBlocker(root: string): LaunchProblem | undefined {
  const settings = readSettings(root).find(({ isProject, values }) => isProject && Object.keys(values).length > 0);
  if (!settings || isFolderTrusted(root)) return undefined;
  const message = `You have not trusted this project in Claude Code, and its ${settings.path} can start programs. Run claude in the project's folder once, and accept its question.`;
  return { code: 'AGENT_FOLDER_UNTRUSTED', message };
}

async function findBlockers(root: string, mode: RunMode): Promise<LaunchProblem[]> {
  // A headless run does not need Claude Code's trust in the folder: see docs/running.md.
  const folderProblem = mode === 'editor' ? folderBlocker(root) : undefined;
  if (folderProblem) return [folderProblem];
  // Only a clear "no" counts, because an older Claude Code does not have this command.
  const status = await outputOf('claude', ['auth', 'status'], root);
  if (!/"loggedIn":\s*false/.test(status)) return [];
  const message = 'Claude Code is not signed in. Run claude auth login in a terminal, or set ANTHROPIC_API_KEY.';
  return [{ code: 'AGENT_NOT_SIGNED_IN', message }];
}

export const program: AgentProgram = {
  command: 'claude',
  invocation: (name) => `/${name}`,
  // Some of its options take any number of values, so the prompt comes before them.
  terminalArguments: (start) => [...sessionFlags(start), start.prompt, ...pluginFlags(start), ...start.args],
  pipedArguments,
  eventReader: () => readEvents,
  messages: {
    user: (content) => ({ type: 'user', message: { role: 'user', content } }),
    answer: (prompt, answer) => ({
      type: 'control_response',
      response: { subtype: 'success', request_id: prompt.id, response: decisionOf(prompt, answer) },
    }),
    interrupt: () => ({ type: 'control_request', request_id: randomUUID(), request: { subtype: 'interrupt' } }),
  },
  howToAllow: "Allow it in the workflow's settings for Claude Code, or with --agent-arg.",
  findBlockers,
};
