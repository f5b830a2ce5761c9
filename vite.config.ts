import { fileURLToPath } from 'node:url';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vitest/config';
import manifest from './package.json' with { type: 'json' };
import { devApi } from './scripts/vite-dev-api.ts';
import { precompiledSchema } from './scripts/vite-precompiled-schema.ts';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

// `validate`, `export` and `hook` must start fast, so what they load is bundled rather than resolved file by file.
// That makes it a dev dependency, except TypeBox, which the package's types import.
const EXTERNAL = Object.keys(manifest.dependencies).filter((name) => name !== '@sinclair/typebox');

// About the 250 kB, gzipped, that the first load may take.
const FIRST_LOAD_KB = 750;

export default defineConfig(({ isSsrBuild }) => ({
  plugins: [react(), precompiledSchema(here('schemas/workflow.schema.json')), devApi()],
  // Its default entry is UMD, whose inner `require` calls a bundler cannot follow.
  resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
  server: { host: '127.0.0.1' },
  worker: { format: 'es' },
  ssr: isSsrBuild ? { noExternal: true, external: EXTERNAL } : { noExternal: ['jsonc-parser'] },
  build: isSsrBuild
    ? {
        outDir: 'dist/node',
        target: 'node20',
        copyPublicDir: false,
        license: { fileName: 'licenses.md' },
        rolldownOptions: {
          input: { cli: here('src/cli/main.ts'), index: here('src/index.ts') },
          output: { chunkFileNames: '[name]-[hash].js' },
        },
      }
    : { outDir: 'dist/editor', license: { fileName: 'licenses.md' }, chunkSizeWarningLimit: FIRST_LOAD_KB },
  test: {
    include: ['test/**/*.test.{ts,tsx}'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 30_000,
    hookTimeout: 30_000,
  },
}));
