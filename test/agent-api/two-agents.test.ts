import { expect, it, onTestFinished } from 'vitest';
import { connectAgent } from '../support/agent.ts';
import { createSandbox } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';

const FILE = '.runsheet/workflows/sample.json';

it('of two processes that edit from one revision at once, exactly one succeeds', async () => {
  const project = createSandbox();
  project.write(FILE, workflowOf('start>end'));
  const agents = await Promise.all([connectAgent(project), connectAgent(project)]);
  onTestFinished(() => Promise.all(agents.map(({ client }) => client.close())).then(project.remove));
  for (let round = 0; round < 60; round++) {
    const { revision } = await agents[0].call('read_workflow', { file: FILE });
    const results = await Promise.allSettled(
      agents.map(async ({ call }, index) => {
        const description = `Round ${round}, agent ${index}`;
        await call('edit_workflow', { file: FILE, revision, edits: [{ op: 'settings', description }] });
        return description;
      }),
    );
    expect(results.flatMap(({ value }) => value ?? [])).toEqual([project.readJson(FILE).description]);
  }
});
