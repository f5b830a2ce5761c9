// Builds dist/: the editor, its static build, the Node side, and the package's types.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { build } from 'vite';

for (const mode of ['production', 'web', 'node']) await build({ mode, logLevel: 'warn' });
// A global install that links to this folder must still start after a rebuild.
chmodSync('dist/node/cli.js', 0o755);
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
const types = (...args) =>
  execFileSync(process.execPath, [tsc, ...args], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
rmSync('dist/types', { recursive: true, force: true });
types('--project', 'tsconfig.types.json');
// Declarations that the entry point does not reach may name packages that the package does not depend on.
const listing = types('--ignoreConfig', '--listFilesOnly', '--module', 'nodenext', 'dist/types/index.d.ts');
const reached = new Set(listing.split(/\r?\n/).map((file) => resolve(file)));
for (const file of readdirSync('dist/types', { recursive: true }).map((name) => resolve('dist/types', name))) {
  if (file.endsWith('.d.ts') && !reached.has(file)) rmSync(file);
}
