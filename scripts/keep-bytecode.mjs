// Exports each template through quick.cjs, so that V8 compiles all that an export needs, and keeps that bytecode.
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runnerImport } from 'vite';

const here = (path) => join(import.meta.dirname, '..', path);
const { module } = await runnerImport(here('src/cli/quick/load.ts'));
const templates = readdirSync(here('public/templates')).map((name) => here(`public/templates/${name}`));

// An export looks for servers in the project and the home folder, and a build has no business with the real ones.
const scratch = mkdtempSync(join(tmpdir(), 'runsheet-build-'));
for (const name of ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'COPILOT_HOME', 'GEMINI_CLI_HOME']) delete process.env[name];
for (const name of ['HOME', 'USERPROFILE', 'APPDATA', 'XDG_CONFIG_HOME', 'RUNSHEET_HOME']) process.env[name] = scratch;
process.chdir(scratch);

const { run, script, bytecodeFile } = module.loadQuick(here('dist/node'));
process.stdout.write = () => true;
process.stderr.write = () => true;
await run(['export', '--stdout', ...templates]);
writeFileSync(bytecodeFile, script.createCachedData());
process.chdir(tmpdir());
rmSync(scratch, { recursive: true });
