// An agent waits for `runsheet hook` on every matching tool call, and most of those calls need nothing from us. This
// file decides that without loading the engine or validating any file.
import { existsSync, readFileSync, statSync } from 'node:fs';
import type { RunPlan } from '../engine/plan.ts';
import type { RunState } from '../engine/state.ts';
import { includesTool, toolNamesIn } from '../engine/tool-patterns.ts';
import { dataPath } from '../project/data-path.ts';
import { matchesCall, mayBacktrack } from '../workflow/tool-patterns.ts';
import type { Agent, AgentEvent, ToolEvent } from './agents/agent.ts';
import { planFile } from './agents/plan-paths.ts';
import { type SessionNote, writeSessionFile } from './notes.ts';
import { invokesWorkflow } from './recognise.ts';
import type { RunKey } from './run-paths.ts';

interface RunHeader {
  isLive: boolean;
  /** A required hook failed in this turn. */
  isHalted: boolean;
  hasQueuedWork: boolean;
}

/** The fields of a run's file that are read here. `lanes` is the stored name of its queues. */
interface RunFileFields {
  record: Pick<RunState['record'], 'status'>;
  progress: { halted?: boolean; lanes: unknown[] };
}

/** The tool calls that matter to a plan's hooks and steps. */
interface Triggers {
  /** Identifies the version of the plan's file that they were read from. */
  stamp: string;
  beforeTool: string[];
  afterTool: string[];
  /** The tools with which the agent does a hook. */
  agentTools: string[];
  /** Every tool and pattern in the plan. */
  names: string[];
}

/** Trimming also removes a byte-order mark. */
const parseFile = <Content>(path: string): Content => JSON.parse(readFileSync(path, 'utf8').trim());

/** Returns undefined if the session has no run. Throws if the file is damaged. */
export function readRunHeader(file: string): RunHeader | undefined {
  if (!existsSync(file)) return undefined;
  const { record, progress } = parseFile<RunFileFields>(file);
  return {
    isLive: record.status === 'running' || record.status === 'waiting',
    isHalted: Boolean(progress.halted),
    hasQueuedWork: progress.lanes.length > 0,
  };
}

/**
 * Returns the tools and patterns that the plan's hooks and steps wait for. A large plan takes longer to parse than Node
 * takes to start, so each session caches them until the plan's file changes.
 */
function readTriggers(key: RunKey, note: SessionNote): Triggers {
  const planPath = planFile(note, key.name);
  const { ino, size, mtimeMs } = statSync(planPath);
  const stamp = [planPath, ino, size, mtimeMs].join(' ');
  const cachePath = dataPath('sessions', key.session, `${key.name}.triggers`);
  const cached = existsSync(cachePath) ? parseFile<Triggers>(cachePath) : undefined;
  if (cached?.stamp === stamp) return cached;

  const plan = parseFile<RunPlan>(planPath);
  const { hooks, steps } = plan;
  const patternsOn = (event: string): string[] =>
    hooks.filter(({ when }) => when.event === event).map(({ when }) => when.tool ?? '');
  const triggers = {
    stamp,
    beforeTool: patternsOn('beforeTool'),
    afterTool: [...patternsOn('afterTool'), ...new Set(steps.flatMap(({ agentCall }) => agentCall?.tool ?? []))],
    agentTools: hooks.flatMap(({ agent }) => agent?.tools ?? []),
    names: toolNamesIn(plan),
  };
  writeSessionFile(cachePath, triggers);
  return triggers;
}

/** Whether an event needs no answer. Returns false when in doubt, and may throw if a file is damaged. */
export function isIdle(agent: Agent, event: AgentEvent, key: RunKey, note: SessionNote): boolean {
  if (invokesWorkflow(event, key)) return false;
  const run = readRunHeader(note.file);
  // A run that is over needs nothing, unless a required hook failed it in this turn. Until the turn ends, it then still
  // refuses the tool calls that a required hook must check first.
  if (run && !run.isLive) return !run.isHalted;
  if (!('call' in event)) return false;

  return isIdleToolEvent(agent, event, readTriggers(key, note), run);
}

/** Whether the call may match a pattern. One that may backtrack is left to the full hook, which has a matcher for it. */
function mayMatchAny(patterns: string[], tool: string, { input, otherName }: ToolEvent['call']): boolean {
  const names = otherName ? [tool, otherName] : [tool];
  return patterns.some((pattern) => mayBacktrack(pattern) || names.some((name) => matchesCall(pattern, name, input)));
}

/** Whether no hook or step of the plan can be waiting for this tool call. */
function isIdleToolEvent(agent: Agent, event: ToolEvent, triggers: Triggers, run: RunHeader | undefined): boolean {
  const { type, call } = event;
  const tool = agent.nameInPlan?.(call.tool, triggers.names) ?? call.tool;
  // A failed call triggers no hook. It matters only if it called an MCP tool during a run, because the run may then
  // add it to history or fail its step.
  if (type === 'toolFailed') return !run || !tool.startsWith('mcp__');
  if (type === 'beforeTool') return !mayMatchAny(triggers.beforeTool, tool, call);
  // A call that has ended also matters if the agent may have made it for a hook, or if it has the user's `answers`.
  const mayBeHookCall = run?.hasQueuedWork && includesTool(triggers.agentTools, tool);
  return !call.answers && !mayBeHookCall && !mayMatchAny(triggers.afterTool, tool, call);
}
