import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { isolatedEnv } from './sandbox.ts';

// Runsheet reads MCP config from the home folder and can start `claude`: no test may see the real ones.
const home = mkdtempSync(join(tmpdir(), 'runsheet-home-'));
// These name an agent's own folder, or the session of one that has started the tests.
for (const name of Object.keys(process.env)) {
  if (/^(?:CLAUDE|CODEX|COPILOT|GEMINI)_/.test(name)) delete process.env[name];
}
const { PATH } = process.env;
Object.assign(process.env, isolatedEnv(home));
afterAll(() => {
  rmSync(home, { recursive: true, force: true });
  // The next file in this process finds its programs there.
  process.env.PATH = PATH;
});

// For scripts/coverage.mjs. Node hands this variable to every process that a test starts.
if (process.env.RUNSHEET_COVERAGE) process.env.NODE_V8_COVERAGE = process.env.RUNSHEET_COVERAGE;
