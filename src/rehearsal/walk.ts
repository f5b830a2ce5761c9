import { commandsInHand } from '../engine/commands.ts';
import type { RunEvent, ToolCall } from '../engine/events.ts';
import { instructionFor } from '../engine/mcp-hooks.ts';
import type { RunPlan } from '../engine/plan.ts';
import {
  type CallEffect,
  type Environment,
  itemInTurn,
  newRun,
  numberOf,
  type PlannedRun,
  stepsInHand,
  waitingHooks,
} from '../engine/run.ts';
import type { HookExecution, RunRecord, RunState, StepReport } from '../engine/state.ts';
import { type Transition, transition } from '../engine/transition.ts';
import { filledIn, type Lookup, lookupIn } from '../engine/variables.ts';
import { UserError } from '../workflow/errors.ts';
import { isToolEvent } from '../workflow/hooks.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { callableName } from '../workflow/mcp/tools.ts';
import { actionOf } from '../workflow/node.ts';
import { isLive } from '../workflow/run-status.ts';
import { mapStrings } from '../workflow/values.ts';
import { type Answer, type Ask, callEvents, hookEvents, kindOfAsk, type StepAsk, stepEvent } from './answers.ts';
import type { Stage } from './stage.ts';

export type Inputs = Record<string, unknown>;

/** A world in which nothing is secret or untrusted, and which is the same for every run. */
export const NOWHERE: Environment = {
  now: '2000-01-01T00:00:00.000Z',
  redact: { text: (text) => text, value: (value) => value },
  git: (fact) => (fact === 'branch' ? 'main' : 'user'),
  trustRefusal: () => undefined,
};

/**
 * Plays the agent, the shell and the servers for the engine. Whatever a real run would refuse throws a `UserError`,
 * and changes nothing.
 */
export class Walk {
  state: RunState;
  /** The steps so far, the start first. */
  readonly steps: StepReport[] = [];
  private readonly hooks = new Map<number, HookExecution>();
  private call?: CallEffect;
  /** The events that an answer has yet to send. Those of a step wait until the agent's hooks are through. */
  private readonly due = { hook: [] as RunEvent[], step: [] as RunEvent[] };
  private calls = 0;

  constructor(
    readonly stage: Stage,
    readonly environment = NOWHERE,
  ) {
    this.state = newRun(stage.plan, 'rehearsal', environment.now);
  }

  get record(): RunRecord {
    return { ...this.state.record, steps: [...this.steps], hooks: [...this.hooks.values()], dropped: 0 };
  }

  /** The names of the steps so far, without the start. */
  get path(): string[] {
    const { plan } = this.stage;
    return this.steps.slice(1).map(({ nodeId }) => plan.steps[numberOf(plan, nodeId)]?.name ?? nodeId);
  }

  /** Field by field: a spread with one more key is slow, and every answer comes here. */
  get run(): PlannedRun {
    const { record, progress, values } = this.state;
    return { plan: this.stage.plan, record, progress, values };
  }

  get lookup(): Lookup {
    return lookupIn({ ...this.run, environment: this.environment });
  }

  start(inputs: Inputs): void {
    const { plan } = this.stage;
    const given = new Map(Object.entries(inputs).map(([name, value]) => [name, asText(value)]));
    const missing = plan.inputs.find(({ name, needed }) => needed && !given.has(name));
    if (missing) throw new UserError('invalid', `The run needs the input "${missing.name}". Give it a value.`);
    const [step] = plan.steps;
    if (step) this.send({ type: 'report', report: { step, inputs: given } });
  }

  /** One hook, or the step in hand on each parallel path. None once the run is over. */
  asks(): Ask[] {
    if (!isLive(this.state.record)) return [];
    if (this.call) {
      const { hook, execution, variables } = this.call;
      return [{ kind: 'hook', id: hook.id, hook, execution, variables }];
    }
    const { run } = this;
    const [waiting] = waitingHooks(run);
    if (waiting) {
      const { hook, execution } = waiting;
      return [
        { kind: 'hook', id: hook.id, hook, execution: execution.number, instruction: instructionFor(run, waiting) },
      ];
    }
    return stepsInHand(run).map((step) => {
      const order = step.command && commandsInHand(run).find((one) => one.step === step);
      return { kind: kindOfAsk(step), id: step.id, step, order };
    });
  }

  answer(ask: Ask, answer: Answer): void {
    const { plan } = this.stage;
    if (ask.kind === 'hook') {
      if (plan.steps[0]) this.due.hook.unshift(...hookEvents(ask, answer, plan.steps[0]));
    } else {
      const event = stepEvent(ask, answer, itemInTurn(this.run, ask.id));
      const next = transition(plan, this.state, event, this.environment);
      const refusal = refusalIn(next);
      if (refusal) throw new UserError('invalid', refusal.replace('--output', 'output'));
      const call = this.callOf(ask, answer);
      if (call) this.due.step.push(...callEvents(call, `call-${++this.calls}`, answer.failed), event);
      else this.keep(next);
    }
    this.sendDue();
  }

  /** The agent calls a tool, which may set off hooks. */
  callTool(call: ToolCall): void {
    this.due.step.push(...callEvents(call, `call-${++this.calls}`));
    this.sendDue();
  }

  /** The agent tries to end its turn. Gives the guard's refusal, if there is one. */
  stop(): string | undefined {
    return refusalIn(this.send({ type: 'stop', stop: {} }));
  }

  /** An MCP step calls its tool. Only a hook on tool calls would notice. */
  private callOf({ id }: StepAsk, { output = '' }: Answer): ToolCall | undefined {
    const { plan, flow } = this.stage;
    if (!plan.hooks.some(({ when }) => isToolEvent(when.event))) return undefined;
    const node = flow.steps[numberOf(plan, id)]?.node;
    const action = node && actionOf(node);
    if (!action?.toolName || action.mode === 'fullNaturalLanguage') return undefined;
    const fill = (text: string): string => filledIn(text, (variable) => this.lookup({ ...variable, optional: true }));
    const input = mapStrings(action.parameterValues ?? {}, fill);
    return { tool: callableName(action.serverId, action.toolName), input, output };
  }

  private sendDue(): void {
    const { hook, step } = this.due;
    while (hook.length + step.length > 0) {
      if (this.call && hook[0]?.type !== 'callEnded') return;
      const event = hook.shift() ?? (this.asks()[0]?.kind === 'hook' ? undefined : step.shift());
      if (!event) return;
      this.send(event);
    }
  }

  private send(event: RunEvent): Transition {
    const { plan } = this.stage;
    const isBlank = event.type === 'callEnded' && event.outcome.result === undefined;
    return this.keep(transition(isBlank ? expectingNothing(plan) : plan, this.state, event, this.environment));
  }

  /** The engine copies its history at every step, so that is kept here, and a long run takes linear time. */
  private keep(next: Transition): Transition {
    const { record } = next.state;
    for (const step of record.steps) this.steps.push(step);
    for (const hook of record.hooks) this.hooks.set(hook.number, hook);
    const open = record.hooks.filter(({ status }) => status === 'running' || status === 'waiting');
    record.steps = [];
    record.hooks = open;
    record.dropped = this.steps.length + this.hooks.size - open.length;
    this.state = next.state;
    this.call = next.effects.find((effect) => effect.type === 'call');
    return next;
  }
}

const refusalIn = ({ effects }: Transition): string | undefined =>
  effects.find((effect) => effect.type === 'refuse')?.reason;

/** A hook that is given no result just passes, so its `expect` has nothing to judge. */
const expectingNothing = (plan: RunPlan): RunPlan =>
  plan.hooks.some(({ expect }) => expect)
    ? { ...plan, hooks: plan.hooks.map((hook) => ({ ...hook, expect: undefined })) }
    : plan;
