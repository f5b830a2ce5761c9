// Claude Code waits for this on every matching tool call. It therefore imports next to no code, not even Node's own:
// `import 'node:fs'` loads streams and promises too, which takes longer than all the rest.
import type { RunPlan } from '../engine/plan.ts';
import { hooksOnTool, isToolOf } from '../engine/tool-patterns.ts';
import { mayBacktrack } from '../workflow/tool-patterns.ts';
import type { SessionNote } from './notes.ts';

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

/** Where a run belongs. */
export interface RunHome {
  /** The project that it runs in. */
  root: string;
  /** The folder of the skill that carries its plan, unless the project has that. */
  skill?: string;
}

export const carriedPlan = (skill: string): string => join(skill, 'runsheet-plan.json');
export const planFile = ({ root, skill }: RunHome, name: string): string =>
  skill ? carriedPlan(skill) : join(root, planPath(name));

/** Has V8 finish in linear time a match that backtracks too much. Loading `node:v8` is slow, so it is done on need. */
export function boundMatching({ hooks }: Pick<RunPlan, 'hooks'>): void {
  if (!hooks.some(({ when }) => mayBacktrack(when.tool ?? ''))) return;
  process.getBuiltinModule('node:v8').setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks');
}

/** Whether the event starts the workflow anew in a session that has run it before. */
export function invokesWorkflow(eventName: string, event: ClaudeEvent, { name }: RunKey): boolean {
  // A plugin's name may go first.
  const isNamed = (command = ''): boolean => command.replace(/^\/[\w-]+:/, '/') === `/${name}`;
  if (eventName === 'UserPromptSubmit') return isNamed(event.prompt?.trim().split(/\s/, 1)[0]);
  return eventName === 'PostToolUse' && event.tool_name === 'Skill' && isNamed(`/${event.tool_input?.skill}`);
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
export function isIdle(eventName: string, event: ClaudeEvent, key: RunKey, note: SessionNote): boolean {
  if (invokesWorkflow(eventName, event, key)) return false;
  const run = glanceAt(note.file);
  if (run && !run.isLive) return !run.halted;
  if (eventName === 'Stop' || eventName === 'UserPromptSubmit') return false;
  const { tool_name: tool = '', tool_input: input } = event;
  if (eventName === 'PostToolUseFailure') return !run || !tool.startsWith('mcp__');
  const { hooks } = readUpTo<Pick<RunPlan, 'hooks'>>(planFile(note, key.name), 'steps');
  boundMatching({ hooks });
  if (eventName === 'PreToolUse') return hooksOnTool(hooks, 'beforeTool', tool, input).length === 0;
  if (eventName !== 'PostToolUse') return true;
  const isAwaited = run?.hasLanes && hooks.some((hook) => isToolOf(hook, tool));
  return tool !== 'AskUserQuestion' && !isAwaited && hooksOnTool(hooks, 'afterTool', tool, input).length === 0;
}
