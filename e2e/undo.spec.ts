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

test('undo in a text field takes back a run of typing, also around a completed variable', async ({ page, project }) => {
  // A pause in the typing starts a new undo step, and a busy machine must not cause one.
  await page.clock.setFixedTime(Date.now());
  const steps = [step('a', 'prompt', { prompt: 'Old.' }), step('run', 'shell', { command: '' })];
  const { saved } = await project.open(workflowOf('start>a a>run run>end', steps, { inputs: [{ name: 'topic' }] }));
  async function expectSteps(field, key, texts) {
    for (const text of texts) {
      await page.keyboard.press(key);
      await expect(field).toHaveValue(text);
    }
  }
  async function typeWithVariable(id, label) {
    await card(page, id).click();
    const field = inspector(page).getByRole('textbox', { name: label, exact: true });
    await field.press('End');
    await page.keyboard.type('say {{top');
    await page.keyboard.press('Enter');
    await page.keyboard.type(' now');
    return field;
  }

  const prompt = await typeWithVariable('a', 'Prompt');
  await expectSteps(prompt, 'ControlOrMeta+z', ['Old.say {{inputs.topic}}', 'Old.say {{top', 'Old.', 'Old.']);
  await expectSteps(prompt, 'ControlOrMeta+Shift+z', ['Old.say {{top', 'Old.say {{inputs.topic}}']);
  await page.keyboard.type('!');
  await expect.poll(() => saved().nodes.find(({ id }) => id === 'a').data.prompt).toBe('Old.say {{inputs.topic}}!');

  const command = await typeWithVariable('run', 'Command');
  await expect(command).toHaveValue('say "$INPUT_TOPIC" now');
  await expectSteps(command, 'ControlOrMeta+z', ['say "$INPUT_TOPIC"', 'say {{top', '']);

  const title = inspector(page).getByRole('textbox', { name: 'Title' });
  await title.click();
  await page.keyboard.type('Say it');
  await expectSteps(title, 'ControlOrMeta+z', ['']);
});
