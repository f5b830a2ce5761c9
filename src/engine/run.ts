import type { NameMatcher } from '../workflow/tool-patterns.ts';
import { type InternalEvent, NO_EVENTS } from './events.ts';
import type { RunDirectCall, RunMcpHook, RunPlan, RunStep } from './plan.ts';
import { hasFailurePath } from './plan.ts';
import type { ForEachRound } from './progress.ts';
import type { HookExecution, RunRecord, RunStatus } from './record.ts';
import type { RunState } from './state.ts';
import type { Queue } from './tasks.ts';

/** Prepares values for history, by masking secrets and limiting their size. */
export interface Redactor {
  /** A text that is too long keeps its start, unless told otherwise. */
  text(text: string, keep?: 'end' | 'all'): string;
  /** A value that is too large becomes the start of its JSON. */
  value(value: unknown): unknown;
  /** Remembers the secrets among these values, so that they are masked wherever they occur later. */
  learn?(values: Record<string, unknown>): void;
}

/** A tracked workflow that a Skill step runs. */
export interface CalledSkill {
  plan?: RunPlan;
  /** Its latest run in this session. It has no `values` if they are lost. */
  latestRun?: Pick<RunState, 'record' | 'progress'> & Partial<Pick<RunState, 'values'>>;
}

/** What the engine may read from the outside world. None of these calls changes anything. */
export interface Environment {
  /** As an ISO 8601 time. */
  now: string;
  redact: Redactor;
  /** The folder to which the paths of attached files are joined. */
  root?: string;
  git(fact: 'branch' | 'user'): string | undefined;
  /** Matches a tool pattern that could take JavaScript's own matcher very long. */
  linearMatcher?: NameMatcher;
  /** A digest of the working tree. Without this, no pass goes stale. */
  files?(): string;
  /** Undefined unless the skill is a tracked workflow. */
  trackedSkill?(name: string): CalledSkill | undefined;
  /** Whether the session has another unfinished run, whose Skill step may be running this workflow. */
  mayHaveCaller?(): boolean;
  /** Why Runsheet may not make the call of a hook or a direct step, if it may not. */
  trustRefusal(call: TrustedCall, owner: 'hook' | 'step'): string | undefined;
}

/** What trust in a hook or a direct step covers. */
export type TrustedCall = Pick<RunMcpHook, 'when' | 'call'>;

/** Call the hook's tool, and answer with `callEnded`. `variables` has each one that its arguments use, by path. */
export interface CallEffect {
  type: 'call';
  hook: RunMcpHook;
  execution: number;
  variables: Record<string, unknown>;
}

/** Call a direct step's tool, and answer with `directCallEnded`. */
export interface DirectCallEffect extends Pick<CallEffect, 'variables'> {
  type: 'directCall';
  step: RunStep;
  direct: RunDirectCall;
}

/** The engine pauses at either kind of call until it is answered. */
export const isCallEffect = (effect: Effect | undefined): effect is CallEffect | DirectCallEffect =>
  effect?.type === 'call' || effect?.type === 'directCall';

export type Effect =
  | CallEffect
  | DirectCallEffect
  /** Report a hook's outcome. */
  | { type: 'announce'; execution: HookExecution }
  /** Have the agent do a hook that its tool call has triggered. */
  | ({ type: 'handOver' } & WaitingHook)
  /** Refuse the report, tool call or stop. */
  | { type: 'refuse'; reason: string };

export interface PlannedRun extends RunState {
  plan: RunPlan;
}

/**
 * A run during one transition. Its record, its progress and each queue are copies, whose fields may be assigned.
 * All that lies deeper is shared with earlier states, so it is replaced and never changed.
 */
export interface RunDraft extends PlannedRun {
  environment: Environment;
  effects: Effect[];
}

export function newRun({ workflow, steps }: RunPlan, id: string, now: string): RunState {
  const [start] = steps;
  const lists = { current: start ? [start.id] : [], done: [], wires: [], steps: [], hooks: [] };
  return {
    record: { id, workflow, status: 'running', startedAt: now, updatedAt: now, ...lists, dropped: 0 },
    progress: { queues: [], arrivals: [], openGroups: [], loops: {}, released: [], executions: 0, refusals: 0 },
    values: {},
  };
}

const stepNumbers = new WeakMap<RunPlan, Map<string, number>>();

/** A step's index in the running order, or -1. */
export function stepNumberOf(plan: RunPlan, id: string): number {
  let numbers = stepNumbers.get(plan);
  if (!numbers) {
    numbers = new Map(plan.steps.map((step, number) => [step.id, number]));
    stepNumbers.set(plan, numbers);
  }
  return numbers.get(id) ?? -1;
}

export const stepOf = (plan: RunPlan, id = ''): RunStep | undefined => plan.steps[stepNumberOf(plan, id)];

export const stepsOf = (plan: RunPlan, ids: string[] = []): RunStep[] =>
  ids.map((id) => stepOf(plan, id)).filter((step) => step !== undefined);

const callIndexes = new WeakMap<RunPlan, Map<string, RunStep[]>>();

/** The calls to other workflows that contain a step, the innermost first. */
export function workflowCallsAround(plan: RunPlan, id: string): RunStep[] {
  let index = callIndexes.get(plan);
  if (!index) {
    index = new Map();
    // An outer call comes before those inside it.
    for (const step of plan.steps) {
      for (const member of step.call?.body ?? []) index.set(member, [step, ...(index.get(member) ?? [])]);
    }
    callIndexes.set(plan, index);
  }
  return index.get(id) ?? [];
}

/** The call whose failure path the run takes if this step fails and has none of its own. */
export const catchingWorkflowCall = (plan: RunPlan, id: string): RunStep | undefined =>
  workflowCallsAround(plan, id).find(hasFailurePath);

/** Whether the run continues if the step fails. */
export const canContinueAfterFailure = (plan: RunPlan, step: RunStep): boolean =>
  hasFailurePath(step) || catchingWorkflowCall(plan, step.id) !== undefined;

export const mcpHookOf = ({ hooks }: RunPlan, hookId: string): RunMcpHook | undefined =>
  hooks.find(({ id }) => id === hookId);

export const currentSteps = ({ plan, record }: PlannedRun): RunStep[] => stepsOf(plan, record.current);

/** The rounds of the running for-each steps that contain a step, the outermost first. */
export const enclosingRounds = ({ plan, progress }: PlannedRun, id: string): ForEachRound[] =>
  progress.rounds?.filter(({ step }) => stepOf(plan, step)?.forEach?.body.includes(id)) ?? [];

export const enclosingRound = (run: PlannedRun, id: string): ForEachRound | undefined =>
  enclosingRounds(run, id).at(-1);

/** Whether the items are under way at the same time, so that the agent may report them in any order. */
export const takesAnyItem = ({ isOpen }: ForEachRound): boolean => isOpen === true;

export const lastEntryNumber = ({ steps }: RunRecord): number => steps.at(-1)?.number ?? 0;

/** The number of the for-each item that a step is working on, from 1. */
export function currentItemNumber(run: PlannedRun, id: string): number | undefined {
  const round = enclosingRound(run, id);
  return round && round.item + 1;
}

/** Such as "3 of 7". */
export const itemPosition = ({ item, count }: Pick<ForEachRound, 'item' | 'count'>): string =>
  `${item + 1} of ${count}`;

export const hasStarted = ({ record }: RunState): boolean => record.done.length > 0;

/** The execution of the hook that is first in the queue, once it has begun. */
export const executionOf = ({ record }: RunState, { execution }: Queue): HookExecution | undefined =>
  execution === undefined ? undefined : record.hooks.findLast(({ number }) => number === execution);

/** A hook that the agent has been handed, and has given no verdict on. */
export interface WaitingHook {
  queue: Queue;
  hook: RunMcpHook;
  execution: HookExecution;
}

export function waitingHooks(run: PlannedRun): WaitingHook[] {
  const waiting: WaitingHook[] = [];
  for (const queue of run.progress.queues) {
    const execution = executionOf(run, queue);
    if (execution?.status !== 'waiting') continue;
    const hook = mcpHookOf(run.plan, execution.hookId);
    if (hook) waiting.push({ queue, hook, execution });
  }
  return waiting.sort((a, b) => a.execution.number - b.execution.number);
}

/** Refuses the current event. No event follows from that, so a handler can end with `return refuse(...)`. */
export function refuse({ effects }: RunDraft, reason: string): readonly InternalEvent[] {
  effects.push({ type: 'refuse', reason });
  return NO_EVENTS;
}

/** Ends the record, and the hooks that were still under way. */
export function closedRecord(record: RunRecord, status: RunStatus, reason?: string): RunRecord {
  const hooks = record.hooks.map((execution): HookExecution => {
    if (execution.status !== 'running' && execution.status !== 'waiting') return execution;
    let error = 'The run ended first.';
    if (execution.status === 'running') error += ' The tool may have acted all the same.';
    return { ...execution, status: execution.required ? 'failed' : 'skipped', error };
  });
  return { ...record, status, reason, hooks };
}

const isResumableStatus = (status: RunStatus): boolean => status === 'failed' || status === 'interrupted';

/**
 * Ends the run. Only a `resumable` run keeps the state that it needs to continue, such as its queues and values. By
 * default, that is a failed or interrupted one.
 */
export function endRun(
  run: RunDraft,
  status: RunStatus,
  reason?: string,
  { resumable = isResumableStatus(status) } = {},
): void {
  for (const queue of run.progress.queues) {
    // An optional hook whose call was under way is removed from its queue. The tool may have acted already, so a
    // resumed run must not call it again.
    const execution = executionOf(run, queue);
    if (execution?.status === 'running' && !execution.required) queue.tasks = queue.tasks.slice(1);
    queue.execution = undefined;
    queue.calls = [];
  }
  Object.assign(run.record, closedRecord(run.record, status, reason), { updatedAt: run.environment.now });
  run.progress.resumable = resumable || undefined;
  if (!resumable) {
    run.progress.queues = [];
    run.progress.begun = undefined;
    run.progress.passes = undefined;
    run.values = {};
  }
}

/** Fails the run, and records the step that was the cause. */
export function endRunAt(run: RunDraft, stepId: string | undefined, reason: string, { resumable = true } = {}): void {
  run.record.failedAt = stepId;
  endRun(run, 'failed', reason, { resumable });
}

export const openForEachIds = ({ progress }: PlannedRun): string[] => progress.rounds?.map(({ step }) => step) ?? [];

/** A step is active if it is under way, if a path waits to enter it, or if it is a for-each that has not ended. */
export function activeStepIds(run: PlannedRun): string[] {
  const arrivedAt = run.progress.arrivals.map(({ to }) => to);
  return [...run.record.current, ...arrivedAt, ...openForEachIds(run)];
}

/** The outermost for-each whose body holds the step, if there is one. */
export const outermostForEachAround = ({ steps }: RunPlan, id: string): RunStep | undefined =>
  steps.find(({ forEach }) => forEach?.body.includes(id));
