import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, it } from 'vitest';
import { agentSetups, setUpAgent } from '../../src/operations/setup.ts';
import { useProject } from '../mcp/support/project.ts';
import { PLAYED_AGENTS } from '../runs/agent-sessions.ts';
import { FILE } from '../runs/support.ts';
import { command } from '../support/audit.ts';
import { CLI } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';

const project = useProject();

/** Runs the command that the agent's settings give for a recorded event. */
function fireHook(path, event) {
  const [entry] = project.readJson(path).hooks[event.hook_event_name];
  const input = JSON.stringify({ ...event, session_id: 'one', cwd: project.root });
  const options = { input, cwd: project.root, env: project.env, encoding: 'utf8' };
  return spawnSync('bash', ['-c', (entry.hooks?.[0] ?? entry).command], options);
}

it.each(['codex', 'gemini', 'copilot'])('the hooks for %s guard a run, and do nothing without Runsheet', async (id) => {
  const { events } = PLAYED_AGENTS[id];
  const { path } = await setUpAgent(project.root, id);
  expect(fireHook(path, events.beforeShell)).toMatchObject({ status: 0, stdout: '' });

  symlinkSync(CLI, join(project.env.PATH, 'runsheet'));
  project.write(FILE, workflowOf('start>tests tests>end', [command('tests', { command: 'false', required: true })]));
  await project.run(['export', FILE, '--target', 'agent-skill']);
  fireHook(path, events.invocation);
  expect(JSON.parse(fireHook(path, events.stop).stdout).decision).toBe('block');
});

it('keeps all else in the file, says what to approve, and changes nothing the second time', async () => {
  const path = '.gemini/settings.json';
  const own = { hooks: [{ type: 'command', command: 'lint' }] };
  project.write(
    path,
    `{\r\n\t// Ours\r\n\t"theme": "dark",\r\n\t"hooks": { "AfterAgent": [${JSON.stringify(own)}] }\r\n}\r\n`,
  );
  expect((await project.run(['setup', 'gemini'])).stdout).toMatch(
    /^Added .* to \.gemini\/settings\.json.*trust this folder/s,
  );
  const text = project.read(path);
  expect(text).toContain('{\r\n\t// Ours\r\n\t"theme": "dark",\r\n');
  expect(parse(text).hooks.AfterAgent).toMatchObject([own, { hooks: [{ name: 'runsheet' }] }]);
  expect((await project.run(['setup', 'gemini'])).stdout).toContain('already has');
  expect(project.read(path)).toBe(text);
  expect(agentSetups(project.root).flatMap(({ id, hasHooks }) => (hasHooks ? id : []))).toEqual(['gemini']);
});

it('leaves the lines before its own as they are, with their comments', async () => {
  const path = '.gemini/settings.json';
  const own = '{ "hooks": [{ "type": "command", "command": "lint" }] }';
  project.write(path, `{\n  "hooks": {\n    "BeforeTool": [\n      ${own} // Ours, for lint\n    ],\n  }\n}\n`);
  await setUpAgent(project.root, 'gemini');
  expect(project.read(path)).toContain(`\n      ${own}, // Ours, for lint\n      {\n        "hooks": [\n`);
  expect(project.read(path)).toContain('\n    ],\n    "BeforeAgent": [\n');
});

it('removes a byte-order mark, with which Codex runs no hook', async () => {
  const { path } = await setUpAgent(project.root, 'codex');
  const text = project.read(path);
  project.write(path, `\uFEFF${text}`);
  expect(agentSetups(project.root)[0]).toMatchObject({ id: 'codex', hasHooks: false });
  await setUpAgent(project.root, 'codex');
  expect(project.read(path)).toBe(text);
});

it.each([
  ['{"hooks": ', 'not valid JSON'],
  ['{"hooks": []}', '"hooks" must be an object'],
  ['{"hooks": {"Stop": {}}}', '"hooks.Stop" must be a list'],
  ['{"hooks": {}} // Ours', 'Codex runs no hook from a file that has a comment'],
  ['{"hooks": {}, "hooks": {}}', 'twice'],
])('leaves the file %s as it is', async (text, cause) => {
  project.write('.codex/hooks.json', text);
  await expect(setUpAgent(project.root, 'codex')).rejects.toThrow(cause);
  expect(project.read('.codex/hooks.json')).toBe(text);
});

it('names the agents that can be set up', async () => {
  await expect(setUpAgent(project.root, 'cursor')).rejects.toThrow('Use one of: codex, gemini, copilot.');
});
