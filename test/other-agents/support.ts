// Runs a real Codex, Gemini CLI or Copilot CLI against a stand-in model, so it needs no account and costs nothing.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { FILE, install } from '../runs/support.ts';
import { CLI, createSandbox } from '../support/sandbox.ts';
import { GEMINI_CONTENT, OPENAI_CHAT, OPENAI_RESPONSES, startModel } from './models.ts';

function writeInHome({ home }, path, content) {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), typeof content === 'string' ? content : JSON.stringify(content));
}

/** `prepare` points the agent at the model, and returns its arguments and variables. */
export const REAL_AGENTS = {
  codex: {
    program: process.env.RUNSHEET_CODEX,
    format: OPENAI_RESPONSES,
    shell: (cmd) => ({ name: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
    mcp: (tool, input) => ({ namespace: 'mcp__my_srv', name: tool.replaceAll('-', '_'), input }),
    prepare(project, url, { isApproved, server }) {
      const config = [
        'model = "stand-in"',
        'model_provider = "local"',
        `model_providers.local = { name = "local", base_url = "${url}", wire_api = "responses" }`,
        // The scratch home is in /tmp, which the sandbox would leave open.
        'sandbox_workspace_write.exclude_slash_tmp = true',
        `projects.${JSON.stringify(project.root)}.trust_level = "trusted"`,
        server && `mcp_servers.my-srv = { command = "${server.command}", args = ${JSON.stringify(server.args)} }`,
      ];
      writeInHome(project, '.codex/config.toml', config.filter(Boolean).join('\n'));
      // Commands run in a login shell, which sets a PATH of its own.
      writeInHome(project, '.profile', `PATH=${project.env.PATH}:$PATH\n`);
      const approval = isApproved ? ['--dangerously-bypass-hook-trust'] : [];
      return { args: ['exec', '--skip-git-repo-check', ...approval, 'Go.'] };
    },
  },
  gemini: {
    program: process.env.RUNSHEET_GEMINI,
    format: GEMINI_CONTENT,
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    mcp: (tool, input) => ({ name: `mcp_my-srv_${tool}`, input }),
    prepare(project, url, { isApproved, server }) {
      writeInHome(project, '.gemini/trustedFolders.json', { [project.root]: 'TRUST_FOLDER' });
      writeInHome(project, '.gemini/settings.json', {
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        hooksConfig: { enabled: isApproved },
        mcpServers: server && { 'my-srv': server },
      });
      const env = { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'none' };
      return { args: ['--model', 'stand-in', '--yolo', '--prompt', 'Go.'], env };
    },
  },
  copilot: {
    program: process.env.RUNSHEET_COPILOT,
    format: OPENAI_CHAT,
    shell: (command) => ({ name: 'bash', input: { command, description: 'A step' } }),
    mcp: (tool, input) => ({ name: `my-srv-${tool}`, input }),
    prepare(_project, url, { isApproved }) {
      const env = { COPILOT_OFFLINE: 'true', COPILOT_PROVIDER_BASE_URL: url, COPILOT_MODEL: 'stand-in' };
      return { args: ['--allow-all-tools', ...(isApproved ? ['--trust-folder'] : []), '--prompt', 'Go.'], env };
    },
  },
};

/** A project with the workflow as both kinds of skill, the agent's hooks, and `runsheet` on the PATH. */
export async function agentProject(id, workflow, server) {
  const project = createSandbox();
  onTestFinished(project.remove);
  symlinkSync(CLI, join(project.env.PATH, 'runsheet'));
  await install(project, workflow, server ? { 'my-srv': server } : {});
  expect((await project.run(['export', FILE, '--target', 'agent-skill'])).code).toBe(0);
  expect((await project.run(['setup', id])).code).toBe(0);
  return project;
}

/** Plays the script, and returns what the model was sent before each of its turns. */
export async function play(id, project, script, { isApproved = true, server } = {}) {
  const { program, format, prepare } = REAL_AGENTS[id];
  const received = [];
  const { args, env } = prepare(project, await startModel(format, script, received), { isApproved, server });
  const TMPDIR = join(project.root, '../tmp');
  mkdirSync(TMPDIR, { recursive: true });
  const agent = spawn(program, args, {
    cwd: project.root,
    env: { ...project.env, PATH: `${project.env.PATH}:/usr/bin:/bin`, TMPDIR, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: 280_000,
  });
  const [stderr, [code]] = await Promise.all([text(agent.stderr), once(agent, 'close')]);
  if (code !== 0) throw new Error(`${id} exited with ${code}: ${stderr}`);
  return received;
}
