import { after, echoHook } from '../test/runs/support.ts';
import { realServer } from '../test/support/sandbox.ts';
import { hookOn, workflowOf } from '../test/support/workflows.ts';
import { card, inspector } from './support/canvas.ts';
import { expect, pointAt, test } from './support/fixtures.ts';
import { actionOf, button, chainOf, defineTrusted, liveTools, textbox } from './support/mcp.ts';

const inBar = (page, name) => button(page.getByRole('banner'), name);

test('a double click is one click, except on a button that repeats', async ({ page, project }) => {
  const mcpHooks = ['one', 'two', 'three'].map((id) => echoHook(id, after('a')));
  const { saved } = await project.open(workflowOf('start>a a>end', [], { mcpHooks }));
  await inBar(page, 'Hooks').click();
  const bin = page
    .getByRole('complementary', { name: 'Hooks' })
    .getByRole('button', { name: /^(Delete|Remove)/ })
    .first();
  for (const left of [['two', 'three'], ['three']]) {
    await bin.dblclick();
    await expect.poll(() => saved().mcpHooks.map(({ id }) => id)).toEqual(left);
  }
  await inBar(page, 'Undo').dblclick();
  await expect.poll(() => saved().mcpHooks).toHaveLength(3);
});

test('a double click on Run does not cancel the call', async ({ page, project }) => {
  await defineTrusted(project, { everything: realServer('everything') });
  const tool = (await liveTools(project, 'everything'))['trigger-long-running-operation'];
  await project.open(chainOf({ slow: actionOf('everything', tool, { duration: 1, steps: 1 }) }));
  await card(page, 'slow').click();
  await button(inspector(page), 'Try it').click();
  await button(page.getByRole('dialog'), 'Run').dblclick();
  await expect(page.getByRole('dialog')).toContainText('operation completed');
});

test('with the server down, Settings works, and other parts say why not and load later', async ({
  page,
  context,
  project,
}) => {
  const { stop, port, saved } = await project.open(workflowOf('start>a a>end'));
  await pointAt(page);
  await stop('SIGKILL');
  await inBar(page, 'Workflow settings').click();
  await textbox(page.getByRole('dialog'), 'Description').fill('Typed meanwhile');
  await button(page, 'Done').click();
  await card(page, 'a').click();
  await button(inspector(page), 'Add a hook').click();
  await expect(page.getByRole('dialog')).toContainText('Runsheet is not running');
  await button(page.getByRole('dialog'), 'Cancel').click();
  await inBar(page, 'Hooks').click();
  await expect(page.getByText('This part could not be loaded')).toBeVisible();

  await (await context.newPage()).goto((await project.serve({ port })).url);
  await button(page, 'Try again').click();
  await expect(page.getByRole('complementary', { name: 'Hooks' })).toBeVisible();
  await expect.poll(() => saved().description).toBe('Typed meanwhile');
});

test('Esc asks before it discards what was typed for a hook or a server', async ({ page, project }) => {
  await project.open(workflowOf('start>a a>end', [], { mcpHooks: [hookOn('a', 'audit')] }));
  for (const [panel, opener, field] of [
    ['Hooks', 'Edit', 'Name'],
    ['Servers', 'Add', 'Command'],
  ]) {
    await inBar(page, panel).click();
    await button(page, opener).first().click();
    const typed = page.getByRole('dialog').getByRole('textbox', { name: field, exact: true });
    await typed.fill('typed');
    await page.keyboard.press('Escape');
    await button(page.getByRole('alertdialog'), 'Cancel').click();
    await expect(typed).toHaveValue('typed');
    await page.keyboard.press('Escape');
    await button(page, 'Discard').click();
    await expect(typed).toBeHidden();
  }
});
