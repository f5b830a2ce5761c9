import { dueCommands } from '../../src/engine/commands.ts';
import { newRun } from '../../src/engine/run.ts';
import { transition } from '../../src/engine/transition.ts';
import { runPlanOf } from '../../src/export/hooks/run-plan.ts';
import { planFlow } from '../../src/export/plan.ts';
import { step, workflowOf } from '../support/workflows.ts';

export const ENVIRONMENT = {
  now: '2026-01-01T00:00:00.000Z',
  redact: { text: (text) => text, value: (value) => value },
  git: () => undefined,
  trustRefusal: () => undefined,
};

function frozen(value) {
  if (typeof value === 'object' && value !== null && !Object.isFrozen(value)) {
    Object.values(Object.freeze(value)).forEach(frozen);
  }
  return value;
}

export const command = (name, data = {}, envelope = {}) => step(name, 'shell', { command: name, ...data }, envelope);
export const forEach = (name, items, data = {}, envelope = {}) => step(name, 'forEach', { items, ...data }, envelope);

/** An if/else whose port `yes` is taken by a rule. */
export function ruled(name, value, is, to) {
  const branches = [
    { id: 'yes', label: 'yes', rule: { value, is, to } },
    { id: 'no', label: 'no', condition: '' },
  ];
  return step(name, 'ifElse', { branches });
}

/** `workflowOf`, in which `a>b*2` has a limit, and `a>b!` is taken when that is reached. */
export function workflowWithLimits(wires, nodes, rest) {
  const workflow = workflowOf(wires.replace(/\*\d+|!/g, ''), nodes, rest);
  wires.match(/\S+/g).forEach((wire, index) => {
    const [, limit] = wire.split('*');
    if (limit) workflow.connections[index].maxIterations = Number(limit);
    if (wire.endsWith('!')) workflow.connections[index].whenExhausted = true;
  });
  return workflow;
}

/** A run in memory. Every state is frozen, so a rule that changes an earlier one throws. */
export function runOf(workflow, environment = {}) {
  const plan = frozen(runPlanOf(workflow, planFlow(workflow, undefined), 'sample'));
  const run = {
    plan,
    state: newRun(plan, 'run', ENVIRONMENT.now),
    /** One transition. Gives its effects. */
    apply(event) {
      const { state, effects } = transition(plan, frozen(run.state), event, { ...ENVIRONMENT, ...environment });
      run.state = state;
      return effects;
    },
    /** An event, with every call that it leads to passing. */
    send(event) {
      const effects = run.apply(event);
      const { type, execution } = effects.at(-1) ?? {};
      if (type !== 'call') return effects;
      return [...effects, ...run.send({ type: 'callEnded', execution, outcome: { status: 'passed' } })];
    },
    /** The report of a step, such as `check.yes`. */
    reportOf(word, { pass = [], ...rest } = {}) {
      const [id, port] = word.split('.');
      const step = plan.steps.find((one) => one.id === id);
      const verdicts = plan.hooks.filter((hook) => pass.includes(hook.id)).map((hook) => ({ hook, passes: true }));
      return { type: 'report', report: { step, exit: step.exits.find((one) => one.port === port), verdicts, ...rest } };
    },
    /** Gives the refusal, if there is one. */
    report: (word, rest) => run.send(run.reportOf(word, rest)).find(({ type }) => type === 'refuse')?.reason,
    /** Reports steps that must be taken, and gives the current steps after each. */
    walk(words) {
      const currentSteps = words.split(' ').map((word) => {
        const refusal = run.report(word);
        if (refusal) throw new Error(refusal);
        return run.state.record.current.join('+');
      });
      return currentSteps.join(' ').trim();
    },
    commands: () => dueCommands({ ...run.state, plan }),
    /** Ends the first command that is due, and gives the steps that are then current. */
    exit(exitCode, stdout = '', rest = {}) {
      const [{ number }] = run.commands();
      run.send({ type: 'commandEnded', number, outcome: { exitCode, stdout, stderr: '', ...rest } });
      return run.state.record.current.join('+');
    },
    agentCalls: (tool) => run.send({ type: 'afterTool', call: { tool: `mcp__everything__${tool}` }, id: tool }),
  };
  return run;
}
