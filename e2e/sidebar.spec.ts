import { withAutoLayout } from '../src/workflow/edits/auto-layout.ts';
import { step, workflowOf } from '../test/support/workflows.ts';
import { canvas, card, centre, drag, inspector, onCanvas, pick } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';

test('a narrow window gives the whole column to the inspector or the panel, whichever was asked for last', async ({
  page,
  project,
}) => {
  await page.setViewportSize({ width: 1024, height: 700 });
  await project.open(workflowOf('start>a a>end'));
  const preview = page.getByRole('complementary', { name: 'Export' });
  const exportButton = page.getByRole('banner').getByRole('button', { name: 'Export' });
  await exportButton.click();
  await card(page, 'a').click();
  await expect(preview).toBeHidden();
  expect((await inspector(page).boundingBox()).height).toBeGreaterThan(590);

  await exportButton.click();
  await expect(inspector(page)).toBeHidden();
  expect((await preview.boundingBox()).height).toBeGreaterThan(590);
  await page.getByRole('button', { name: 'Inspector', exact: true }).click();
  await page.getByRole('button', { name: 'Close inspector' }).click();
  await expect(preview).toBeVisible();
});

test('a double click edits a card that the inspector opens over, and the card comes back into view', async ({
  page,
  project,
}) => {
  await project.open(workflowOf('start>a a>end', [step('a', 'prompt', { prompt: 'Text' })]));
  const [from, place] = [await centre(card(page, 'a')), await onCanvas(page, 0.89, 0.62)];
  await drag(page, { x: from.x, y: from.y + 120 }, { x: place.x, y: place.y + 120 });
  const { x, y } = await centre(card(page, 'a'));
  await page.mouse.move(x, y);
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await expect(inspector(page)).toBeVisible();
  }
  await expect(inspector(page).getByRole('textbox', { name: 'Prompt' })).toBeFocused();
  const { x: left, width } = await canvas(page).boundingBox();
  expect(x).toBeGreaterThan(left + width);
  await expect.poll(async () => (await centre(card(page, 'a'))).x).toBeLessThan(left + width - 100);
});

test('beside the inspector and a panel, the canvas keeps half of the window, and the name stays whole', async ({
  page,
  project,
}) => {
  await project.open({ ...workflowOf('start>a a>end'), name: 'fix-a-reported-bug' });
  await card(page, 'a').click();
  await page.getByRole('banner').getByRole('button', { name: 'Export' }).click();
  const name = page.getByRole('heading', { level: 1 }).getByText('fix-a-reported-bug');
  for (const width of [1920, 1760, 1440, 1280, 1000, 840, 720]) {
    await page.setViewportSize({ width, height: 800 });
    await expect.poll(async () => (await canvas(page).boundingBox()).width / width).toBeGreaterThanOrEqual(0.5);
    const panel = await page.getByRole('complementary', { name: 'Export' }).boundingBox();
    expect(panel.x + panel.width).toBeLessThanOrEqual(width);
    expect(await name.evaluate((text) => text.scrollWidth - text.clientWidth)).toBe(0);
  }
  await expectAccessible(page);
});

test('a step can be added with the pointer while a panel hides the palette', async ({ page, project }) => {
  await page.setViewportSize({ width: 720, height: 800 });
  await project.open(workflowOf('start>end'));
  const addButton = page.getByRole('main').getByRole('button', { name: 'Add a step' });
  await expect(addButton).toBeHidden();
  await page.getByRole('banner').getByRole('button', { name: 'Export' }).click();
  await expect(page.getByRole('navigation', { name: 'Steps to add' })).toBeHidden();
  await addButton.click();
  await pick(page, 'Prompt');
  await expect(page.locator('.react-flow__node [data-kind=prompt]')).toHaveCount(1);
});

test('a flow that was all in view is fitted again when a panel opens beside the inspector', async ({
  page,
  project,
}) => {
  await page.setViewportSize({ width: 1920, height: 900 });
  await project.open(withAutoLayout(workflowOf('start>a a>b b>end')));
  await card(page, 'a').click();
  await expect(inspector(page)).toBeVisible();
  await expect(card(page, 'end')).toBeInViewport({ ratio: 0.99 });
  await page.getByRole('banner').getByRole('button', { name: 'Export' }).click();
  await expect(page.getByRole('complementary', { name: 'Export' })).toBeVisible();
  for (const id of ['start', 'end']) await expect(card(page, id)).toBeInViewport({ ratio: 0.99 });
});

test('a flow that the inspector cut off is fitted again when a panel opens, and then needs no minimap', async ({
  page,
  project,
}) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await project.open(withAutoLayout(workflowOf('start>a a>b b>c c>end')));
  const minimap = page.getByRole('img', { name: 'Minimap' });
  await card(page, 'a').click();
  await expect(card(page, 'end')).not.toBeInViewport();
  await expect(minimap).toBeVisible();
  await page.getByRole('banner').getByRole('button', { name: 'Export' }).click();
  for (const id of ['start', 'end']) await expect(card(page, id)).toBeInViewport({ ratio: 0.99 });
  await expect(minimap).toBeHidden();
});

test('a button that is only an icon has a tooltip, for the pointer and for the keyboard', async ({ page, project }) => {
  await project.open(workflowOf('start>a a>end'));
  const settings = page.getByRole('button', { name: 'Workflow settings' });
  const tooltip = page.getByRole('tooltip');
  // The tooltips load after the first input, and only then notice the pointer.
  await expect(async () => {
    await page.mouse.move(1, 1);
    await settings.hover();
    await expect(tooltip).toContainText('Workflow settings', { timeout: 2000 });
  }).toPass();
  await expectAccessible(page);
  await canvas(page).click();
  await expect(tooltip).toHaveCount(0);

  await page.getByRole('button', { name: 'More' }).press('Shift+Tab');
  await expect(settings).toHaveAccessibleDescription(/^Workflow settings/);
  await page.keyboard.press('Escape');
  await expect(tooltip).toHaveCount(0);
});
