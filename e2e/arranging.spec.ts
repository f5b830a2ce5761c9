import { readFileSync } from 'node:fs';
import { rectOf } from '../src/workflow/geometry.ts';
import { decision, overlapping, step, wiresOf, workflowOf } from '../test/support/workflows.ts';
import {
  asOneUndoStep,
  canvas,
  card,
  centre,
  drag,
  dragBy,
  dragFromPalette,
  expectWires,
  inspector,
  onCanvas,
  pick,
  selectedCards,
} from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';

const chain = () => workflowOf('start>a a>b b>end');
const named = (flow, name) => flow.nodes.find((node) => node.name === name);
const placeOf = (flow, name) => rectOf(flow, named(flow, name));

async function selectAAndB(page) {
  await card(page, 'a').click();
  await card(page, 'b').click({ modifiers: ['Shift'] });
  await expect(selectedCards(page)).toHaveCount(2);
}

test('a dragged step snaps to its neighbours, and only its position changes', async ({ page, project }) => {
  const workflow = workflowOf('start>a a>end', [step('b', 'prompt', {}, { position: { x: 101, y: 203 } })]);
  const { saved } = await project.open(workflow);
  await asOneUndoStep(page, saved, () =>
    dragBy(page, card(page, 'a'), 100, 205, () => expect(page.locator('[data-guide]')).toHaveCount(1)),
  );
  const { position } = named(saved(), 'a');
  expect(position.y).toBe(203);
  expect(position.x % 8).toBe(0);
  expect(saved().nodes).toEqual(workflow.nodes.map((node) => (node.id === 'a' ? { ...node, position } : node)));
});

test('a box selects steps, which then move and align together', async ({ page, project }) => {
  const { saved } = await project.open(
    workflowOf('start>a a>b b>end', [step('b', 'prompt', {}, { position: { x: 640, y: 80 } })]),
  );
  const [a, b] = [await centre(card(page, 'a')), await centre(card(page, 'b'))];
  await page.keyboard.down('Shift');
  await drag(page, { x: a.x - 20, y: a.y - 100 }, b);
  await page.keyboard.up('Shift');
  await expect(inspector(page)).toContainText('2 steps selected');
  await asOneUndoStep(page, saved, () => dragBy(page, card(page, 'a'), 0, 160));
  expect(placeOf(saved(), 'a').y).toBeGreaterThan(100);
  expect(placeOf(saved(), 'b').y - placeOf(saved(), 'a').y).toBe(80);
  await asOneUndoStep(page, saved, () => page.getByRole('button', { name: 'Align top edges' }).click());
  expect(placeOf(saved(), 'b').y).toBe(placeOf(saved(), 'a').y);
});

test('arrow keys move the selection', async ({ page, project }) => {
  const { saved } = await project.open(chain());
  await card(page, 'a').click();
  await asOneUndoStep(page, saved, () => page.keyboard.press('ArrowDown'));
  expect(placeOf(saved(), 'a').y).toBe(8);
});

test('new steps never land on others', async ({ page, project }) => {
  const { saved } = await project.open(chain());
  await dragFromPalette(page, 'Skill', card(page, 'a'));
  for (const name of ['Prompt', 'If / else', 'Note', 'Sub-agent']) {
    await page.getByRole('navigation', { name: 'Steps to add' }).getByRole('button', { name, exact: true }).click();
  }
  await expect.poll(() => saved().nodes.length).toBe(9);
  expect(overlapping(saved())).toEqual([]);
});

test('steps are duplicated, and cut and pasted into another tab', async ({ page, context, project }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const other = '.runsheet/workflows/other.json';
  project.write(other, workflowOf('start>end', [], { id: 'other', name: 'other' }));
  const { saved, url } = await project.open(chain());
  await selectAAndB(page);
  await asOneUndoStep(page, saved, () => page.keyboard.press('ControlOrMeta+d'));
  await expectWires(saved, 'start>a a>b b>end a-2>b-2');
  expect(overlapping(saved())).toEqual([]);
  await selectAAndB(page);
  await page.keyboard.press('ControlOrMeta+x');
  await expectWires(saved, 'a-2>b-2');

  const tab = await context.newPage();
  await tab.goto(url.replace('sample', 'other'));
  await canvas(tab).click({ position: { x: 20, y: 20 } });
  await tab.keyboard.press('ControlOrMeta+v');
  await expectWires(() => project.readJson(other), 'start>end a>b');
});

test('a group is made, moved with its members, resized and left', async ({ page, project }) => {
  const { saved } = await project.open(chain());
  await selectAAndB(page);
  await asOneUndoStep(page, saved, () => page.keyboard.press('ControlOrMeta+g'));
  const group = card(page, named(saved(), 'group').id);
  await asOneUndoStep(page, saved, () => dragBy(page, group.getByText('group'), 0, 120));
  const moved = placeOf(saved(), 'a');
  expect(moved.y).toBeGreaterThan(80);

  const { height } = placeOf(saved(), 'group');
  await asOneUndoStep(page, saved, () => dragBy(page, group.locator('.handle.top.left'), -20, -60));
  expect(placeOf(saved(), 'group').height).toBeGreaterThan(height + 40);
  expect(placeOf(saved(), 'a')).toEqual(moved);

  await dragBy(page, card(page, 'a'), 0, -300);
  await expect.poll(() => named(saved(), 'a').parentId).toBeUndefined();
});

test('a selection becomes a sub-flow, which opens with a breadcrumb', async ({ page, project }) => {
  const { saved } = await project.open(chain());
  await selectAAndB(page);
  await asOneUndoStep(page, saved, async () => {
    await card(page, 'a').click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Move into a sub-flow' }).click();
  });
  await expectWires(saved, 'start>a-flow a-flow>end');
  expect(wiresOf(saved().subAgentFlows[0])).toBe('a>b b>end start>a');
  await page.locator('[data-kind=subAgentFlow]').dblclick();
  await expect(card(page, 'b')).toBeVisible();
  await page.getByRole('navigation', { name: 'Breadcrumb' }).getByRole('button', { name: 'Main flow' }).click();
  await expect(card(page, 'b')).toBeHidden();
});

test('the context menu adds a note, and disables a step', async ({ page, project }) => {
  const { saved } = await project.open(chain());
  const { x, y } = await onCanvas(page, 0.3, 0.2);
  await page.mouse.click(x, y, { button: 'right' });
  await page.getByRole('menuitem', { name: 'Add a step' }).click();
  await pick(page, 'note');
  await page.locator('[data-kind=note]').dblclick();
  await expect(page.getByLabel('Note', { exact: true }).and(page.locator('textarea'))).toBeFocused();
  await page.keyboard.type('Ask first');
  await expect(page.locator('[data-kind=note]')).toHaveText('Ask first');

  await card(page, 'a').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Disable or enable' }).click();
  await expect(card(page, 'a')).toContainText('Disabled');
  await expect.poll(() => named(saved(), 'a').disabled).toBe(true);
});

test('tidying puts a heap of steps in running order, despite a loop', async ({ page, project }) => {
  const workflow = workflowOf('start>a a>check check.no>a check.yes>end', [decision('check')]);
  for (const [index, node] of workflow.nodes.entries()) node.position = { x: -40 * index, y: 10 * index };
  const { saved } = await project.open(workflow);
  await asOneUndoStep(page, saved, () => page.getByRole('button', { name: 'Tidy the layout' }).click());
  const leftToRight = saved().nodes.toSorted((a, b) => a.position.x - b.position.x);
  expect(leftToRight.map(({ name }) => name)).toEqual(['start', 'a', 'check', 'end']);
  expect(overlapping(saved())).toEqual([]);
});

test('a flow that is all in view stays so when a panel opens', async ({ page, project }) => {
  await project.open(workflowOf('start>a a>b b>c c>d d>end'));
  await page.keyboard.press('l');
  await expect(page.getByText('Laid out')).toBeAttached();
  await page.keyboard.press('e');
  await expect(page.getByRole('complementary', { name: 'Export' })).toBeVisible();
  for (const id of ['start', 'end']) await expect(card(page, id)).toBeInViewport({ ratio: 0.99 });
});

test('the canvas is saved as SVG and PNG, with its text kept as text', async ({ page, project }) => {
  await project.open(workflowOf('start>a a>end', [step('a', 'prompt', { prompt: '<script>&' })]));
  const download = async (name) => {
    const started = page.waitForEvent('download');
    await page.getByRole('button', { name: 'More' }).click();
    await page.getByRole('menuitem', { name }).click();
    return readFileSync(await (await started).path());
  };
  expect(String(await download('Save as SVG'))).toContain('&lt;script&gt;&amp;');
  const png = await download('Save as PNG');
  expect(png.toString('latin1', 1, 4)).toBe('PNG');
  expect(png.readUInt32BE(16)).toBeGreaterThan(760);
});

test('ungrouping keeps the members, where they are', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end'));
  const before = saved().nodes;
  await card(page, 'a').click();
  await page.keyboard.press('ControlOrMeta+g');
  await expect.poll(() => saved().nodes.length).toBe(4);
  await asOneUndoStep(page, saved, () => page.keyboard.press('ControlOrMeta+Shift+g'));
  expect(saved().nodes).toEqual(before);
});
