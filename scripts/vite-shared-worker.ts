import { basename } from 'node:path';
import type { Plugin, Rolldown } from 'vite';

/** All that the worker may import. It has no document, so none of the page's own code may share its file. */
const SHARED = /src.workflow|preload-helper/;

/**
 * Vite bundles a worker apart from its page, so code that both use is downloaded twice. This makes the worker at `path`
 * one more entry of the page's own build.
 */
export function sharedWorker(path: string): Plugin {
  const address = `new URL('./${basename(path)}', import.meta.url)`;
  const isWorker = (hostId: string): boolean => basename(hostId).startsWith(basename(path, '.ts'));
  // Left alone, the bundler cuts the first load into thirty files, which compress far worse than these two.
  const groups: Rolldown.CodeSplittingGroup[] = [
    { name: 'workflow', tags: ['$initial'], test: SHARED },
    { name: 'page', tags: ['$initial'], test: (id) => !isWorker(id) && !/editor.(main|web)\.ts$|\.html$/.test(id) },
  ];
  return {
    name: 'shared-worker',
    apply: (_config, { command, mode }) => command === 'build' && mode !== 'node',
    enforce: 'pre',
    config: () => ({
      build: {
        rolldownOptions: { output: { codeSplitting: { groups } } },
        // Preloading needs a document.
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
