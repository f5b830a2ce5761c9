import { step, workflowOf } from '../test/support/workflows.ts';
import { card, inspector } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';
import { button, expectAccessibleInBothThemes } from './support/mcp.ts';

const options = ['Security', 'Speed'].map((label) => ({ id: label, label }));
const REVIEW = workflowOf('start>pick pick>audit audit>shots shots>end', [
  step('pick', 'askUserQuestion', { questionText: 'Which reviews?', multiSelect: true, options }),
  step('shots', 'shell', { command: 'npm run shots' }, { onlyIf: { condition: 'The change touches the UI' } }),
]);

test('a step is made optional from menus, and a rehearsal skips it', async ({ page, project }) => {
  const { saved } = await project.open(REVIEW);
  await card(page, 'audit').click();
  const form = inspector(page);
  await form.getByLabel('When it runs').selectOption('rule');
  await expect(card(page, 'audit')).toContainText('Only if …');
  await form.getByLabel('Value to test').selectOption('steps.pick.chosen');
  await button(form, 'Add a test').click();
  await form.getByLabel('Value to test').last().selectOption('steps.pick.chosen');
  await form.getByLabel('Test', { exact: true }).last().selectOption('empty');
  await form.getByLabel('How many must hold').selectOption('any');
  await expect(card(page, 'audit')).toContainText('Only if pick.chosen contains "Security" or is empty');
  await expectAccessibleInBothThemes(page);
  await button(form, 'Remove test 2').click();
  await expect
    .poll(() => saved().nodes.find(({ id }) => id === 'audit').onlyIf)
    .toEqual({ rule: { value: '{{steps.pick.chosen}}', is: 'contains', to: 'Security' } });

  await button(page.getByRole('banner'), 'Rehearse').click();
  const panel = page.getByRole('complementary', { name: 'Rehearse' });
  await panel.getByRole('checkbox', { name: 'Speed' }).check();
  await button(panel, 'Succeed').click();
  await expect(panel.getByRole('region', { name: 'So far' })).toContainText('auditSkipped');
  await expect(card(page, 'audit').locator('[data-progress]')).toHaveAttribute('data-progress', 'skipped');
  await page.emulateMedia({ colorScheme: 'dark' });
  await button(panel, 'Skip').click();
  await expect(panel).toContainText('The run would complete.');
});
