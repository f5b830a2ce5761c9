import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { UserError } from '../workflow/errors.ts';
import { createApp } from './app.ts';

// Browsers keep unsaved drafts per port, so a restart should come back on the same one. Port 0 means any free port.
const DEFAULT_PORTS = [...Array.from({ length: 20 }, (_, index) => 4310 + index), 0];

interface EditorOptions {
  root: string;
  file?: string;
  port?: number;
}

/** Serves the editor and its API on this computer only. The returned URL holds the token that the API requires. */
export async function startEditor({
  root,
  file,
  port,
}: EditorOptions): Promise<{ url: string; close(): Promise<void> }> {
  const runsheetScript = process.argv[1];
  const { app, token, close: closeApp } = createApp(root, file, runsheetScript);
  // The built editor is in `dist/editor`. Vite must leave this URL alone, because it is resolved at run time.
  app.use(serveStatic({ root: fileURLToPath(new URL(/* @vite-ignore */ '../editor', import.meta.url)) }));
  const server = createServer(getRequestListener(app.fetch));
  try {
    await listen(server, port === undefined ? DEFAULT_PORTS : [port]);
  } catch (error) {
    await closeApp();
    throw error;
  }
  const query = new URLSearchParams({ token });
  if (file) query.set('file', file);
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?${query}`,
    close() {
      server.close();
      server.closeAllConnections();
      return closeApp();
    },
  };
}

/** Listens on the first of the ports that is free. */
async function listen(server: Server, ports: number[]): Promise<void> {
  let cause = '';
  for (const port of ports) {
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      return;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      cause = code === 'EADDRINUSE' ? `Port ${port} is in use.` : `Port ${port} cannot be used (${code}).`;
    }
  }
  throw new UserError('invalid', `${cause} Choose another with --port, or leave --port out to take a free one.`);
}
