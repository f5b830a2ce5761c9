// Builds dist/: the editor, its static build, the Node side, and the package's types.
import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'vite';

for (const mode of ['production', 'web', 'node']) await build({ mode, logLevel: 'warn' });
// A global install that links to this folder must still start after a rebuild.
chmodSync('dist/node/cli.js', 0o755);
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
const { status } = spawnSync(process.execPath, [tsc, '--project', 'tsconfig.types.json'], { stdio: 'inherit' });
process.exitCode = status ?? 1;
