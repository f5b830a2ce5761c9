import { dueCommands } from '../engine/commands.ts';
import type { RunEvent, ToolCall } from '../engine/events.ts';
import { instructionFor } from '../engine/mcp-hooks.ts';
import { awaitsConditionReport } from '../engine/only-if.ts';
import type { RunPlan } from '../engine/plan.ts';
import type { HookExecution, RunRecord, StepReport } from '../engine/record.ts';
import {
  type CallEffect,
  currentItemNumber,
  currentSteps,
  type DirectCallEffect,
  type Environment,
  isCallEffect,
  newRun,
  type PlannedRun,
  stepNumberOf,
  stepOf,
  waitingHooks,
} from '../engine/run.ts';
import type { RunState } from '../engine/state.ts';
import { type TransitionResult, transition } from '../engine/transition.ts';
import { fillText, type Lookup, lookupIn } from '../engine/variables.ts';
import { UserError } from '../workflow/errors.ts';
import { isToolEvent } from '../workflow/hooks.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { callableName } from '../workflow/mcp/tools.ts';
import { actionOf } from '../workflow/node.ts';
import { isLive } from '../workflow/run-status.ts';
import { mapJsonText } from '../workflow/values.ts';
import {
  type Answer,
  hookEvents,
  type Pending,
  type PendingHook,
  type PendingStep,
  pendingKindOf,
  stepEvent,
  toolCallEvents,
} from './answers.ts';
import type { PreparedWorkflow } from './prepare.ts';

export type Inputs = Record<string, unknown>;

/** It is the same for every run. Nothing in it is secret, and everything is trusted. */
export const SIMULATED_ENVIRONMENT: Environment = {
  now: '2000-01-01T00:00:00.000Z',
  redact: { text: (text) => text, value: (value) => value },
  git: (fact) => (fact === 'branch' ? 'main' : 'user'),
  trustRefusal: () => undefined,
};

/**
 * A run on the real engine, in which answers replace the agent, the shell and the servers.
 * An answer that a real run would refuse throws a `UserError` and changes nothing.
 */
export class Simulation {
  state: RunState;
  /** The finished steps, beginning with the start. */
  readonly historyWithoutSkips: StepReport[] = [];
  /** The finished and the skipped steps. */
  readonly history: StepReport[] = [];
  private readonly hookExecutions = new Map<number, HookExecution>();
  /** The call that Runsheet would be making now, for a hook or a direct step. */
  private openCall?: CallEffect | DirectCallEffect;
  /** Events that are not sent yet. Those of a step wait until no hook is pending. */
  private readonly hookQueue: RunEvent[] = [];
  private readonly stepQueue: RunEvent[] = [];
  private toolCallCount = 0;
  /** How many steps have changed files. The engine sees this in place of a digest of the files. */
  private fileVersion = 0;

  constructor(
    readonly prepared: PreparedWorkflow,
    readonly environment = SIMULATED_ENVIRONMENT,
  ) {
    this.state = newRun(prepared.plan, 'rehearsal', environment.now);
  }

  get record(): RunRecord {
    return { ...this.state.record, steps: [...this.history], hooks: [...this.hookExecutions.values()], dropped: 0 };
  }

  /** The finished steps that `path` names. */
  get stepsOnPath(): StepReport[] {
    return this.historyWithoutSkips.slice(1);
  }

  /** The names of the finished steps, without the start. */
  get path(): string[] {
    return this.stepsOnPath.map(({ nodeId }) => stepOf(this.prepared.plan, nodeId)?.name ?? nodeId);
  }

  /** The index in `path` that the next step to finish will have. It is -1 until the start has finished. */
  get nextPathIndex(): number {
    return this.historyWithoutSkips.length - 1;
  }

  get run(): PlannedRun {
    const { record, progress, values } = this.state;
    return { plan: this.prepared.plan, record, progress, values };
  }

  get lookup(): Lookup {
    return lookupIn({ ...this.run, environment: this.environment });
  }

  /** Returns a simulation that continues from this state with an empty history. No hook may be pending. */
  fork(): Simulation {
    const fork = new Simulation(this.prepared, this.environment);
    // The wires and items are cleared too, so that the fork's coverage shows only what happens from here on.
    fork.state = { ...this.state, record: { ...this.state.record, wires: [], items: undefined } };
    fork.openCall = this.openCall;
    fork.toolCallCount = this.toolCallCount;
    fork.fileVersion = this.fileVersion;
    return fork;
  }

  start(inputs: Inputs): void {
    const { plan } = this.prepared;
    const texts = new Map(Object.entries(inputs).map(([name, value]) => [name, asText(value)]));
    const missing = plan.inputs.find(({ name, needed }) => needed && !texts.has(name));
    if (missing) throw new UserError('invalid', `The run needs the input "${missing.name}". Give it a value.`);
    const [start] = plan.steps;
    if (start) this.send({ type: 'report', report: { step: start, inputs: texts } });
  }

  /** Returns one hook, or else the current step of each parallel path. Returns nothing once the run has ended. */
  pending(): Pending[] {
    if (!isLive(this.state.record)) return [];
    const hook = this.pendingHook();
    if (hook) return [hook];
    const { run } = this;
    // A direct step's call must end before any other step can be answered.
    const steps = this.openCall?.type === 'directCall' ? [this.openCall.step] : currentSteps(run);
    return steps.map((step) => {
      if (awaitsConditionReport(run, step)) return { kind: 'condition', id: step.id, step };
      const command = step.command && dueCommands(run).find((due) => due.step === step);
      return { kind: pendingKindOf(step), id: step.id, step, command };
    });
  }

  answer(pending: Pending, answer: Answer): void {
    if (pending.kind === 'hook') this.answerHook(pending, answer);
    else this.answerStep(pending, answer);
    this.sendQueued();
  }

  /** The agent calls a tool, which may trigger hooks. */
  callTool(call: ToolCall): void {
    this.queueToolCall(call);
    this.sendQueued();
  }

  /** The agent tries to end its turn. Returns the guard's reason if it refuses. */
  stop(): string | undefined {
    return refusalIn(this.send({ type: 'stop', stop: {} }));
  }

  /** Returns the hook whose call Runsheet is making, or else the first that waits for the agent. */
  private pendingHook(): PendingHook | undefined {
    // A direct step's call must end before any hook can be answered.
    if (this.openCall?.type === 'directCall') return undefined;
    if (this.openCall) {
      const { hook, execution, variables } = this.openCall;
      return { kind: 'hook', id: hook.id, hook, execution, variables };
    }
    const [waiting] = waitingHooks(this.run);
    if (!waiting) return undefined;
    const { hook, execution } = waiting;
    const instruction = instructionFor(this.state, waiting);
    return { kind: 'hook', id: hook.id, hook, execution: execution.number, instruction };
  }

  private answerHook(pending: PendingHook, answer: Answer): void {
    const [start] = this.prepared.plan.steps;
    if (start) this.hookQueue.unshift(...hookEvents(pending, answer, start));
  }

  private answerStep(pending: PendingStep, answer: Answer): void {
    const event = stepEvent(pending, answer, currentItemNumber(this.run, pending.id));
    const fileVersion = answer.changesFiles ? this.fileVersion + 1 : this.fileVersion;
    const result = transition(this.prepared.plan, this.state, event, this.environmentWith(fileVersion));
    const refusal = refusalIn(result);
    // The engine's message names the agent's `--output` option, which a rehearsal calls `output`.
    if (refusal) throw new UserError('invalid', refusal.replace('--output', 'output'));
    this.fileVersion = fileVersion;
    const call = this.toolCallOf(pending, answer);
    if (call) {
      // The call and its hooks come before the report, so the transition above was only a check.
      this.queueToolCall(call, answer.failed);
      this.stepQueue.push(event);
    } else {
      this.commit(result);
    }
  }

  /** Returns the call that the agent makes for an MCP step, if the workflow has a hook that could notice it. */
  private toolCallOf({ kind, id, step }: PendingStep, { output = '', skipped }: Answer): ToolCall | undefined {
    const isDoneByAgent = kind !== 'condition' && !skipped && !step.direct;
    if (!isDoneByAgent) return undefined;
    const { plan, exportPlan } = this.prepared;
    const hasToolHook = plan.hooks.some(({ when }) => isToolEvent(when.event));
    if (!hasToolHook) return undefined;
    const node = exportPlan.steps[stepNumberOf(plan, id)]?.node;
    const action = node && actionOf(node);
    // In this mode the agent chooses the tool, so there is no known call to simulate.
    if (action?.mode === 'fullNaturalLanguage') return undefined;
    if (!action?.toolName) return undefined;
    // With `optional`, a variable that has no value becomes empty text, and does not throw.
    const fill = (text: string): string => fillText(text, (variable) => this.lookup({ ...variable, optional: true }));
    const input = mapJsonText(action.parameterValues ?? {}, fill);
    return { tool: callableName(action.serverId, action.toolName), input, output };
  }

  private environmentWith(fileVersion: number): Environment {
    return { ...this.environment, files: () => String(fileVersion) };
  }

  private queueToolCall(call: ToolCall, failed?: boolean): void {
    this.toolCallCount++;
    this.stepQueue.push(...toolCallEvents(call, `call-${this.toolCallCount}`, failed));
  }

  private sendQueued(): void {
    for (let event = this.nextQueued(); event; event = this.nextQueued()) this.send(event);
  }

  /** Takes the next event that may be sent now, if there is one. Those of hooks go first. */
  private nextQueued(): RunEvent | undefined {
    const [hookEvent] = this.hookQueue;
    // While a call is open, any event but its end would make the engine drop the work that waits for it.
    if (this.openCall && hookEvent?.type !== 'callEnded') return undefined;
    if (hookEvent) return this.hookQueue.shift();
    const isHookPending = isLive(this.state.record) && this.pendingHook() !== undefined;
    return isHookPending ? undefined : this.stepQueue.shift();
  }

  private send(event: RunEvent): TransitionResult {
    // If an answer gives a hook no result, its `expect` has nothing to check and must not fail it.
    const hasNoResult = event.type === 'callEnded' && event.outcome.result === undefined;
    const plan = hasNoResult ? withoutExpectations(this.prepared.plan) : this.prepared.plan;
    const result = transition(plan, this.state, event, this.environmentWith(this.fileVersion));
    this.commit(result);
    return result;
  }

  /** Takes a transition's state as the current one. */
  private commit({ state, effects }: TransitionResult): void {
    // The engine copies its lists of steps and hooks at every step. If they grew, a long run would take quadratic time.
    const { record } = state;
    this.moveStepsOutOf(record);
    this.moveFinishedHooksOutOf(record);
    const allHookCount = this.hookExecutions.size;
    const hooksLeftInRecord = record.hooks.length;
    // The engine numbers the next step by counting all steps and hooks, so `dropped` must count those moved out.
    record.dropped = this.history.length + (allHookCount - hooksLeftInRecord);
    this.state = state;
    this.openCall = effects.find(isCallEffect);
  }

  private moveStepsOutOf(record: RunRecord): void {
    for (const step of record.steps) {
      this.history.push(step);
      if (!step.skipped) this.historyWithoutSkips.push(step);
    }
    record.steps = [];
  }

  /** An unfinished hook is copied, and also stays in the record, where the engine looks it up by its number. */
  private moveFinishedHooksOutOf(record: RunRecord): void {
    for (const hook of record.hooks) this.hookExecutions.set(hook.number, hook);
    record.hooks = record.hooks.filter(({ status }) => status === 'running' || status === 'waiting');
  }
}

function refusalIn({ effects }: TransitionResult): string | undefined {
  return effects.find((effect) => effect.type === 'refuse')?.reason;
}

function withoutExpectations(plan: RunPlan): RunPlan {
  if (!plan.hooks.some(({ expect }) => expect)) return plan;
  return { ...plan, hooks: plan.hooks.map((hook) => ({ ...hook, expect: undefined })) };
}
