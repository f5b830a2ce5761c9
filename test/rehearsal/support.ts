import { command, workflowWithLimits } from '../engine/support.ts';
import { decision, hookOn, step } from '../support/workflows.ts';

/** The workflow and the scenario file of the manual. */
export const fixing = () =>
  workflowWithLimits(
    'start>plan plan>tests tests.failure>fix fix>tests*2 tests>ship ship.yes>end ship.no>explain explain>end',
    [step('plan', 'prompt', {}, { outputs: [{ name: 'files', type: 'list' }] }), command('tests'), decision('ship')],
    { inputs: [{ name: 'issue' }], mcpHooks: [{ ...hookOn('tests', 'audit'), required: false }] },
  );

export const FILE_TEXT = `# What we rely on.
scenarios:
  - name: The tests fail once
    inputs: {issue: "12"}
    steps:
      plan: [{output: {files: [a.ts]}}] # one file is enough
      tests: [{failed: true}, {}]
      ship: [{branch: "yes"}]
    hooks:
      audit: [{failed: true}, {}]
    expect: # any of these
      status: completed
      path: [plan, tests, fix, tests, ship]
`;
