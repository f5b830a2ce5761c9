// Claude Code waits for this on every matching tool call. It therefore imports next to no code, not even Node's own:
// `import 'node:fs'` loads streams and promises too, which takes longer than all the rest.
import type { RunPlan } from '../engine/plan.ts';
import { hooksOnTool, isToolOf } from '../engine/tool-patterns.ts';

const { closeSync, existsSync, openSync, readSync } = process.getBuiltinModule('node:fs');
const { dirname, join, resolve } = process.getBuiltinModule('node:path');

export const RUNS_FOLDER = '.runsheet/runs';
export const planPath = (name: string): string => `.runsheet/tracked/${name}.json`;
export const runPath = ({ name, session }: RunKey): string => `${RUNS_FOLDER}/${name}.${session}.json`;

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
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_use_id?: string;
  tool_response?: unknown;
  prompt?: string;
  stop_hook_active?: boolean;
  last_assistant_message?: string;
  background_tasks?: { type?: string; status?: string }[];
}

/** The project at or above `folder`. The agent may work in a subfolder, or in a worktree with its own copy of the export. */
export function projectOf(folder: string, key: RunKey): string | undefined {
  const folders = [resolve(folder)];
  for (const known of folders) if (dirname(known) !== known) folders.push(dirname(known));
  const holding = (path: string): string | undefined => folders.find((root) => existsSync(join(root, path)));
  return holding(runPath(key)) ?? holding(planPath(key.name));
}

const ARGUMENT = String.raw`(?:[\p{L}\p{M}\p{N}_.,:=@/+-]|'[^']*'|\\'|"[^"$\x60\\!]*")`;

/** A shell line that is one report of this run and nothing else: no operator, substitution or redirection. */
export function isReport({ tool_name, tool_input }: ClaudeEvent, { name, session }: RunKey): boolean {
  const [command, lead] = [tool_input?.command, `runsheet step ${name}.${session} `];
  if (tool_name !== 'Bash' || typeof command !== 'string' || !command.startsWith(lead)) return false;
  return new RegExp(`^(?:${ARGUMENT}| )+$`, 'u').test(command.slice(lead.length));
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

/** Whether an event can be let pass without loading the rest. In doubt it cannot, and may throw on a damaged file. */
export function isIdle(eventName: string, event: ClaudeEvent, key: RunKey, root: string): boolean {
  if (invokesWorkflow(eventName, event, key)) return false;
  const path = join(root, runPath(key));
  const run = existsSync(path) ? readUpTo<RunFileHead>(path, 'record') : undefined;
  if (run && !run.glance.isLive) return !run.glance.halted;
  if (eventName === 'Stop' || eventName === 'UserPromptSubmit') return false;
  const tool = event.tool_name ?? '';
  const { hooks } = readUpTo<Pick<RunPlan, 'hooks'>>(join(root, planPath(key.name)), 'steps');
  if (eventName === 'PreToolUse') return hooksOnTool(hooks, 'beforeTool', tool).length === 0;
  if (eventName !== 'PostToolUse') return true;
  const isAwaited = run?.glance.hasLanes && hooks.some((hook) => isToolOf(hook, tool));
  return tool !== 'AskUserQuestion' && !isAwaited && hooksOnTool(hooks, 'afterTool', tool).length === 0;
}
