import { faultyServer } from '../test/mcp/support/faulty.ts';
import { realServer } from '../test/support/sandbox.ts';
import { step, workflowOf } from '../test/support/workflows.ts';
import { canvas, card, drag, onCanvas, onWire } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';
import {
  actionOf,
  button,
  defineTrusted,
  expectAccessibleInBothThemes,
  finish,
  liveTools,
  textbox,
  wizard,
} from './support/mcp.ts';

const tools = (page) => page.getByRole('navigation', { name: 'Tools to add' });
const mcpStep = (workflow) => workflow.nodes.find(({ type }) => type === 'mcp');

test('a tool is dragged onto a wire, and an untrusted server stays off', async ({ page, project }) => {
  const trusted = { everything: realServer('everything'), memory: realServer('memory') };
  await defineTrusted(project, trusted);
  project.write('.mcp.json', { mcpServers: { ...trusted, stranger: faultyServer() } });
  const workflow = workflowOf('start>end');
  const { saved } = await project.open(workflow);
  await button(page, 'Show tools').click();
  await tools(page)
    .getByRole('button', { name: /^memory/ })
    .click({ timeout: 30_000 });
  await expect(button(tools(page), 'read_graph')).toBeVisible();
  await expect(tools(page)).toContainText('Not listed: 1 server');
  await expectAccessibleInBothThemes(page);
  await page.getByRole('searchbox').fill('echo');
  await expect(button(tools(page), 'read_graph')).toBeHidden();
  await drag(page, button(tools(page), 'echo'), await onWire(page, workflow.connections[0].id));
  await expectAccessibleInBothThemes(page);
  await button(wizard(page), 'Next').click();
  await textbox(wizard(page), 'message').fill('hi');
  await finish(page);
  await expect
    .poll(() => mcpStep(saved()))
    .toMatchObject({
      name: 'echo',
      data: { serverId: 'everything', toolName: 'echo', parameterValues: { message: 'hi' } },
    });
  expect(saved().connections).toHaveLength(2);
  expect(project.exists('plain.pid')).toBe(false);
});

test('cancelling the wizard of a dropped tool leaves the workflow as it was', async ({ page, project }) => {
  await defineTrusted(project, { everything: realServer('everything') });
  const workflow = workflowOf('start>end');
  const { saved } = await project.open(workflow);
  await button(page, 'Show tools').click();
  await button(tools(page), 'echo').waitFor({ timeout: 30_000 });
  await drag(page, button(tools(page), 'echo'), await onWire(page, workflow.connections[0].id));
  await expect.poll(() => mcpStep(saved())).toBeDefined();
  await button(wizard(page), 'Cancel').click();
  await expect.poll(() => mcpStep(saved())).toBeUndefined();
  expect(saved().connections).toEqual(workflow.connections);
});

test('a tool that is dropped on the canvas can leave its arguments to the agent', async ({ page, project }) => {
  await defineTrusted(project, { everything: realServer('everything') });
  const { saved } = await project.open(workflowOf('start>end'));
  await button(page, 'Show tools').click();
  await button(tools(page), 'echo').waitFor({ timeout: 30_000 });
  await drag(page, button(tools(page), 'echo'), await onCanvas(page, 0.3, 0.8));
  await wizard(page).getByRole('radio').nth(1).check();
  await button(wizard(page), 'Next').click();
  await wizard(page).getByRole('textbox').first().fill('Greet the user by name, and wish them well.');
  await finish(page);
  await expect.poll(() => mcpStep(saved())?.data).toMatchObject({ mode: 'naturalLanguageParam', toolName: 'echo' });
  expect(mcpStep(saved()).data.preservedDetailedConfig).toBeUndefined();
  expect(saved().connections).toHaveLength(1);
});

test('the add menu starts servers when asked, and its tool can become a task', async ({ page, project }) => {
  await defineTrusted(project, { memory: realServer('memory'), other: faultyServer() });
  const { saved } = await project.open(workflowOf('start>end'));
  await canvas(page).click({ position: { x: 20, y: 200 } });
  await page.keyboard.press('a');
  await page.getByRole('dialog').getByRole('combobox').fill('read_graph');
  await expect(page.getByRole('option')).toHaveText(/List the tools of 2 servers/);
  expect(project.exists('plain.pid')).toBe(false);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('option')).toHaveText('read_graphmemory', { timeout: 30_000 });
  await expectAccessibleInBothThemes(page);
  await page.keyboard.press('Enter');
  await wizard(page).getByRole('radio').nth(2).check();
  await button(wizard(page), 'Next').click();
  await wizard(page).getByRole('textbox').first().fill('Find out what is known about the user.');
  await finish(page);
  await expect.poll(() => mcpStep(saved())?.data).toMatchObject({ mode: 'fullNaturalLanguage', serverId: 'memory' });
  expect(mcpStep(saved()).data.fullNaturalLanguageConfig.availableTools.length).toBeGreaterThan(1);
});

test('values that are picked from JSON in text reach a for-each, the export and a rehearsal', async ({
  page,
  project,
}) => {
  const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const issues = [
    { title: 'Slow start', author: { name: 'first' }, votes: 3 },
    { title: 'Wrong total', author: { name: 'second' }, votes: 8 },
  ];
  project.write('report.json', { summary: { open: 2, owner: null, note: token }, issues });
  await defineTrusted(project, { files: realServer('filesystem', project.root) });
  const { read_text_file: tool } = await liveTools(project, 'files');
  const nodes = [
    step('read', 'mcp', {
      ...actionOf('files', tool, { path: `${project.root}/report.json` }),
      validationStatus: 'valid',
    }),
    step('loop', 'forEach', { items: '{{steps.read.issues}}' }),
    step('say', 'prompt', { prompt: 'Thank ' }),
  ];
  const { file, saved } = await project.open(
    workflowOf('start>read read>loop loop.each>say say>loop loop.done>end', nodes),
  );
  await card(page, 'read').click();
  await button(page, 'Try it').click({ timeout: 30_000 });
  await button(page.getByRole('dialog'), 'Run').click();
  const fields = page.getByRole('region', { name: 'Fields' });
  await fields.getByRole('button', { name: /^open/ }).click();
  await fields.getByRole('button', { name: /^name/ }).click();
  await expect(fields.getByRole('button', { name: /^owner/ })).toBeDisabled();
  await expect
    .poll(() => mcpStep(saved()).outputs)
    .toEqual([
      { name: 'open', type: 'number', path: ['content', 'summary', 'open'] },
      {
        name: 'issues',
        type: 'list',
        path: ['content', 'issues'],
        itemFields: [{ name: 'author.name', type: 'string' }],
      },
    ]);
  expect(project.read(file)).not.toContain('Slow start');
  await expectAccessibleInBothThemes(page);
  await button(page, 'Keep as the sample').click();
  await expect.poll(() => project.read(file)).toContain('Slow start');
  expect(project.read(file)).not.toContain(token);
  await button(page, 'Done').click();

  await textbox(page.getByRole('group', { name: 'Field issues' }), 'Field').fill('tickets');
  await page.keyboard.press('Enter');
  await expectAccessibleInBothThemes(page);
  await card(page, 'say').click();
  await textbox(page, 'Prompt').press('End');
  await textbox(page, 'Prompt').pressSequentially('{{steps.loop.item.au\n');
  await expect.poll(() => project.read(file)).toContain('Thank {{steps.loop.item.author.name}}');
  const { stdout } = await project.run(['export', file, '--stdout']);
  expect(stdout).toMatch(/`tickets` \(list.*author\.name.*`content\.issues`/);
  expect(stdout).not.toContain('Slow start');

  await button(page.getByRole('banner'), 'Rehearse').click();
  const rehearsal = page.getByRole('complementary', { name: 'Rehearse' });
  await expect(textbox(rehearsal, 'open')).toHaveValue('2');
  await button(rehearsal, 'Succeed').click();
  await expect(rehearsal).toContainText('Thank first');
});

test('five hundred tools are listed a page at a time, and their text result gives a field', async ({
  page,
  project,
}) => {
  project.write(
    'many.mjs',
    `import { McpServer } from ${JSON.stringify(import.meta.resolve('@modelcontextprotocol/sdk/server/mcp.js'))};
    import { StdioServerTransport } from ${JSON.stringify(import.meta.resolve('@modelcontextprotocol/sdk/server/stdio.js'))};
    const server = new McpServer({ name: 'many', version: '1' });
    for (let n = 0; n < 500; n++) {
      const description = '## Use\\n\\nLists **all** of \`set-' + n + '\`:\\n\\n- one\\n- two';
      server.registerTool('list-' + n, { description, annotations: { readOnlyHint: true } }, () => ({
        content: [{ type: 'text', text: '[{"id": 7}]' }],
      }));
    }
    await server.connect(new StdioServerTransport());`,
  );
  await defineTrusted(project, { many: { command: process.execPath, args: ['many.mjs'] } });
  const { saved } = await project.open(workflowOf('start>end'));
  await button(page, 'Show tools').click();
  await expect(tools(page).locator('[draggable]')).toHaveCount(30, { timeout: 30_000 });
  await page.getByRole('searchbox').fill('499');
  await button(tools(page), 'list-499').click();
  await button(wizard(page), 'Next').click();
  await button(wizard(page), 'Try it').click();
  await button(page.getByRole('dialog'), 'Run').click();
  await page.getByRole('button', { name: /^id 7/ }).click();
  await button(page, 'Done').click();
  await finish(page);
  await expect
    .poll(() => mcpStep(saved())?.outputs)
    .toEqual([{ name: 'items', type: 'list', path: [], itemFields: [{ name: 'id', type: 'number' }] }]);

  await button(page, 'Servers').click();
  await button(page.getByRole('region', { name: 'Server many' }), 'many').click();
  await page.getByText('500 tools').click();
  await page.getByRole('button', { name: /^list-0 / }).click();
  await expect(page.getByRole('region', { name: 'Server many' }).locator('strong')).toHaveText('all');
});
