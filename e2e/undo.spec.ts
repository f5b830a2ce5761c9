import { step, workflowOf } from '../test/support/workflows.ts';
import { card, expectWires, inspector, pick } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';

test('a new step takes what is typed; undo takes back the typing, or the step if there was none', async ({
  page,
  project,
}) => {
  const { saved } = await project.open(workflowOf('start>end'));
  const prompt = inspector(page).getByRole('textbox', { name: 'Prompt' });
  async function addPrompt() {
    await page.getByRole('navigation', { name: 'Steps to add' }).getByRole('button', { name: 'Prompt' }).click();
    await expect(prompt).toBeFocused();
    await expectWires(saved, 'start>prompt prompt>end');
  }
  await addPrompt();
  await page.keyboard.press('ControlOrMeta+z');
  await expectWires(saved, 'start>end');

  await addPrompt();
  await page.keyboard.type('d');
  await expect(prompt).toHaveValue('d');
  await page.keyboard.press('ControlOrMeta+z');
  await expect(prompt).toHaveValue('');
});

test('undo goes to a change that is off screen, or in another flow', async ({ page, project }) => {
  const far = step('b', 'prompt', { prompt: 'Needle' }, { position: { x: 9000, y: 4000 } });
  await project.open(workflowOf('start>a a>b b>end', [far]));
  async function goTo(text) {
    await page.keyboard.press('ControlOrMeta+k');
    await pick(page, text);
    await expect(page.getByRole('dialog')).toBeHidden();
  }
  await goTo('needle');
  await page.keyboard.press('d');
  await goTo('start');
  await expect(card(page, 'b')).not.toBeInViewport();
  await page.keyboard.press('ControlOrMeta+z');
  await expect(card(page, 'b')).toBeInViewport();

  await goTo('move into a sub-flow');
  await inspector(page).getByRole('button', { name: 'Open sub-flow' }).click();
  await card(page, 'b').click();
  await page.keyboard.press('d');
  await page.keyboard.press('u');
  await expect(card(page, 'b')).toBeHidden();
  await page.keyboard.press('ControlOrMeta+z');
  await expect(card(page, 'b')).toBeInViewport();
});
