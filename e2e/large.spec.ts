import { step, workflowOf } from '../test/support/workflows.ts';
import { card, dragBy, inspector, onCanvas } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';

function grid(count) {
  const names = Array.from({ length: count }, (_, index) => `s${index}`);
  const place = (index) => ({ position: { x: 320 + (index % 32) * 320, y: Math.floor(index / 32) * 200 } });
  const wires = ['start', ...names].map((name, index) => `${name}>${names[index] ?? 'end'}`);
  return workflowOf(wires.join(' '), [
    ...names.map((name, index) => step(name, 'prompt', {}, place(index))),
    step('end', 'end', {}, place(count)),
  ]);
}

/** Records, through React's hook for developer tools, whose cards render; and each job sent to a worker. */
function countWork() {
  const RENDERED = 1;
  window.work = { renders: {}, jobs: 0 };
  function visit(fiber, owner) {
    const isCard = fiber.stateNode instanceof Element && fiber.stateNode.matches('.react-flow__node');
    const id = isCard ? fiber.stateNode.dataset.id : owner;
    const hasNewProps = isCard && fiber.memoizedProps !== fiber.alternate?.memoizedProps;
    if (id && (hasNewProps || fiber.flags & RENDERED)) window.work.renders[id] = (window.work.renders[id] ?? 0) + 1;
    if (fiber.child === fiber.alternate?.child) return;
    for (let child = fiber.child; child; child = child.sibling) visit(child, id);
  }
  window.__REACT_DEVTOOLS_GLOBAL_HOOK__ = {
    supportsFiber: true,
    inject: () => 1,
    onCommitFiberRoot: (_renderer, root) => visit(root.current),
  };
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message) {
    window.work.jobs++;
    postMessage.call(this, message);
  };
}

test('dragging one step renders no other, and runs no validation or export', async ({ page, project }) => {
  await page.addInitScript(countWork);
  const takeWork = () =>
    page.evaluate(() => {
      const { renders, jobs } = window.work;
      window.work = { renders: {}, jobs: 0 };
      return { rendered: Object.keys(renders), jobs };
    });
  await project.open(grid(1000));
  await page.keyboard.press('e');
  await expect(page.getByRole('button', { name: 'Write to project' })).toBeEnabled();
  await card(page, 's0').click();
  await expect(inspector(page)).toBeVisible();
  await page.waitForTimeout(1000);
  const opening = await takeWork();
  expect(opening.rendered).toContain('s1');
  expect(opening.jobs).toBeGreaterThan(1);

  await dragBy(page, card(page, 's0'), 20, 60, async () => {
    // Longer than the pause after which an edit would be checked.
    await page.waitForTimeout(1000);
    expect(await takeWork()).toEqual({ rendered: ['s0'], jobs: 0 });
  });
});

test('a large workflow opens readable on its start, and is one picture from afar', async ({ page, project }) => {
  await project.open(grid(1000));
  await expect(card(page, 'start')).toBeInViewport();
  expect((await card(page, 's0').boundingBox()).width).toBeGreaterThan(180);
  expect(await page.locator('.react-flow__node').count()).toBeLessThan(100);

  await page.getByRole('button', { name: 'Show everything' }).click();
  await expect(page.locator('[data-overview]')).toBeVisible();
  await expect(page.locator('.react-flow__node')).toHaveCount(0);
  const { x, y } = await onCanvas(page, 0.5, 0.5);
  await page.mouse.dblclick(x, y);
  await expect(page.locator('[data-overview]')).toBeHidden();
  await expect(card(page, 's495')).toBeInViewport();

  await page.getByRole('img', { name: 'Minimap' }).click({ position: { x: 150, y: 98 } });
  await expect(card(page, 's990')).toBeInViewport();
});

test('the picture from afar follows a new title', async ({ page, project }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  await project.open(grid(600));
  await card(page, 's0').click();
  const picture = page.locator('[data-overview]');
  const zoomOut = page.getByRole('button', { name: 'Zoom out' });
  await expect(async () => {
    await zoomOut.click();
    expect(await picture.count()).toBe(1);
  }).toPass({ intervals: [0] });
  const pixels = () => picture.evaluate((painted) => painted.toDataURL());
  const before = await pixels();
  await inspector(page).getByRole('textbox', { name: 'Title' }).fill('Another');
  await expect.poll(async () => (await pixels()) === before).toBe(false);
});

test('the pointer enters no card while it pans the view', async ({ page, project }) => {
  await project.open(grid(100));
  const { x, y, width, height } = await card(page, 's0').boundingBox();
  // A pan cannot begin on the wire that runs just under the row.
  const below = { x: x + width / 2, y: y + height + 50 };
  await page.mouse.move(below.x, below.y);
  await page.mouse.down();
  await page.mouse.move(below.x, below.y + 2);
  await expect.poll(async () => (await card(page, 's0').boundingBox()).y).toBeGreaterThan(y + 1);
  await card(page, 's0').evaluate((element) => {
    element.addEventListener('pointerenter', () => element.setAttribute('data-entered', ''));
  });

  // This move ends where the card is until the view follows.
  await page.mouse.move(below.x, below.y - 70);
  await expect.poll(async () => (await card(page, 's0').boundingBox()).y).toBeLessThan(y - 60);
  await expect(card(page, 's0')).not.toHaveAttribute('data-entered');
  await page.mouse.up();
  await card(page, 's0').click();
  await expect(inspector(page)).toBeVisible();
});
