import { fileURLToPath } from 'node:url';
import react from '@vitejs/plugin-react';
import type { UserConfig } from 'vite';
import { defineConfig } from 'vitest/config';
import manifest from './package.json' with { type: 'json' };
import { devApi } from './scripts/vite-dev-api.ts';
import { precompiledSchema } from './scripts/vite-precompiled-schema.ts';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

// Dev dependencies are bundled, which starts faster. So is TypeBox, a dependency only for the package's types.
const EXTERNAL = Object.keys(manifest.dependencies).filter((name) => name !== '@sinclair/typebox');

// About the 250 kB, gzipped, that the first load may take.
const FIRST_LOAD_KB = 750;

const license = { fileName: 'licenses.md' };

const EDITOR: UserConfig = {
  ssr: { noExternal: ['jsonc-parser'] },
  build: { outDir: 'dist/editor', license, chunkSizeWarningLimit: FIRST_LOAD_KB },
};

const NODE: UserConfig = {
  ssr: { noExternal: true, external: EXTERNAL },
  build: {
    ssr: true,
    outDir: 'dist/node',
    target: 'node20',
    copyPublicDir: false,
    license,
    rolldownOptions: {
      input: { cli: here('src/cli/main.ts'), index: here('src/index.ts') },
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
};

export default defineConfig(({ mode }) => ({
  ...(mode === 'node' ? NODE : EDITOR),
  plugins: [react(), precompiledSchema(here('schemas/workflow.schema.json')), devApi()],
  // Its default entry is UMD, whose inner `require` calls a bundler cannot follow.
  resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
  server: { host: '127.0.0.1' },
  worker: { format: 'es' },
  test: {
    include: ['test/**/*.test.{ts,tsx}'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 30_000,
    hookTimeout: 30_000,
  },
}));
