import { wiresOf } from '../../test/support/workflows.ts';
import { expect } from './fixtures.ts';

export const canvas = (page) => page.getByRole('application', { name: 'Canvas' });
export const inspector = (page) => page.getByRole('complementary', { name: 'Inspector' });
export const card = (page, id) => page.locator(`.react-flow__node[data-id="${id}"]`);
export const selectedCards = (page) => page.locator('.react-flow__node.selected');

/** A card's outgoing port: the first, or the one in the row with this label. */
export const port = (owner, label?) =>
  (label ? owner.getByText(label, { exact: true }).locator('..') : owner).locator('.source').first();

export async function centre(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** A point on the canvas, as shares of its width and height. */
export async function onCanvas(page, across, down) {
  const { x, y, width, height } = await canvas(page).boundingBox();
  return { x: x + width * across, y: y + height * down };
}

/** A point on a wire, `share` of the way along it. */
export const onWire = (page, id, share = 0.4) =>
  page.locator(`[data-wire="${id}"]`).evaluate((path, share) => {
    const { x, y } = path.getPointAtLength(path.getTotalLength() * share).matrixTransform(path.getScreenCTM());
    return { x, y };
  }, share);

/** Drags between points or locators. `beforeRelease` runs with the button still down. */
export async function drag(page, from, to, beforeRelease?) {
  const [start, end] = await Promise.all([from, to].map((place) => ('x' in place ? place : centre(place))));
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(start.x + 4, start.y + 4);
  await page.mouse.move(end.x, end.y, { steps: 5 });
  await beforeRelease?.();
  await page.mouse.up();
}

export async function dragBy(page, locator, x, y, beforeRelease?) {
  const start = await centre(locator);
  await drag(page, start, { x: start.x + x, y: start.y + y }, beforeRelease);
}

export const dragFromPalette = (page, title, to) =>
  drag(
    page,
    page.getByRole('navigation', { name: 'Steps to add' }).getByRole('button', { name: title, exact: true }),
    to,
  );

/** Chooses from the open picker by typing. */
export async function pick(page, text) {
  await expect(page.getByRole('dialog').getByRole('combobox')).toBeFocused();
  await page.keyboard.type(text);
  await page.keyboard.press('Enter');
}

/** Waits until the saved file has these wires. */
export const expectWires = (saved, wires) =>
  expect.poll(() => wiresOf(saved())).toBe(wires.split(' ').sort().join(' '));

/** Makes a change, and checks that one undo takes back all of it, and redo brings it again. */
export async function asOneUndoStep(page, saved, change) {
  const content = () => ({ ...saved(), updatedAt: undefined });
  const before = content();
  await change();
  await expect.poll(content).not.toEqual(before);
  await page.keyboard.press('ControlOrMeta+s');
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();
  const after = content();
  await page.getByRole('button', { name: 'Undo' }).first().click();
  await expect.poll(content).toEqual(before);
  await page.getByRole('button', { name: 'Redo' }).click();
  await expect.poll(content).toEqual(after);
}
