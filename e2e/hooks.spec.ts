import { after, agentHook, echoHook, FILE, hooked, latestRun, START, sessionOf } from '../test/runs/support.ts';
import { realServer } from '../test/support/sandbox.ts';
import { workflowOf } from '../test/support/workflows.ts';
import { card, inspector } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import { button, choose, finish, textbox, wizard } from './support/mcp.ts';

const panel = (page) => page.getByRole('complementary', { name: 'Hooks' });
const hookCard = (page, name) => panel(page).getByRole('listitem', { name: `Hook ${name}` });
const openPanel = (page) => button(page.getByRole('banner'), 'Hooks').click();

test.beforeEach(async ({ project }) => {
  project.write('.mcp.json', { mcpServers: { everything: realServer('everything') } });
  await project.run(['trust', 'everything']);
});

async function chooseEcho(page) {
  await button(page.getByRole('dialog'), 'Choose the action').click();
  await choose(page, 'Detailed');
  await choose(page, 'everything');
  await choose(page, 'echo');
  return textbox(wizard(page), 'message');
}

test('a first hook is added from the empty panel, is trusted by that, and fires in a run', async ({
  page,
  project,
}) => {
  const { saved } = await project.open(workflowOf('start>a a>end'));
  await openPanel(page);
  await expectAccessible(page);
  await button(panel(page), 'Add a hook').click();
  await page.getByLabel('Trigger').selectOption('After a step');
  await page.getByLabel('Required').check();
  await expectAccessible(page);
  const message = await chooseEcho(page);
  await message.pressSequentially('Did {{step.');
  await page.getByRole('option', { name: /step\.name/ }).click();
  await finish(page);

  await expect(hookCard(page, 'echo')).toContainText('Required');
  await expect(card(page, 'a').getByRole('img', { name: 'Hooks: echo' })).toBeVisible();
  await expect(panel(page)).toContainText(`runsheet run ${FILE}`);
  await expectAccessible(page);
  await expect.poll(() => saved().mcpHooks).toMatchObject([{ when: after('a'), required: true }]);
  await project.run(['export', FILE]);
  await sessionOf(project).walk('start', 'a');
  expect((await latestRun(project)).hooks).toMatchObject([{ status: 'passed', result: 'Echo: Did a' }]);
});

test('a tool hook needs a sound pattern, and offers only the variables of its trigger', async ({ page, project }) => {
  await project.open(workflowOf('start>a a>end'));
  await card(page, 'a').click();
  await button(inspector(page), 'Add a hook').click();
  await expect(page.getByLabel('Step or group')).toHaveValue('a');
  await page.getByLabel('Trigger').selectOption('Before a tool call');
  await page.getByLabel('Tool pattern').fill('(Edit');
  await expect(page.getByText('The tool pattern is not valid.')).toBeVisible();
  await expect(button(page, 'Choose the action')).toBeDisabled();
  await page.getByLabel('Tool pattern').fill('Edit|Write');
  await button(page, 'Cancel').click();
  await expect(page.getByRole('alertdialog')).toContainText('Discard your changes?');
  await button(page.getByRole('alertdialog'), 'Cancel').click();
  const message = await chooseEcho(page);
  await message.pressSequentially('{{tool');
  await expect(page.getByRole('option').locator('code')).toHaveText([
    'tool.name',
    'tool.input',
    'tool.input.file_path',
  ]);
  await message.fill('{{tool.output}}');
  await finish(page);
  await openPanel(page);
  await expect(hookCard(page, 'echo').getByRole('alert')).toContainText('{{tool.output}} has no value on this trigger');
});

test('hooks are ordered, disabled, edited, deleted and fired once', async ({ page, project }) => {
  const workflow = hooked([
    echoHook('one', after('a'), 'On {{git.branch}}'),
    echoHook('other', START),
    echoHook('two', after('a')),
  ]);
  project.write(FILE, workflow);
  await project.run(['trust', FILE]);
  const { saved } = await project.open(workflow);
  const ids = () => saved().mcpHooks.map(({ id }) => id);
  await openPanel(page);

  await button(hookCard(page, 'two'), 'Run earlier').press('Enter');
  await expect.poll(ids).toEqual(['two', 'other', 'one']);
  await page.getByLabel('Enable two').uncheck();
  await expect.poll(() => saved().mcpHooks[0].enabled).toBe(false);

  await button(hookCard(page, 'one'), 'Fire once').click();
  await page.getByLabel('Sample for {{git.branch}}').fill('main');
  await button(page.getByRole('dialog'), 'Run').click();
  await expect(page.getByText('Echo: On main')).toBeVisible();
  await button(page, 'Done').click();

  await button(hookCard(page, 'one'), 'Edit').click();
  await page.getByRole('dialog').getByLabel('Name').fill('Log it');
  await page.getByLabel('Timeout in seconds').fill('5');
  await expectAccessible(page);
  await button(page.getByRole('dialog'), 'Save').click();
  await expect.poll(() => saved().mcpHooks[2]).toMatchObject({ name: 'Log it', timeoutSeconds: 5 });

  await button(hookCard(page, 'other'), 'Delete hook').click();
  await expect.poll(ids).toEqual(['two', 'one']);
});

test('a hook from the file waits for trust, and keeps it when its step is renamed', async ({ page, project }) => {
  const injected = agentHook('scan', after('b'), {
    origin: { plugin: 'db', hook: 'scan' },
    failureCriteria: 'errors > 0',
  });
  const { saved } = await project.open(hooked([echoHook('log', after('a'), '{{steps.a}}'), injected]));
  const warnings = async () => (await project.run(['export', FILE, '--stdout'])).stderr;
  await openPanel(page);
  await expect(hookCard(page, 'scan')).toContainText(/errors > 0.*The db plugin/);
  await expect(hookCard(page, 'log')).toContainText('"message": "{{steps.a}}"');
  await expectAccessible(page);
  expect(await warnings()).toContain('EXPORT_HOOKS_UNTRUSTED');
  await button(panel(page), 'Trust this hook').click();
  await expect(button(panel(page), 'Trust this hook')).toBeHidden();

  await card(page, 'a').click();
  await textbox(inspector(page), 'Name').fill('build');
  await page.keyboard.press('Enter');
  await expect.poll(() => saved().mcpHooks[0].action.parameterValues.message).toBe('{{steps.build}}');
  await expect.poll(warnings).not.toContain('EXPORT_HOOKS_UNTRUSTED');

  const changed = saved();
  changed.mcpHooks[0].action.parameterValues.message = 'From a pull';
  project.write(FILE, changed);
  await expect(button(panel(page), 'Trust this hook')).toBeVisible();
});

test('saving an open dialog keeps what an agent changed meanwhile, and asks about a conflict', async ({
  page,
  project,
}) => {
  const { saved } = await project.open(hooked([echoHook('one', after('a'), 'Old')]));
  await openPanel(page);
  await button(hookCard(page, 'one'), 'Edit').click();
  await page.getByRole('dialog').getByLabel('Name').fill('My name');
  await page.getByLabel('Timeout in seconds').fill('5');
  project.write(FILE, hooked([echoHook('one', after('a'), 'New', { name: 'Their name' })]));
  await expect(page.getByText('The file changed on disk.').first()).toBeAttached();

  await button(page.getByRole('dialog'), 'Save').click();
  const merge = page.getByRole('dialog', { name: 'Merge the two versions' });
  await button(merge, 'Cancel').click();
  await expect(page.getByLabel('Timeout in seconds')).toHaveValue('5');
  await button(page.getByRole('dialog'), 'Save').click();
  await merge.getByRole('radio', { name: /^Mine/ }).check();
  await button(merge, 'Save the merge').click();
  await expect
    .poll(() => saved().mcpHooks)
    .toMatchObject([{ name: 'My name', timeoutSeconds: 5, action: { parameterValues: { message: 'New' } } }]);
  await expect(page.getByRole('dialog')).toHaveCount(0);
});
