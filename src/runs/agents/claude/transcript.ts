// Reads token counts from Claude Code's transcripts. Their format is private, so anything unexpected gives no result.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { userFolder } from '../../../project/claude-code/settings.ts';
import type { Tokens } from '../../../workflow/tokens.ts';
import { listOf, recordOf } from '../../../workflow/values.ts';
import type { ModelAnswer, Transcript } from '../../usage.ts';

type Row = Record<string, unknown>;

/** The model of an answer that Claude Code wrote itself, such as an error. No model worked on it. */
const SYNTHETIC_MODEL = '<synthetic>';

/** Claude Code keeps a folder for each project, under a name that it derives from the path. */
function transcriptPath(session: string): string | undefined {
  const projects = join(userFolder(), 'projects');
  return readdirSync(projects)
    .map((project) => join(projects, project, `${session}.jsonl`))
    .find(existsSync);
}

/** The rows of the user and of the model. Most of a transcript is other rows, which need not be parsed. */
function rowsIn(path: string): Row[] {
  // What follows the last line break is still being written.
  const lines = readFileSync(path, 'utf8').split('\n').slice(0, -1);
  const wanted = lines.filter((line) => line.includes('"type":"assistant"') || line.includes('"type":"user"'));
  return wanted.map((line) => recordOf(JSON.parse(line)));
}

function timeOf({ timestamp }: Row): number {
  const time = Date.parse(String(timestamp));
  if (Number.isNaN(time)) throw new Error('A row has no time.');
  return time;
}

function countOf(value: unknown): number {
  if (typeof value !== 'number' || value < 0) throw new Error('A row has no token count.');
  return value;
}

function tokensOf(usage: Row): Tokens {
  return {
    input: countOf(usage.input_tokens),
    output: countOf(usage.output_tokens),
    cacheRead: countOf(usage.cache_read_input_tokens),
    cacheWrite: countOf(usage.cache_creation_input_tokens),
  };
}

/** An answer has a row for each of its blocks. It began at the first, and the last has its final counts. */
function answersIn(rows: Row[]): Map<string, ModelAnswer> {
  const answers = new Map<string, ModelAnswer>();
  for (const row of rows.filter(({ type }) => type === 'assistant')) {
    const { id, model, usage } = recordOf(row.message);
    if (model === SYNTHETIC_MODEL) continue;
    if (typeof id !== 'string' || typeof model !== 'string') throw new Error('A row names no answer.');
    const beganAt = answers.get(id)?.at ?? timeOf(row);
    answers.set(id, { at: beganAt, model, tokens: tokensOf(recordOf(usage)) });
  }
  return answers;
}

/**
 * Whether the row is a prompt. A tool's result and the news that a background task has ended are rows of the type
 * `user` too, and do not count.
 */
function isPrompt({ type, message }: Row): boolean {
  if (type !== 'user') return false;
  const { content } = recordOf(message);
  if (typeof content === 'string') return !content.startsWith('<task-notification>');
  return !listOf(content).some((block) => recordOf(block).type === 'tool_result');
}

function subAgentPaths(transcript: string): string[] {
  const folder = join(transcript.replace(/\.jsonl$/, ''), 'subagents');
  const files = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return files.filter((file) => file.endsWith('.jsonl')).map((file) => join(folder, file));
}

/** All of a sub-agent's answers get the time of its first, so that they count for the step that started it. */
function addSubAgentAnswers(answers: Map<string, ModelAnswer>, path: string): void {
  let startedAt: number | undefined;
  for (const [id, answer] of answersIn(rowsIn(path))) {
    // A forked sub-agent repeats its parent's answers.
    if (answers.has(id)) continue;
    startedAt ??= answer.at;
    answers.set(id, { ...answer, at: startedAt });
  }
}

/** Reads a session's transcript and those of its sub-agents. Returns undefined if no model has answered in the session. */
function transcriptAt(path: string): Transcript | undefined {
  const rows = rowsIn(path);
  const answers = answersIn(rows);
  // The session's model is that of its own last answer. Sub-agents may use others, so they are added afterwards.
  const model = [...answers.values()].at(-1)?.model;
  if (!model) return undefined;
  for (const subAgent of subAgentPaths(path)) addSubAgentAnswers(answers, subAgent);
  return { model, prompts: rows.filter(isPrompt).map(timeOf), answers: [...answers.values()] };
}

/** Returns undefined if the session has no transcript, or if any part of it cannot be read. */
export function readTranscript(session: string): Transcript | undefined {
  try {
    const path = transcriptPath(session);
    return path === undefined ? undefined : transcriptAt(path);
  } catch {
    return undefined;
  }
}
