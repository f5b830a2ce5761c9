// Builds dist/: the editor, the Node side, the script and bytecode of the quick commands, and the package's types.
import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'vite';

function node(...args) {
  const { status } = spawnSync(process.execPath, args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

for (const mode of ['production', 'node', 'quick']) await build({ mode, logLevel: 'warn' });
// A global install that links to this folder must still start after a rebuild.
chmodSync('dist/node/cli.js', 0o755);
node(join(import.meta.dirname, 'keep-bytecode.mjs'));
const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
node(join(typescript, 'bin/tsc'), '--project', 'tsconfig.types.json');
