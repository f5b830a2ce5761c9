import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { gzipSync } from 'node:zlib';
import { chromium } from '@playwright/test';
import react from '@vitejs/plugin-react';
import { build, preview } from 'vite';
import { chromiumLaunchOptions } from '../scripts/chromium.mjs';
import { openMetered } from './page-meter.mjs';
import { workloadOf } from './workload.mjs';

const ROUNDS = 5;
const ACROSS_THE_SCREEN = { x: -18, y: -10 };

async function serveBarePage(outDir) {
  const config = { configFile: false, logLevel: 'error', root: join(import.meta.dirname, 'bare'), build: { outDir } };
  await build({ ...config, plugins: [react()], build: { outDir, emptyOutDir: true } });
  return preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
}

/** Every script that opening a page loads, workers included. */
async function firstLoadKb(context, url, ready = '.react-flow__node') {
  const page = await context.newPage();
  const scripts = new Set();
  page.on('request', (request) => request.url().endsWith('.js') && scripts.add(request.url()));
  await page.goto(url);
  await page.locator(ready).first().waitFor();
  await page.waitForTimeout(1500);
  await page.close();
  const bodies = await Promise.all([...scripts].map(async (script) => (await fetch(script)).arrayBuffer()));
  return bodies.reduce((sum, body) => sum + gzipSync(body).length, 0) / 1000;
}

/** The larger of the static build's two first loads: its first screen, and a stored workflow. */
async function staticFirstLoadKb(browser) {
  const server = await preview({ mode: 'web', logLevel: 'error', preview: { host: '127.0.0.1', port: 0 } });
  const context = await browser.newContext();
  try {
    const [url] = server.resolvedUrls.local;
    const firstScreen = await firstLoadKb(context, url, '#templates');
    const page = await context.newPage();
    await page.goto(url);
    await page.getByRole('button', { name: 'Build a feature' }).click();
    await page.waitForURL(/file=/);
    return Math.max(firstScreen, await firstLoadKb(context, page.url()));
  } finally {
    await context.close();
    await server.close();
  }
}

export async function measureBrowser(project, record) {
  const editor = project.start(['--port', '0', '--no-open']);
  const [editorUrl] = await once(createInterface({ input: editor.stdout }), 'line');
  const bare = await serveBarePage(join(project.home, 'bare'));
  const browser = await chromium.launch(chromiumLaunchOptions());

  function ourUrl(count) {
    const file = `.runsheet/workflows/grid-${count}.json`;
    project.write(file, workloadOf(count));
    return `${editorUrl}&file=${file}`;
  }

  /** Measures the editor. */
  async function ours(count) {
    const { page, open, drag, pan, type } = await openMetered(browser, ourUrl(count));
    const costs = { open, pan: await pan(), drag: await drag() };
    await page.keyboard.press('e');
    await page.getByRole('button', { name: 'Write to project', disabled: false }).waitFor();
    Object.assign(costs, await type());
    await page.getByRole('button', { name: 'Close export' }).click();
    await page.getByRole('button', { name: 'Close inspector' }).click();
    costs.farPan = await pan(ACROSS_THE_SCREEN);
    await page.getByRole('button', { name: 'Show everything' }).click();
    record(`ours ${count}`, { ...costs, panAll: await pan() });
    await page.close();
  }

  /** Measures the bare page. `option` is `cull` to draw only what is in view, or `fit` to show everything. */
  async function theirs(count, option = '') {
    const { page, open, drag, pan } = await openMetered(
      browser,
      `${bare.resolvedUrls.local[0]}?count=${count}&${option}`,
    );
    const costs = { open, pan: await pan() };
    if (option !== 'fit') Object.assign(costs, { drag: await drag(), farPan: await pan(ACROSS_THE_SCREEN) });
    record(`bare ${count} ${option}`.trim(), costs);
    await page.close();
  }

  try {
    record('first load', { kB: await firstLoadKb(browser, ourUrl(100)), staticKb: await staticFirstLoadKb(browser) });
    // Each round takes every page in turn, so that a slow spell weighs on both sides of a ratio.
    for (let round = 1; round <= ROUNDS; round++) {
      console.error(`Browser round ${round} of ${ROUNDS}`);
      await ours(100);
      await theirs(100);
      await ours(1000);
      await theirs(1000, 'cull');
      await theirs(1000, 'fit');
      await ours(5000);
    }
    return `Chromium ${browser.version()}`;
  } finally {
    editor.kill();
    await Promise.all([browser.close(), bare.close()]);
  }
}
