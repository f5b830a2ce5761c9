import { expect, onTestFinished, test } from 'vitest';
import { connectAgent } from '../support/agent.ts';
import { createSandbox } from '../support/sandbox.ts';
import { hookOn, step, workflowOf } from '../support/workflows.ts';

const FILE = '.runsheet/workflows/sample.json';

test('an agent is told when its rename takes trust from a hook and a command', async () => {
  const project = createSandbox();
  onTestFinished(project.remove);
  const command = step('check', 'shell', { command: 'echo "$PLAN"', env: { PLAN: '{{steps.a}}' } });
  const mcpHooks = [hookOn('a', 'notify', '{{steps.a}}'), hookOn('a', 'unrelated')];
  project.write(FILE, workflowOf('start>a a>check check>end', [command], { mcpHooks }));
  expect((await project.run(['trust', FILE])).code).toBe(0);
  const agent = await connectAgent(project);
  onTestFinished(() => agent.client.close());
  const aboutTrust = ({ sideEffects = [] }) => sideEffects.filter((line) => line.includes('trust'));

  expect(aboutTrust(await agent.edit(FILE, { op: 'change', step: 'a', name: 'plan' }))).toEqual([
    expect.stringMatching(/^The hook "notify" .* No run starts .*runsheet trust/),
    expect.stringMatching(/^The command of "check" /),
  ]);
  expect(aboutTrust(await agent.edit(FILE, { op: 'change', step: 'plan', name: 'again' }))).toEqual([]);
});
