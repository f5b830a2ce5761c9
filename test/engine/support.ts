import { newRun } from '../../src/engine/run.ts';
import { transition } from '../../src/engine/transition.ts';
import { runPlanOf } from '../../src/export/hooks/run-plan.ts';
import { planFlow } from '../../src/export/plan.ts';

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

/** A run in memory. Every state is frozen, so a rule that changes an earlier one throws. */
export function runOf(workflow) {
  const plan = frozen(runPlanOf(workflow, planFlow(workflow, undefined), 'sample'));
  const run = {
    state: newRun(plan, 'run', ENVIRONMENT.now),
    /** One transition. Gives its effects. */
    apply(event) {
      const { state, effects } = transition(plan, frozen(run.state), event, ENVIRONMENT);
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
    /** Reports steps that must be taken, and gives the steps in hand after each. */
    walk(words) {
      const inHand = words.split(' ').map((word) => {
        const refusal = run.report(word);
        if (refusal) throw new Error(refusal);
        return run.state.record.current.join('+');
      });
      return inHand.join(' ').trim();
    },
    agentCalls: (tool) => run.send({ type: 'afterTool', call: { tool: `mcp__everything__${tool}` }, id: tool }),
  };
  return run;
}
