import { FILE_TEXT, fixing } from '../test/rehearsal/support.ts';
import { connectAgent } from '../test/support/agent.ts';
import { workflowOf } from '../test/support/workflows.ts';
import { expectWires } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';

test("a button adds the server, and an agent's batch shows at once, as one undo step", async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>tests tests>ship ship>end'));
  await page.getByRole('button', { name: 'More' }).click();
  await page.getByRole('menuitem', { name: 'Edit with an agent' }).click();
  await expect(page.getByText('only on your machine')).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Add to .mcp.json' }).click();
  await expect(page.getByText('The server is in .mcp.json')).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Done' }).click();

  const agent = await connectAgent(project, project.readJson('.mcp.json').mcpServers.runsheet);
  await agent.edit(
    'sample',
    { op: 'add', kind: 'prompt', name: 'review', data: { prompt: 'Review the diff.' }, after: 'tests' },
    { op: 'change', step: 'tests', data: { prompt: 'Run every test.' } },
  );
  await agent.client.close();
  await expect(page.locator('[data-highlighted]')).toHaveText([/Run every test/, /Review the diff/]);

  const notices = page.getByRole('region', { name: 'Notifications' });
  await expect(notices).toContainText('An agent edited this workflow. Added "review". Changed "tests".');
  await notices.getByRole('button', { name: 'Undo' }).click();
  await expectWires(saved, 'start>tests tests>ship ship>end');
  expect(saved().nodes[1].data.prompt).toBe('Do tests.');
  await expect(page.getByRole('button', { name: 'Undo' })).toBeDisabled();
});

test("scenarios follow an Undo of an agent's rename of an input and a field", async ({ page, project }) => {
  const scenarios = '.runsheet/tests/sample.yml';
  project.write(scenarios, FILE_TEXT);
  await project.open(fixing());
  const agent = await connectAgent(project);
  await agent.edit(
    'sample',
    { op: 'rename', variable: 'inputs.issue', name: 'ticket' },
    { op: 'rename', variable: 'steps.plan.files', name: 'paths' },
  );
  await agent.client.close();
  expect(project.read(scenarios)).toBe(FILE_TEXT.replace('issue', 'ticket').replace('files', 'paths'));

  await page.getByRole('region', { name: 'Notifications' }).getByRole('button', { name: 'Undo' }).click();
  await expect.poll(() => project.read(scenarios)).toBe(FILE_TEXT);
});

test('after an Undo of two agent saves, scenarios have the old step name, and a test names the input', async ({
  page,
  project,
}) => {
  const scenarios = '.runsheet/tests/sample.yml';
  project.write(scenarios, FILE_TEXT);
  const { file } = await project.open(fixing());
  const agent = await connectAgent(project);
  // The editor does not look at the file until the agent has saved twice.
  let release: () => void;
  const bothSaved = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(/workflows\/revision/, (route) => bothSaved.then(() => route.continue()));
  await agent.edit('sample', { op: 'change', step: 'plan', name: 'think' });
  await agent.edit('sample', { op: 'rename', variable: 'inputs.issue', name: 'ticket' });
  await agent.client.close();
  expect(project.read(scenarios)).toContain('think');
  release();

  await page.getByRole('region', { name: 'Notifications' }).getByRole('button', { name: 'Undo' }).click();
  await expect.poll(() => project.read(scenarios)).toBe(FILE_TEXT.replace('issue', 'ticket'));
  const { stdout } = await project.run(['test', file]);
  expect(stdout).toContain('At line 4: There is no input "ticket". Use one of: issue.');
});
