import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import react from '@vitejs/plugin-react';
import type { Plugin, UserConfig } from 'vite';
import { defineConfig } from 'vitest/config';
import manifest from './package.json' with { type: 'json' };
import { devApi } from './scripts/vite-dev-api.ts';
import { precompiledSchemas } from './scripts/vite-precompiled-schema.ts';
import { sharedWorker } from './scripts/vite-shared-worker.ts';
import { staticPage } from './scripts/vite-static-page.ts';
import { RunPlanSchema } from './src/engine/plan.ts';
import { RunFileSchema } from './src/runs/run-file.ts';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

// Dev dependencies are bundled, which starts faster. So is TypeBox, a dependency only for the package's types.
const EXTERNAL = Object.keys(manifest.dependencies).filter((name) => name !== '@sinclair/typebox');

// About the 250 kB, gzipped, that the first load may take.
const FIRST_LOAD_KB = 750;

// Its default entry is UMD, whose inner `require` calls a bundler cannot follow.
const alias = { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' };
const license = { fileName: 'licenses.md' };

const EDITOR: UserConfig = {
  ssr: { noExternal: ['jsonc-parser'] },
  build: { outDir: 'dist/editor', license, chunkSizeWarningLimit: FIRST_LOAD_KB, modulePreload: { polyfill: false } },
};

// Relative paths, so that it works in any subfolder.
const WEB: UserConfig = { ...EDITOR, base: './', build: { ...EDITOR.build, outDir: 'dist/web' } };

/** A chunk also takes what its modules import, unless an earlier one has it. A run must not need `compiler`. */
const CHUNKS = [
  // All that an idle `runsheet hook` loads.
  { name: 'idle', test: /src.(runs.listener|workflow.tool-patterns|project.data-path)\.ts/ },
  {
    name: 'workflow',
    test: /src.(workflow.(?!shape|layout|three-way|edits)|import.decode|export.(targets|markdown)|engine.plan)|jsonc-parser/,
  },
  { name: 'project', test: /src.project.(trust|write)\.ts/ },
  // The markdown reader and its parser load only for markdown.
  { name: 'compiler', test: /src.(import[\\/](?!markdown)|export[\\/])/ },
];

const markAsCommonJs: Plugin = {
  name: 'mark-as-commonjs',
  generateBundle() {
    this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "commonjs" }\n' });
  },
};

// Most of a command's time goes to loading code, so there is little of it, in few files.
const NODE: UserConfig = {
  resolve: {
    alias: {
      ...alias,
      'ajv/dist/runtime/equal.js': here('node_modules/ajv/dist/runtime/equal.js'),
      './dialects.ts': here('src/workflow/mcp/arguments/dialects.node.ts'),
      // Its Node entry is CommonJS, of which the bundler can drop nothing.
      yaml: here('node_modules/yaml/browser/index.js'),
    },
  },
  ssr: { noExternal: true, external: EXTERNAL },
  build: {
    ssr: true,
    outDir: 'dist/node',
    target: 'node20',
    copyPublicDir: false,
    license,
    rolldownOptions: {
      input: { cli: here('src/cli/main.ts'), index: here('src/index.ts') },
      output: {
        // Node loads CommonJS in about a sixth less time, and `import` still finds its exports by name.
        format: 'cjs',
        entryFileNames: '[name].js',
        plugins: [markAsCommonJs],
        chunkFileNames: '[name]-[hash].js',
        codeSplitting: { groups: CHUNKS },
        // Functions keep their names, for stack traces.
        minify: {
          compress: { keepNames: { function: true, class: true } },
          mangle: { keepNames: true },
          codegen: { asciiOnly: true },
        },
      },
    },
  },
};

// These leave no state in a module, so they share a process. Loading the source anew takes longer than most of them.
const PURE_TESTS = 'test/{changes,engine,export,golden,import,policy,rehearsal,storage,workflow}/**/*.test.ts';
// These are pure too, but their random cases take too long for `npm run test:quick`.
const SLOW_PURE_TESTS = [
  'test/export/{order,text}.test.ts',
  'test/import/properties.test.ts',
  'test/import/markdown/exact.test.ts',
  'test/policy/inject.test.ts',
  'test/rehearsal/calls-in-place.test.ts',
  'test/workflow/meaning.test.ts',
];

export default defineConfig(({ mode }) => ({
  plugins: [
    react(),
    precompiledSchemas({
      workflow: readFileSync(here('schemas/workflow.schema.json'), 'utf8'),
      'run-plan': JSON.stringify(RunPlanSchema),
      'run-file': JSON.stringify(RunFileSchema),
    }),
    sharedWorker(here('src/editor/store/validate.worker.ts')),
    mode === 'web' ? staticPage : devApi(),
  ],
  resolve: { alias },
  ...({ node: NODE, web: WEB }[mode] ?? EDITOR),
  server: { host: '127.0.0.1' },
  worker: { format: 'es' },
  test: {
    // The default leaves a core idle, which on two cores is half of them.
    maxWorkers: '100%',
    projects: [
      { extends: true, test: { name: 'pure', include: [PURE_TESTS], exclude: SLOW_PURE_TESTS, isolate: false } },
      { extends: true, test: { name: 'pure-slow', include: SLOW_PURE_TESTS, isolate: false } },
      { extends: true, test: { name: 'isolated', include: ['test/**/*.test.{ts,tsx}'], exclude: [PURE_TESTS] } },
    ],
    setupFiles: ['test/support/setup.ts'],
    // Many tests start processes, and two files run at once.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
