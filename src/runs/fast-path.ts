// Claude Code waits for this on every matching tool call. It therefore imports next to no code, not even Node's own:
// `import 'node:fs'` loads streams and promises too, which takes longer than all the rest.
import type { RunPlan } from '../engine/plan.ts';
import { hooksOnTool, isToolOf } from '../engine/tool-patterns.ts';
import { mayBacktrack } from '../workflow/tool-patterns.ts';
import { readNote, type SessionNote } from './notes.ts';

const { closeSync, existsSync, openSync, readSync } = process.getBuiltinModule('node:fs');
const { dirname, join, resolve } = process.getBuiltinModule('node:path');

export const RUNS_FOLDER = '.runsheet/runs';
export const planPath = (name: string): string => `.runsheet/tracked/${name}.json`;
export const runName = ({ name, session }: RunKey): string => `${name}.${session}`;

/** A session has one current run of each export. Reports write it as `name.session`. */
export interface RunKey {
  name: string;
  session: string;
}

export function runKeyOf(text: string): RunKey | undefined {
  const [, name, session] = /^([a-z0-9-]{1,64})\.([\w-]{1,100})$/.exec(text) ?? [];
  return name && session ? { name, session } : undefined;
}

/** What we read of Claude Code's event. */
export interface ClaudeEvent {
  session_id: string;
  cwd?: string;
  permission_mode?: string;
  /** Set within a sub-agent. */
  agent_id?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_use_id?: string;
  tool_response?: unknown;
  error?: string;
  prompt?: string;
  stop_hook_active?: boolean;
  last_assistant_message?: string;
  background_tasks?: { type?: string; status?: string }[];
}

export function foldersUpFrom(folder: string): string[] {
  const folders = [resolve(folder)];
  for (const known of folders) if (dirname(known) !== known) folders.push(dirname(known));
  return folders;
}

/** The project in which the session loaded the export, wherever the agent is now. Failing that, one at or above `folder`. */
export function projectOf(folder: string, key: RunKey): string | undefined {
  const noted = readNote(key)?.root;
  if (noted && existsSync(join(noted, planPath(key.name)))) return noted;
  const holding = (path: string): string | undefined =>
    foldersUpFrom(folder).find((root) => existsSync(join(root, path)));
  return holding(`${RUNS_FOLDER}/${runName(key)}.json`) ?? holding(planPath(key.name));
}

/** Has V8 finish in linear time a match that backtracks too much. Loading `node:v8` is slow, so it is done on need. */
export function boundMatching({ hooks }: Pick<RunPlan, 'hooks'>): void {
  if (!hooks.some(({ when }) => mayBacktrack(when.tool ?? ''))) return;
  process.getBuiltinModule('node:v8').setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks');
}

/** Whether the event starts the workflow anew in a session that has run it before. */
export function invokesWorkflow(eventName: string, event: ClaudeEvent, { name }: RunKey): boolean {
  if (eventName === 'UserPromptSubmit') return event.prompt?.trim().split(/\s/, 1)[0] === `/${name}`;
  return eventName === 'PostToolUse' && event.tool_name === 'Skill' && event.tool_input?.skill === name;
}

/** What stands first in a run's file, under the released names. `hasLanes`: a queue holds work. */
export interface RunFileHead {
  glance: { isLive: boolean; halted: boolean; hasLanes: boolean };
}

/** The members of a JSON object that come before `key`. What follows grows with the workflow, and is not read. */
function readUpTo<Head>(path: string, key: string): Head {
  const file = openSync(path, 'r');
  try {
    for (let size = 16_384; ; size *= 8) {
      const bytes = Buffer.allocUnsafe(size);
      const length = readSync(file, bytes, 0, size, 0);
      const text = bytes.toString('utf8', 0, length).trimStart();
      for (const { index } of text.matchAll(new RegExp(String.raw`,\s*"${key}"\s*:`, 'g'))) {
        try {
          return JSON.parse(`${text.slice(0, index)}}`);
        } catch {
          // A nested object has the same key, so one brace did not close the text.
        }
      }
      if (length < size) return JSON.parse(text);
    }
  } finally {
    closeSync(file);
  }
}

/** Nothing, if the session has no run. Throws on a damaged file. */
export const glanceAt = (file: string): RunFileHead['glance'] | undefined =>
  existsSync(file) ? readUpTo<RunFileHead>(file, 'record').glance : undefined;

/** Whether an event can be let pass without loading the rest. In doubt it cannot, and may throw on a damaged file. */
export function isIdle(eventName: string, event: ClaudeEvent, key: RunKey, { root, file }: SessionNote): boolean {
  if (invokesWorkflow(eventName, event, key)) return false;
  const run = glanceAt(file);
  if (run && !run.isLive) return !run.halted;
  if (eventName === 'Stop' || eventName === 'UserPromptSubmit') return false;
  const { tool_name: tool = '', tool_input: input } = event;
  if (eventName === 'PostToolUseFailure') return !run || !tool.startsWith('mcp__');
  const { hooks } = readUpTo<Pick<RunPlan, 'hooks'>>(join(root, planPath(key.name)), 'steps');
  boundMatching({ hooks });
  if (eventName === 'PreToolUse') return hooksOnTool(hooks, 'beforeTool', tool, input).length === 0;
  if (eventName !== 'PostToolUse') return true;
  const isAwaited = run?.hasLanes && hooks.some((hook) => isToolOf(hook, tool));
  return tool !== 'AskUserQuestion' && !isAwaited && hooksOnTool(hooks, 'afterTool', tool, input).length === 0;
}
