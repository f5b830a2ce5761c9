import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { isolatedEnv } from './sandbox.ts';

// Runsheet reads MCP config from the home folder and can start `claude`: no test may see the real ones.
const home = mkdtempSync(join(tmpdir(), 'runsheet-home-'));
for (const name of ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'COPILOT_HOME', 'GEMINI_CLI_HOME']) delete process.env[name];
const { PATH } = process.env;
Object.assign(process.env, isolatedEnv(home));
afterAll(() => {
  rmSync(home, { recursive: true, force: true });
  // The next file in this process finds its programs there.
  process.env.PATH = PATH;
});

// For scripts/coverage.mjs. Node hands this variable to every process that a test starts.
if (process.env.RUNSHEET_COVERAGE) process.env.NODE_V8_COVERAGE = process.env.RUNSHEET_COVERAGE;
