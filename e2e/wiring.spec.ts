import { decision, step, wiresOf, workflowOf } from '../test/support/workflows.ts';
import {
  asOneUndoStep,
  card,
  drag,
  dragFromPalette,
  expectWires,
  inspector,
  onCanvas,
  onWire,
  pick,
  port,
} from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';

const loose = (name) => step(name, 'prompt', {}, { position: { x: 320, y: 240 } });

test('a wire is drawn from a port to anywhere on a card', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>check check.yes>end', [decision('check'), loose('fix')]));
  await asOneUndoStep(page, saved, () => drag(page, port(card(page, 'check'), 'no'), card(page, 'fix')));
  await expectWires(saved, 'start>check check.yes>end check.no>fix');
});

test('an illegal wire is refused with the reason', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end'));
  await drag(page, port(card(page, 'a')), card(page, 'start'));
  await expect(page.getByText('Nothing can lead into the start').first()).toBeVisible();
  await drag(page, port(card(page, 'a')), card(page, 'end'));
  await expect(page.getByText('already connected').first()).toBeVisible();
  await expect(page.getByRole('button', { name: 'Undo' })).toBeDisabled();
  expect(wiresOf(saved())).toBe('a>end start>a');
});

test('a wire let go on empty space adds a connected step', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end'));
  await asOneUndoStep(page, saved, async () => {
    await drag(page, port(card(page, 'a')), await onCanvas(page, 0.6, 0.75));
    await pick(page, 'skill');
  });
  await expectWires(saved, 'start>a a>end a>skill');
});

test('a step from the palette, or a loose one, dropped on a wire is inserted', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end', [loose('b')]));
  await asOneUndoStep(page, saved, async () => drag(page, card(page, 'b'), await onWire(page, 'c1')));
  await expectWires(saved, 'start>a a>b b>end');
  await asOneUndoStep(page, saved, async () => dragFromPalette(page, 'Prompt', await onWire(page, 'c0')));
  await expectWires(saved, 'start>prompt prompt>a a>b b>end');
});

test('a double click on a wire inserts a step', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end'));
  const { x, y } = await onWire(page, 'c0');
  await page.mouse.dblclick(x, y);
  await pick(page, 'skill');
  await expectWires(saved, 'start>skill skill>a a>end');
});

test('either end of a wire can be reconnected', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end', [loose('b')]));
  const end = (which) => page.getByTestId('rf__edge-c1').locator(`.react-flow__edgeupdater-${which}`);
  await asOneUndoStep(page, saved, () => drag(page, end('target'), card(page, 'b')));
  await expectWires(saved, 'start>a a>b');

  const { x, y } = await onWire(page, 'c1');
  await page.mouse.click(x, y);
  await expect(inspector(page)).toContainText('From a to b');
  await drag(page, end('source'), card(page, 'start'));
  await expectWires(saved, 'start>a start>b');
  await page.keyboard.press('Delete');
  await expectWires(saved, 'start>a');
});

test('deleting a step heals the wire, unless Shift is held', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>b b>end'));
  await card(page, 'a').click();
  await asOneUndoStep(page, saved, () => page.keyboard.press('Delete'));
  await expectWires(saved, 'start>b b>end');
  await card(page, 'b').click();
  await page.keyboard.press('Shift+Delete');
  await expectWires(saved, '');
});

test('a wire stays with its option when options are reordered or removed', async ({ page, project }) => {
  const options = ['red', 'green', 'blue'].map((id) => ({ id, label: id, description: '' }));
  const ask = step('ask', 'askUserQuestion', { questionText: 'Which?', options });
  const { saved } = await project.open(workflowOf('start>ask ask.red>end1 ask.green>end2 ask.blue>end3', [ask]));
  await card(page, 'ask').click();
  await page.getByRole('button', { name: 'Move option 3 up' }).click();
  await page.getByRole('button', { name: 'Remove option 1' }).click();
  await expectWires(saved, 'start>ask ask.green>end2 ask.blue>end3');
  await expect(card(page, 'ask')).toContainText('bluegreen');
  const { y, height } = await port(card(page, 'ask'), 'blue').boundingBox();
  expect((await onWire(page, 'c3', 0)).y).toBeCloseTo(y + height / 2, -0.5);
});

test('a loop takes a limit', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>check check.yes>end check.no>a', [decision('check')]));
  const { x, y } = await onWire(page, 'c3');
  await page.mouse.click(x, y);
  await page.getByLabel('Repeat at most').fill('3');
  await expect(page.getByText('at most 3×')).toBeVisible();
  await expect.poll(() => saved().connections[3].maxIterations).toBe(3);
});
