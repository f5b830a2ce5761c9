import { realServer } from '../test/support/sandbox.ts';
import { decision, hookOn, step, workflowOf } from '../test/support/workflows.ts';
import { card, expectWires, inspector } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import {
  actionOf,
  button,
  chainOf,
  defineTrusted,
  expectAccessibleInBothThemes,
  liveTools,
  textbox,
} from './support/mcp.ts';

const named = (workflow, name) => workflow.nodes.find((node) => node.name === name);
const offered = (page) => page.getByRole('listbox', { name: 'Variables' }).locator('code');

test('a field of a result feeds a rule, which follows its name', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>plan plan>ask ask.yes>end ask.no>end', [decision('ask')]));
  await card(page, 'plan').click();
  await page.getByText('Result fields and failure').click();
  await button(page, 'Add field').click();
  await page.keyboard.type('risk\n');
  await textbox(page, 'Allowed values').pressSequentially('low, high');
  await expectAccessibleInBothThemes(page);

  await card(page, 'ask').click();
  await page.getByLabel('Decided by').selectOption('rules');
  await page.getByLabel('Value to test').selectOption('steps.plan.risk');
  await expect(page.getByLabel('Test', { exact: true }).getByRole('option', { name: 'is above' })).toHaveCount(0);
  await page.getByLabel('Compared with').selectOption('high');
  await expectAccessibleInBothThemes(page);

  await card(page, 'plan').click();
  await textbox(page, 'Field').fill('danger');
  await page.keyboard.press('Enter');
  await expect
    .poll(() => named(saved(), 'ask').data.branches.map(({ rule }) => rule))
    .toEqual([{ value: '{{steps.plan.danger}}', is: 'equals', to: 'high' }, undefined]);
  expect(named(saved(), 'plan').outputs).toEqual([{ name: 'danger', type: 'string', choices: ['low', 'high'] }]);
});

test('a for-each gets its body from its port, and offers its item only there', async ({ page, project }) => {
  const nodes = [step('files', 'forEach', { items: 'The changed files' })];
  const attachments = [{ name: 'style', path: 'style.md' }];
  const { saved } = await project.open(workflowOf('start>files files.done>sum sum>end', nodes, { attachments }));
  await card(page, 'files').click();
  await page.getByText('Limit', { exact: true }).click();
  await textbox(page, 'Maximum items').fill('7');
  await textbox(page, 'Maximum items').blur();
  await textbox(page, 'Maximum items').fill('0');
  await expect(inspector(page)).toContainText('Enter a whole number of 1 or more.');
  await page.getByRole('navigation', { name: 'Steps to add' }).getByRole('button', { name: 'Prompt' }).click();
  await expectWires(saved, 'start>files files.each>prompt prompt>files files.done>sum sum>end');
  expect(named(saved(), 'files').data.maxItems).toBe(7);

  await textbox(page, 'Prompt').pressSequentially('{{files');
  await expect(offered(page)).toHaveText(['steps.files.item', 'steps.files.index', 'files.style', 'steps.files']);
  await card(page, 'sum').dispatchEvent('click');
  await expect(textbox(page, 'Prompt')).toHaveValue('Do sum.');
  await textbox(page, 'Prompt').fill('{{files');
  await expect(offered(page)).toHaveText(['files.style', 'steps.files']);
});

test('a step gets a failure port, and a loop gets a wire for its limit', async ({ page, project }) => {
  const looping = workflowOf('start>ask fix>ask ask.yes>end ask.no>fix', [decision('ask')]);
  const { saved } = await project.open(looping);
  await card(page, 'fix').click();
  await page.getByText('Result fields and failure').click();
  await page.getByLabel('Take another path if it fails').check();
  await expect(card(page, 'fix')).toContainText('Failed');

  await card(page, 'ask').click();
  await button(page, 'Wire to fix').click();
  await page.getByLabel('Repeat at most').fill('2');
  await page.getByLabel('When the limit is reached').selectOption('Go to end');
  await expect
    .poll(() => saved().connections.filter(({ whenExhausted }) => whenExhausted))
    .toMatchObject([{ from: 'ask', fromPort: 'no', to: 'end' }]);
  await page.getByLabel('When the limit is reached').selectOption('No other step');
  await expectWires(saved, 'start>ask fix>ask ask.yes>end ask.no>fix');
});

test('problems with variables are settled in one click', async ({ page, project }) => {
  const nodes = [decision('ask'), step('sum', 'prompt', { prompt: 'Greet {{first_name}} with {{steps.fix}}' })];
  const { saved } = await project.open(workflowOf('start>ask ask.yes>fix fix>sum ask.no>sum sum>end', nodes));
  await card(page, 'sum').click();
  await button(inspector(page), 'Keep as text').click();
  await page.getByRole('button', { name: /Problems/ }).click();
  await button(page.getByRole('complementary', { name: 'Problems' }), 'Mark as optional').click();
  await expect(page.getByText('No problems', { exact: true })).toBeVisible();
  await expect.poll(() => named(saved(), 'sum').data.prompt).toBe('Greet {{literal:first_name}} with {{steps.fix?}}');
});

test('the settings hold instructions and attached files', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>work work>end'));
  await card(page, 'start').click();
  await button(page, 'Inputs and settings…').click();
  project.write('docs/guide.md', 'Short names.');
  await button(page, 'Attach file').click();
  await page.getByPlaceholder('Search the project’s files').fill('guide');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await expect(textbox(page, 'Path in the project')).toHaveValue('docs/guide.md');
  await expect(textbox(page, 'File name')).toHaveValue('guide');
  await expect(textbox(page, 'File name')).toBeFocused();
  await textbox(page, 'Path in the project').fill('../style.md');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('relative path');
  await textbox(page, 'Path in the project').fill('docs/style.md');
  await textbox(page, 'Instructions').pressSequentially('Follow {{fi\n');
  await textbox(page, 'File name').fill('style');
  await expectAccessibleInBothThemes(page);
  await button(page, 'Done').click();
  await expect
    .poll(saved)
    .toMatchObject({ instructions: 'Follow {{files.style}}', attachments: [{ name: 'style', path: 'docs/style.md' }] });
});

test('a tool’s output schema gives a step its fields, and a hook something to expect', async ({ page, project }) => {
  await defineTrusted(project, { everything: realServer('everything') });
  const tool = (await liveTools(project, 'everything'))['get-structured-content'];
  const action = actionOf('everything', tool, { location: 'Chicago' });
  const { saved } = await project.open(
    chainOf({ weather: action }, { mcpHooks: [{ ...hookOn('weather', 'mild'), action }] }),
  );
  await card(page, 'weather').click();
  await page.getByText('Result fields and failure').click();
  await button(page, 'Add the tool’s own fields').click({ timeout: 30_000 });
  await expect
    .poll(() => named(saved(), 'weather').outputs?.map(({ name, type }) => `${name} ${type}`))
    .toEqual(['temperature number', 'conditions string', 'humidity number']);

  await button(page, 'Edit hook mild').click();
  await page.getByLabel('Pass only if the result fits a rule').check();
  await page.getByLabel('Value to test').selectOption('result.temperature');
  await page.getByLabel('Test', { exact: true }).selectOption('is below');
  await page.getByLabel('Compared with').fill('30');
  await expectAccessibleInBothThemes(page);
  await button(page, 'Save').click();
  await expect.poll(() => saved().mcpHooks[0].expect).toEqual({ value: '{{result.temperature}}', is: 'below', to: 30 });
});
