import { once } from 'node:events';
import { createInterface } from 'node:readline';
import AxeBuilder from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { createSandbox } from '../../test/support/sandbox.ts';

export { expect };

export const test = base.extend({
  /** A scratch project. `serve` starts the built editor on it; `open` also shows a workflow in the page. */
  project: async ({ page }, use) => {
    const sandbox = createSandbox();
    const servers = [];
    const pageErrors = [];
    page.on('pageerror', (error) => pageErrors.push(error.message));
    page.on('console', (line) => line.text().startsWith('Form submission canceled') && pageErrors.push(line.text()));

    async function serve({ file, port = 0 } = {}) {
      const child = sandbox.start([...(file ? [file] : []), '--port', String(port), '--no-open']);
      const exited = once(child, 'exit');
      const stop = (signal = 'SIGTERM') => {
        child.kill(signal);
        return exited;
      };
      servers.push(stop);
      child.stderr.resume();
      const [url] = await once(createInterface({ input: child.stdout }), 'line');
      return { url, port: Number(new URL(url).port), stop };
    }

    async function open(workflow) {
      const file = `.runsheet/workflows/${workflow.name}.json`;
      sandbox.write(file, workflow);
      const server = await serve({ file });
      await page.goto(server.url);
      await page.locator('.react-flow__node').first().waitFor();
      return { ...server, file, saved: () => sandbox.readJson(file) };
    }

    await use({ ...sandbox, serve, open });
    await Promise.all(servers.map((stop) => stop()));
    sandbox.remove();
    expect(pageErrors).toEqual([]);
  },
});

export async function expectAccessible(page) {
  // Contrast is measured wrongly while something fades in.
  await page.waitForFunction(() =>
    document.getAnimations().every((animation) => animation.effect.getTiming().iterations === Infinity),
  );
  // The same rules at half the cost: no second page, which only frames of other origins need, and no details of passes.
  const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
  const { violations } = await axe.analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join('\n')}`)).toEqual([]);
}

/** Moves the pointer, as any user has by the time that a server stops, and waits for the parts that this loads. */
export async function pointAt(page) {
  await page.mouse.move(1, 1);
  await page.waitForFunction(() => {
    const loaded = new Set(performance.getEntriesByType('resource').map(({ name }) => name));
    const wanted = [...document.querySelectorAll('link[rel=modulepreload], link[rel=stylesheet]')].map(
      ({ href }) => href,
    );
    const hasBegun = ['/Inspector-', '/SettingsDialog-'].every((part) => wanted.some((href) => href.includes(part)));
    return hasBegun && wanted.every((href) => loaded.has(href));
  });
}
