// An opened skill keeps its file name, which may differ from the name of its runs.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it } from 'vitest';
import { readEvent } from '../../src/runs/agents/claude/events.ts';
import { invokesWorkflow } from '../../src/runs/recognise.ts';
import { workflowFileOf } from '../../src/runs/workflow-file.ts';
import { createSandbox } from '../support/sandbox.ts';
import { EVENTS, FILE } from './support.ts';

const TEXT = '---\nname: Release it\nallowed-tools: Bash(make:*)\n---\n\n1. Build it.\n2. Ship it.\n';

let project: ReturnType<typeof createSandbox> | undefined;
afterEach(() => {
  project?.remove();
  project = undefined;
});

it.each([
  ['.claude/commands/ship_it.md', 'ship-it'],
  ['.claude/commands/git/ship_it.md', 'git-ship-it'],
  ['.claude/skills/Ship_It/SKILL.md', 'ship-it'],
  ['.claude/skills/ship-it/SKILL.md', 'ship-it'],
])('%s has one plan, and keeps its pre-approvals', { timeout: 90_000 }, async (path, name) => {
  project = createSandbox();
  project.write(path, TEXT);
  await project.run(['migrate', path, '-o', FILE]);
  project.write(FILE, { ...project.readJson(FILE), tracking: true });
  expect((await project.run(['export', FILE])).code).toBe(0);

  const files = readdirSync(join(project.root), { recursive: true, encoding: 'utf8' });
  expect(files.filter((file) => /runsheet-plan|tracked.+json/.test(file))).toHaveLength(1);
  expect(workflowFileOf(project.root, name)).toBe(FILE);

  const event = { ...EVENTS.beforeBash, session_id: 'one', cwd: project.root, tool_input: { command: 'make all' } };
  const hook = /runsheet (hook PreToolUse[^;]*);/.exec(project.read(path))[1];
  await project.run(['step', `${name}.one`, 'start']);
  const { stdout } = await project.run(hook.split(' '), { input: JSON.stringify(event) });
  expect(JSON.parse(stdout).hookSpecificOutput.permissionDecision).toBe('allow');
});

it.each([
  ['/ship_it now', 'ship-it', true],
  ['/team:Ship_It', 'ship-it', true],
  ['/git:commit', 'git-commit', true],
  ['ship_it', 'ship-it', false],
  ['/ship_it_all', 'ship-it', false],
])('the prompt %s starts %s: %s', (prompt, name, expected) => {
  const event = readEvent('UserPromptSubmit', { session_id: 'one', prompt });
  expect(invokesWorkflow(event, { name, session: 'one' })).toBe(expected);
});
