import { command, workflowWithLimits } from '../engine/support.ts';
import { step } from './workflows.ts';

export const callTo = (name, workflow, inputs?, envelope = {}) =>
  step(name, 'workflow', { workflow, inputs }, envelope);

/** Reviews, then runs a required test. It takes `base`, and gives `verdict`. */
export function reviewBlock(rest = {}) {
  const outputs = [{ name: 'risk', type: 'string', choices: ['low', 'high'] }];
  const nodes = [
    step('assess', 'prompt', { prompt: 'Review the changes since {{inputs.base}}.' }, { outputs }),
    command('tests', { command: 'test -e "$BASE"', env: { BASE: '{{inputs.base}}' }, required: true }),
  ];
  return workflowWithLimits('start>assess assess>tests tests>end', nodes, {
    id: 'review',
    name: 'review',
    inputs: [{ name: 'base', required: true }],
    results: { verdict: '{{steps.assess.risk}}' },
    ...rest,
  });
}

/** Calls `review` as `check`, uses its verdict, and fixes at most twice. */
export function shipping(rest = {}) {
  const nodes = [
    callTo('check', 'review', { base: 'main' }, { onFailure: true }),
    step('ship', 'prompt', { prompt: 'Ship it, with the risk {{steps.check.verdict}}.' }),
    step('fix', 'prompt', { prompt: 'Fix this: {{steps.check}}' }),
  ];
  return workflowWithLimits('start>check check>ship ship>end check.failure>fix fix>check*2', nodes, rest);
}
