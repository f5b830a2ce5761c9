import { basename } from 'node:path';
import type { Plugin } from 'vite';

/**
 * Vite bundles a worker apart from its page, so code that both use is downloaded twice. This makes the worker at `path`
 * one more entry of the page's own build.
 */
export function sharedWorker(path: string): Plugin {
  const address = `new URL('./${basename(path)}', import.meta.url)`;
  const isWorker = (hostId: string): boolean => basename(hostId).startsWith(basename(path, '.ts'));
  return {
    name: 'shared-worker',
    apply: 'build',
    enforce: 'pre',
    // Preloading needs a document.
    config: () => ({
      build: {
        modulePreload: { resolveDependencies: (_file, chunks, { hostId }) => (isWorker(hostId) ? [] : chunks) },
      },
    }),
    transform: {
      filter: { code: address },
      handler(code) {
        return code.replace(address, `import.meta.ROLLUP_FILE_URL_${this.emitFile({ type: 'chunk', id: path })}`);
      },
    },
  };
}
