import { step, wiresOf, workflowOf } from '../test/support/workflows.ts';
import { canvas, card, inspector } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import { button, textbox } from './support/mcp.ts';

const FLOW = workflowOf('start>plan plan>build build>check check>end', [
  step('check', 'prompt', { prompt: 'Run the tests.' }),
]);

test('a step changes its kind, two steps are joined, and Undo takes both back', async ({ page, project }) => {
  const { saved } = await project.open(FLOW);
  const dataOf = (name) => saved().nodes.find((node) => node.name === name).data;
  await card(page, 'check').click();
  await button(inspector(page), 'Change kind…').click();
  await page.getByPlaceholder('Change to…').fill('command');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await expect(textbox(inspector(page), 'Text for the agent')).toHaveValue('Run the tests.');
  await expect(textbox(inspector(page), 'Command')).toBeFocused();
  await page.keyboard.type('npm test');
  await expect.poll(() => dataOf('check')).toEqual({ description: 'Run the tests.', command: 'npm test' });

  await card(page, 'plan').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Join with the next step' }).click();
  await expect.poll(() => wiresOf(saved())).toBe('check>end plan>check start>plan');
  expect(dataOf('plan').prompt).toBe('Do plan.\n\nDo build.');

  for (let edits = 0; edits < 3; edits++) await canvas(page).press('ControlOrMeta+z');
  await expect.poll(() => saved().nodes).toEqual(FLOW.nodes);
});
