import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { serve } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { test as base, expect } from './fixtures.ts';

const FOLDER = '/team/tools/runsheet/';

export const test = base.extend({
  /** The address of `dist/web`, in a subfolder of a plain file server. Its pages may ask for nothing but its files. */
  site: async ({ context }, use) => {
    const files = serveStatic({ root: 'dist/web', rewriteRequestPath: (path) => path.slice(FOLDER.length - 1) });
    const server = serve({ fetch: new Hono().use(`${FOLDER}*`, files).fetch, hostname: '127.0.0.1', port: 0 });
    await once(server, 'listening');
    const url = `http://127.0.0.1:${server.address().port}${FOLDER}`;
    const faults = [];
    const isOfSite = (request) => request.frame().url().startsWith(url);
    context.on('request', (request) => {
      const isOwnFile = request.url().startsWith(url) && request.method() === 'GET';
      if (!isOwnFile && !request.isNavigationRequest() && isOfSite(request)) faults.push(`asked for ${request.url()}`);
    });
    context.on('response', (reply) => {
      if (reply.status() === 404 && reply.url().startsWith(url)) faults.push(`missed ${reply.url()}`);
    });
    context.on('weberror', (error) => faults.push(error.error().message));
    context.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
    await context.grantPermissions(['clipboard-read', 'clipboard-write']);
    await use(url);
    server.close();
    server.closeAllConnections();
    expect(faults).toEqual([]);
  },
});

export async function downloaded(page, control) {
  const [download] = await Promise.all([page.waitForEvent('download'), control.click()]);
  return readFileSync(await download.path());
}

export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
