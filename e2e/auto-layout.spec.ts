import { groupNodes } from '../src/workflow/edits/arrange.ts';
import { withAutoLayout } from '../src/workflow/edits/auto-layout.ts';
import { overlapping, step, workflowOf } from '../test/support/workflows.ts';
import { asOneUndoStep, card, dragBy, expectWires, pick } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';

const toggle = (page) => page.getByRole('button', { name: 'Automatic layout' });
const placeOf = (page, id) => card(page, id).evaluate(({ style }) => style.transform);
const positioned = ({ nodes }) => nodes.filter(({ position }) => position);

test('an insert is laid out in both tabs, and the file gains no position', async ({ page, project, context }) => {
  const workflow = groupNodes(withAutoLayout(workflowOf('start>a a>b b>end')), new Set(['a', 'b']), 'group');
  const { saved, url } = await project.open(workflow);
  const tab = await context.newPage();
  await tab.goto(url);
  const placeOfB = await placeOf(tab, 'b');

  await page.bringToFront();
  await card(page, 'a').click();
  await page.keyboard.press('a');
  await pick(page, 'Prompt');
  await expectWires(saved, 'start>a a>prompt prompt>b b>end');
  expect(positioned(saved())).toEqual([]);
  const added = saved().nodes.find(({ name }) => name === 'prompt');
  expect(added.parentId).toBe('group');
  expect(await placeOf(page, added.id)).toBe(placeOfB);
  await tab.bringToFront();
  await expect.poll(() => placeOf(tab, added.id)).toBe(placeOfB);
});

test('moving a card switches automatic layout off, with Undo, and one control switches it on', async ({
  page,
  project,
}) => {
  const { saved } = await project.open(withAutoLayout(workflowOf('start>a a>b b>end')));
  await expect(toggle(page)).toHaveAttribute('aria-pressed', 'true');
  await expectAccessible(page);
  const [placeOfA, placeOfB] = [await placeOf(page, 'a'), await placeOf(page, 'b')];

  await asOneUndoStep(page, saved, () => dragBy(page, card(page, 'a'), 0, 160));
  await expect(toggle(page)).toHaveAttribute('aria-pressed', 'false');
  expect(saved().autoLayout).toBeUndefined();
  expect(positioned(saved())).toHaveLength(4);
  expect(overlapping(saved())).toEqual([]);
  expect(await placeOf(page, 'b')).toBe(placeOfB);

  await asOneUndoStep(page, saved, () => toggle(page).click());
  expect(positioned(saved())).toEqual([]);
  expect(await placeOf(page, 'a')).toBe(placeOfA);
});

test('a flow that was all in view stays so when it grows, and its ends keep their titles', async ({
  page,
  project,
}) => {
  await page.setViewportSize({ width: 1000, height: 800 });
  const end = step('end', 'end', { label: 'No review' });
  const flowOf = (wires) => withAutoLayout(workflowOf(wires, [end]));
  const { file } = await project.open(flowOf('start>a a>end'));
  await expect(card(page, 'end')).toBeInViewport({ ratio: 0.99 });

  project.write(file, flowOf('start>a a>b b>c c>d d>end'));
  for (const id of ['d', 'start', 'a', 'b', 'c', 'end']) await expect(card(page, id)).toBeInViewport({ ratio: 0.99 });

  for (const _ of [1, 2, 3]) await page.getByRole('button', { name: 'Zoom out' }).click();
  await expect(page.locator('[data-far]')).toBeVisible();
  const title = card(page, 'end').getByText('No review');
  const hiddenHeight = await title.evaluate(({ scrollHeight, clientHeight }) => scrollHeight - clientHeight);
  expect(hiddenHeight).toBeLessThan(5);
});

test('25 steps open with readable titles, also beside a panel, and a long strip offers Tidy', async ({
  page,
  project,
}) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  const names = ['start', ...Array.from({ length: 25 }, (_, index) => `check_dependencies_${index}`), 'end'];
  const wires = names.slice(1).map((name, index) => `${names[index]}>${name}`);
  const first = step(names[1], 'prompt', { prompt: 'Read {{inputs.file}} first.' });
  await project.open(workflowOf(wires.join(' '), [first], { inputs: [{ name: 'file' }] }));
  await expect(card(page, names[1])).toContainText('Read inputs.file first.');
  const titleOnScreen = () =>
    card(page, names[1])
      .getByText(names[1])
      .evaluate((title) => {
        const zoom = title.getBoundingClientRect().width / title.offsetWidth;
        const isCutOff = title.scrollWidth > title.clientWidth;
        return isCutOff ? 0 : Number.parseFloat(getComputedStyle(title).fontSize) * zoom;
      });
  await expect.poll(titleOnScreen).toBeGreaterThan(10);

  await page.getByRole('button').getByText('Tidy the layout').click();
  await page.keyboard.press('e');
  await expect(page.getByRole('complementary', { name: 'Export' })).toBeVisible();
  for (const id of ['start', names[4], 'end']) await expect(card(page, id)).toBeInViewport({ ratio: 0.99 });
  await expect.poll(titleOnScreen).toBeGreaterThan(10);
});
