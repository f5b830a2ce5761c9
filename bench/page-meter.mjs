const EVENTS = 40;
const IDLE_MS = 8;

/** Opens a page and measures its main thread's CPU time, which a busy machine disturbs less than the clock. */
export async function openMetered(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });

  async function cpu() {
    const { metrics } = await session.send('Performance.getMetrics');
    return 1000 * metrics.find(({ name }) => name === 'TaskDuration').value;
  }

  /** Waits out saving, checking and drawing, and gives the CPU time then. */
  async function rest() {
    let [before, now] = [Number.NEGATIVE_INFINITY, await cpu()];
    for (let waits = 0; now - before > IDLE_MS; waits++) {
      if (waits === 30) throw new Error(`The page never rests: it used ${now - before} ms while nothing happened.`);
      await page.waitForTimeout(700);
      [before, now] = [now, await cpu()];
    }
    return now;
  }

  /** CPU time for each event, with a frame drawn after each. */
  async function perEvent(send) {
    const start = await cpu();
    for (let count = 1; count <= EVENTS; count++) {
      await send(count);
      await page.evaluate(() => new Promise(requestAnimationFrame));
    }
    return { each: ((await cpu()) - start) / EVENTS, start };
  }

  /** Drags from the point that `findGrip` gives, by `stride` at a time, and checks that the element `moving` moved. */
  async function pull(findGrip, stride, moving) {
    await rest();
    const { x, y } = await findGrip();
    const place = () => moving.evaluate(({ style }) => style.transform);
    const before = await place();
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + 5, y + 5);
    const { each } = await perEvent((count) => page.mouse.move(x + 5 + count * stride.x, y + 5 + count * stride.y));
    await page.mouse.up();
    if ((await place()) === before) throw new Error(`The gesture moved nothing on ${url}.`);
    return each;
  }

  const emptySpot = () =>
    page.evaluate(() => {
      for (let y = 700; y > 500; y -= 3) {
        for (let x = 1000; x > 800; x -= 3) {
          if (document.elementFromPoint(x, y).matches('.react-flow__pane')) return { x, y };
        }
      }
      throw new Error('No empty canvas is in view.');
    });

  const card = page.locator('.react-flow__node[data-id="step-1"]');
  const cardHead = () => card.boundingBox().then(({ x, y, width }) => ({ x: x + width / 2, y: y + 12 }));
  await page.goto(url);
  await card.waitFor({ timeout: 120_000 });
  return {
    page,
    open: await rest(),
    drag: () => pull(cardHead, { x: 3, y: 2 }, card),
    pan: (stride = { x: 3, y: 2 }) => pull(emptySpot, stride, page.locator('.react-flow__viewport')),
    /** A keystroke alone, and with its share of what follows the pause: saving, checking and the preview. */
    async type() {
      await card.dblclick();
      await page.locator('textarea:focus').waitFor();
      await rest();
      const { each, start } = await perEvent(() => page.keyboard.press('x'));
      return { key: each, keyAndPause: ((await rest()) - start) / EVENTS };
    },
  };
}
