import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { expect, it, vi } from 'vitest';
import { exportWorkflow } from '../../src/export/index.ts';
import { dataPath } from '../../src/project/data-path.ts';
import { sharedRoot } from '../../src/project/worktrees.ts';
import { readEvent } from '../../src/runs/agents/claude/events.ts';
import { isReport } from '../../src/runs/recognise.ts';
import { isTooSlowToMatch, matchesCall, unmatchablePart } from '../../src/workflow/tool-patterns.ts';
import { useProject } from '../mcp/support/project.ts';
import { step } from '../support/workflows.ts';
import { EVENTS, hooked } from './support.ts';

const project = useProject();
const call = (tool_name, tool_input = {}) => ({ ...EVENTS.beforeBash, tool_name, tool_input });

it.each([
  ["--output 'it''s $(x); y'", true],
  ['--output "plain words"', true],
  ...["\\'; id; \\'", "'a’; id; ‘b'", '"$(id)"', '@splat', '(id)', '; id', '`\nid'].map((tail) => [tail, false]),
])('in PowerShell, a report with %j is approved: %s', (tail, expected) => {
  const command = `runsheet step sample.one a ${tail}`;
  const event = { ...EVENTS.beforePowerShell, session_id: 'one', tool_input: { command } };
  expect(isReport(readEvent('PreToolUse', event), { name: 'sample', session: 'one' })).toBe(expected);
});

it.each([
  ['Bash(git add:*)', call('Bash', { command: 'git add .' }), true],
  ['Bash(git add:*)', call('Bash', { command: 'git add' }), true],
  ['Bash(git add:*)', call('Bash', { command: 'git addendum' }), false],
  ['Bash(git add:*)', call('Bash', { command: 'git add . && id' }), false],
  ['Bash(git add:*)', call('PowerShell', { command: 'git add .' }), false],
  ['Bash', call('Bash', { command: 'runsheet trust x' }), false],
  ['Bash', call('Bash', { command: 'ls', dangerouslyDisableSandbox: true }), false],
  ['mcp__db', call('mcp__db__query'), true],
  ['mcp__db', call('mcp__db2__query'), false],
  ['mcp__db__query', call('mcp__db__query_all'), false],
  ['Edit', call('Edit', { file_path: '/project/a.ts' }), true],
  ['Edit', call('Edit', { file_path: '/project/.claude/settings.json' }), false],
  ['Edit', { ...call('Edit', { file_path: '/project/a.ts' }), permission_mode: 'plan' }, false],
  ['Edit(src/**)', call('Edit', { file_path: '/project/a.ts' }), false],
  ['AskUserQuestion', call('AskUserQuestion'), false],
])('the rule %s, case %#', (rule, event, expected) => {
  expect(readEvent('PreToolUse', event).isPreApproved([rule])).toBe(expected);
});

it('warns of the settings that a question would end', () => {
  const slashCommandOptions = { model: 'haiku', allowedTools: 'Read, Edit(src/**)' };
  const ask = step('ask', 'askUserQuestion', { questionText: 'Which?', multiSelect: true });
  const problemsOf = (...shape) => exportWorkflow(hooked([], ...shape, { slashCommandOptions })).problems;
  expect(problemsOf('start>ask ask>end', [ask])).toMatchObject([
    { message: expect.stringContaining('the model haiku, the allowed tool Edit(src/**) when') },
  ]);
  expect(problemsOf('start>a a>end', [])).toEqual([]);
});

it.each([
  ['git push', true],
  ['cd x && CI=1 git  push origin', true],
  ['timeout -k 5 30s git push', true],
  ['NOTE="a b" /usr/bin/git push', true],
  ['git -C "my app" --no-pager push', true],
  ['until git push; do sleep 1; done', true],
  ['git -C push status', false],
  ['echo git push', false],
  ['git pushy', false],
  ['git status', false],
])('Bash(git push:*) on %j: %s', (command, expected) => {
  for (const tool of ['Bash', 'PowerShell']) {
    expect(matchesCall('Edit|Bash(git push:*)', tool, { command })).toBe(expected);
  }
});

it.each(['sudo', 'timeout 30', './bin/deploy'])('Bash(%s:*) matches what a longer pattern would look past', (lead) => {
  expect(matchesCall(`Bash(${lead}:*)`, 'Bash', { command: 'CI=1 sudo timeout 30 ./bin/deploy now' })).toBe(true);
});

it('reports the patterns that never match, or that no matcher could narrow down', () => {
  const sound = ['Task', 'Web(Fetch|Search)', 'Bash(git push:*), Edit', 'mcp__db', '(?!Read).*', 'Task(Create|Get)'];
  expect(sound.filter((pattern) => unmatchablePart(pattern) || isTooSlowToMatch(pattern))).toEqual([]);
  expect(['Read|Edit(*.ts)', 'bash', 'git push'].map(unmatchablePart)).toEqual(['Edit(*.ts)', 'bash', 'git push']);
  expect(() => matchesCall(String.raw`(?!x)(\w+_?)+y`, 'Read')).toThrow('too long');
});

it('shares nothing with a folder that only claims to be a worktree', () => {
  project.write('real/.git/worktrees/w/gitdir', join(project.root, 'tree/.git'));
  for (const name of ['tree', 'fake']) project.write(`${name}/.git`, 'gitdir: ../real/.git/worktrees/w\n');
  mkdirSync(join(project.root, 'tree/app'));
  expect(sharedRoot(join(project.root, 'tree/app'))).toBe(join(project.root, 'real/app'));
  expect(sharedRoot(join(project.root, 'fake'))).toBe(join(project.root, 'fake'));
});

it.runIf(process.platform === 'linux')('keeps the data folder where env-paths puts it', () => {
  vi.stubEnv('RUNSHEET_HOME', '');
  expect(dataPath()).toBe(envPaths('runsheet', { suffix: '' }).data);
});
