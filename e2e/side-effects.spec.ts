import { realServer } from '../test/support/sandbox.ts';
import { hookOn, step, wiresOf, workflowOf } from '../test/support/workflows.ts';
import { canvas, card, expectWires, inspector } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import { button, textbox } from './support/mcp.ts';

const notice = (page, text) =>
  page
    .locator('p', { hasText: text })
    .locator('..')
    .filter({ has: button(page, 'Dismiss') });
const openPanel = (page, name) => button(page.getByRole('banner'), name).click();
const hookNames = (saved) => () => saved().mcpHooks.map(({ name }) => name);
const hooked = () =>
  workflowOf('start>a a>b b>end', [step('b', 'prompt', { prompt: 'Use {{steps.a}}' })], {
    mcpHooks: [hookOn('a', 'audit'), hookOn('a', 'log')],
  });

/** Saves now, so that a key that wrongly ran a command would show in the file. */
async function save(page) {
  await page.keyboard.press('ControlOrMeta+s');
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();
}

test('a deletion says what went with it, and its Undo keeps a later edit', async ({ page, project }) => {
  const { saved } = await project.open(hooked());
  await card(page, 'a').click();
  await page.keyboard.press('Delete');
  await expect(notice(page, 'Deleted 1 step')).toContainText(
    /hook "audit" was removed.*\{\{steps\.a\}\} refers to nothing/s,
  );
  await expectAccessible(page);
  await card(page, 'b').click();
  await textbox(page, 'Title').fill('Later');
  await button(notice(page, 'Deleted 1 step'), 'Undo').click();
  await expectWires(saved, 'start>a a>b b>end');
  expect(hookNames(saved)()).toEqual(['audit', 'log']);
  expect(saved().nodes[2].data.label).toBe('Later');
});

test('the copy is selected after Duplicate, so that Delete takes no other step', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>b b>end'));
  await card(page, 'a').click();
  await page.keyboard.press('ControlOrMeta+d');
  await expect(textbox(inspector(page), 'Name')).toHaveValue('a-2');
  await page.keyboard.press('Delete');
  await save(page);
  expect(saved().nodes.map(({ name }) => name)).toEqual(['start', 'a', 'b', 'end']);
});

test('the canvas gets the focus when the inspector deletes its step', async ({ page, project }) => {
  await project.open(workflowOf('start>a a>end'));
  await card(page, 'a').click();
  await button(inspector(page), 'Delete').press('Enter');
  await expect(card(page, 'a')).toHaveCount(0);
  await expect(canvas(page)).toBeFocused();
});

test('Undo on a notice works while a dialog is open', async ({ page, project }) => {
  const user = step('a', 'prompt', { prompt: 'Use {{inputs.x}}' });
  await project.open(workflowOf('start>a a>end', [user], { inputs: [{ name: 'x' }] }));
  await openPanel(page, 'Workflow settings');
  await button(page, 'Remove input x').click();
  await page.locator('p', { hasText: 'refers to nothing now' }).locator('..').getByText('Undo').click();
  await expect(textbox(page, 'Input name')).toHaveValue('x');
});

test('Undo on a notice takes back the hook or the rebinding that it names', async ({ page, project }) => {
  project.write('.mcp.json', { mcpServers: { other: realServer('everything') } });
  const { saved } = await project.open(hooked());
  await openPanel(page, 'Servers');
  await button(page, 'Rebind…').click();
  await page.getByLabel('New server').selectOption('other');
  await button(page, 'Rebind').click();
  await card(page, 'b').click();
  await page.keyboard.press('d');
  await button(notice(page, 'Rebound'), 'Undo').click();
  await expect
    .poll(() => [saved().mcpHooks[0].action.serverId, saved().nodes[2].disabled])
    .toEqual(['everything', true]);

  await openPanel(page, 'Hooks');
  await button(page.getByRole('listitem', { name: 'Hook audit' }), 'Delete hook').press('Enter');
  await expect(page.getByRole('listitem', { name: 'Hook log' }).locator(':focus')).toBeVisible();
  await button(page.getByRole('listitem', { name: 'Hook log' }), 'Delete hook').press('Enter');
  await expect(notice(page, 'Deleted the hook')).toHaveCount(1);
  await button(notice(page, 'Deleted the hook “log”'), 'Undo').click();
  await expect.poll(hookNames(saved)).toEqual(['log']);
});

test('keys are no commands after Remove branch, until Esc', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>pick', [step('pick', 'switch')]));
  await card(page, 'pick').click();
  await button(inspector(page), 'Remove branch 1').click();
  await expect(inspector(page).locator(':focus')).toBeVisible();
  for (const key of ['Backspace', 'd', 'ControlOrMeta+d']) await page.keyboard.press(key);
  await save(page);
  expect(saved().nodes.map(({ disabled, data }) => [disabled, data.branches?.length])).toEqual([
    [undefined, undefined],
    [undefined, 2],
  ]);
  await page.keyboard.press('Escape');
  await expect(canvas(page)).toBeFocused();
  await page.keyboard.press('Backspace');
  await expect(card(page, 'pick')).toHaveCount(0);
});

test('typing does not run commands when a change on disk removes the step', async ({ page, project }) => {
  const { file } = await project.open(workflowOf('start>a a>b b>end'));
  await card(page, 'a').click();
  await textbox(page, 'Prompt').click();
  project.write(file, workflowOf('start>b b>end'));
  const onDisk = project.read(file);
  await expect(card(page, 'a')).toHaveCount(0);
  await page.keyboard.type('jjd la');
  await page.keyboard.press('Backspace');
  await save(page);
  await expect(page.getByRole('dialog')).toHaveCount(0);
  expect(project.read(file)).toBe(onDisk);
});

test('nor when it closes the wizard that is being typed in', async ({ page, project }) => {
  const action = { serverId: 'none', mode: 'fullNaturalLanguage', fullNaturalLanguageConfig: { taskDescription: '' } };
  const { file } = await project.open(workflowOf('start>a a>b b>end', [step('a', 'mcp', action)]));
  await card(page, 'a').dblclick();
  await page.getByRole('dialog').getByRole('textbox').first().click();
  project.write(file, workflowOf('start>b b>end'));
  const onDisk = project.read(file);
  await expect(card(page, 'a')).toHaveCount(0);
  await page.keyboard.type('jjd l');
  await save(page);
  expect(project.read(file)).toBe(onDisk);
});

test('Paste after Cut needs no server, and brings the hooks back', async ({ page, project }) => {
  const { stop } = await project.open(hooked());
  await card(page, 'a').click();
  await stop('SIGKILL');
  await page.keyboard.press('ControlOrMeta+x');
  await expect(card(page, 'a')).toHaveCount(0);
  await page.keyboard.press('ControlOrMeta+v');
  await expect(card(page, 'a').getByRole('img', { name: 'Hooks: audit, log' })).toBeVisible();
});

test('a shared sub-flow says so, and one that nothing runs can be deleted', async ({ page, project }) => {
  const callers = ['a', 'b'].map((name) => step(name, 'subAgentFlow', { subAgentFlowId: name }));
  const { nodes, connections } = workflowOf('start>inner inner>end');
  const subAgentFlows = ['a', 'b'].map((id) => ({ id, name: `flow-${id}`, nodes, connections }));
  const { saved } = await project.open(workflowOf('start>a a>b b>end', callers, { subAgentFlows }));
  await card(page, 'b').click();
  await inspector(page).getByLabel('Sub-flow', { exact: true }).selectOption('flow-a');
  await expect(inspector(page)).toContainText('Also run by “a”');
  await expect(notice(page, '"flow-b" is kept')).toBeVisible();
  await page
    .getByRole('banner')
    .getByRole('button', { name: /warning|problem/i })
    .click();
  await page.getByRole('button', { name: /SUB_FLOW_UNUSED/ }).click();
  await expectAccessible(page);
  await button(page, 'Delete sub-flow').click();
  await expect.poll(() => saved().subAgentFlows.map(({ id }) => id)).toEqual(['a']);
  expect(wiresOf(saved())).toBe('a>b b>end start>a');
});

test('a built-in agent shows the system prompt and model that are exported with it', async ({ page, project }) => {
  const data = { prompt: 'Look.', agentDefinition: 'You are terse.', model: 'opus' };
  await project.open(workflowOf('start>a a>end', [step('a', 'subAgent', data)]));
  await card(page, 'a').click();
  await inspector(page).getByLabel('Agent', { exact: true }).selectOption('explore');
  await expect(textbox(page, 'System prompt')).toHaveValue('You are terse.');
  await expect(inspector(page).getByLabel('Model')).toHaveValue('opus');
});

test('an applied hook’s parameters can be changed', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end', [step('a', 'prompt', {}, { phase: 'validate' })]));
  await openPanel(page, 'More');
  await page.getByRole('menuitem', { name: 'Policy' }).click();
  await page.getByLabel('Task').fill('review the RLS');
  await page.getByRole('button', { name: /^Apply/ }).click();
  await page.getByText('Tools and parameters').click();
  await page.getByLabel('project_id').fill('abc');
  await page.getByRole('button', { name: /^Apply/ }).click();
  await expect.poll(() => saved().mcpHooks?.[0].inputs[0]).toBe('project_id: abc');
  await openPanel(page, 'Hooks');
  await button(page.getByRole('listitem', { name: 'Hook security-audit' }), 'Edit').click();
  await page.getByLabel('project_id').fill('xyz');
  await button(page.getByRole('dialog'), 'Save').click();
  await expect.poll(() => saved().mcpHooks[0].inputs[0]).toBe('project_id: xyz');
});
