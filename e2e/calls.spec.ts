import { reviewBlock, shipping } from '../test/support/calls.ts';
import { step, workflowOf } from '../test/support/workflows.ts';
import { card, expectWires, inspector } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import { button, textbox } from './support/mcp.ts';

test('a call has a form, asks for trust, opens its workflow, and follows what is renamed there', async ({
  page,
  project,
}) => {
  project.write('.runsheet/workflows/review.json', reviewBlock());
  const { saved } = await project.open(shipping());
  await card(page, 'check').click();
  await inspector(page).getByLabel('base', { exact: true }).fill('next');
  await expect(inspector(page)).toContainText(/BASE.*next/);
  await expectAccessible(page);
  await button(inspector(page), 'Trust these').click();
  await expect(button(inspector(page), 'Trust these')).toBeHidden();

  await card(page, 'check').dblclick();
  await card(page, 'assess').waitFor();
  await card(page, 'start').click();
  await button(page, 'Inputs and settings…').click();
  await textbox(page, 'Result name').fill('risk');
  await textbox(page, 'Input name').fill('since');
  await button(page, 'Done').click();
  await expect.poll(() => saved().nodes[1].data.inputs).toEqual({ since: 'next' });
  await expect.poll(() => saved().nodes[2].data.prompt).toContain('{{steps.check.risk}}');
});

test('selected steps move into a workflow, and the export follows that workflow', async ({ page, project }) => {
  const last = step('last', 'prompt', { prompt: 'Report {{steps.work}}.' });
  const { saved } = await project.open(workflowOf('start>work work>last last>end', [last]));
  await card(page, 'work').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Move into a workflow' }).click();
  await expectWires(saved, 'start>work-steps work-steps>last last>end');

  await button(page.getByRole('banner'), 'Export').click();
  const preview = page.getByRole('complementary', { name: 'Export' });
  await expect(preview).toContainText('Do work.');
  const file = '.runsheet/workflows/work-steps.json';
  project.write(file, project.read(file).replace('Do work.', 'Do it better.'));
  await expect(preview).toContainText('Do it better.');
});
