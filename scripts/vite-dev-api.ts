import { getRequestListener } from '@hono/node-server';
import type { Plugin } from 'vite';

/** Serves the real API from Vite's dev server, for the project in $RUNSHEET_PROJECT or this checkout. */
export function devApi(): Plugin {
  return {
    name: 'dev-api',
    apply: (_config, { command, mode }) => command === 'serve' && mode !== 'test',
    async configureServer(server) {
      const { createApp } = await server.ssrLoadModule('/src/server/app.ts');
      const { app, token, close } = createApp(process.env.RUNSHEET_PROJECT ?? process.cwd());
      const listener = getRequestListener(app.fetch);
      server.middlewares.use((request, response, next) =>
        request.url?.startsWith('/api/') ? listener(request, response) : next(),
      );
      server.httpServer?.once('close', close);
      server.printUrls = () => server.config.logger.info(`  ${server.resolvedUrls?.local[0]}?token=${token}`);
    },
  };
}
