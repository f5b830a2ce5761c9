import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { submitReport } from '../../src/runs/report.ts';
import { forEach, workflowWithLimits } from '../engine/support.ts';
import { useProject } from '../mcp/support/project.ts';
import { EVENTS, echoHook, FILE, hooked, install, latestRun, SILENT, START, sessionOf } from '../runs/support.ts';
import { CLI } from '../support/sandbox.ts';
import { step } from '../support/workflows.ts';

const project = useProject();

function putOnPath(name, script) {
  writeFileSync(join(project.env.PATH, name), `#!/bin/sh\n${script}\n`);
  chmodSync(join(project.env.PATH, name), 0o755);
}

it.each(['step', 'hook', 'run', 'history'])('%s has help with an example', async (command) => {
  expect(await project.run([command, '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(`Example:\n.*runsheet ${command}`),
  });
});

it.each([
  ['', EVENTS.stop, 'An option is missing'],
  ['Stop --protocol 2 --workflow sample', EVENTS.stop, 'Update Runsheet'],
  ['Stop --protocol 1 --workflow sample', 'text', "not an agent's event"],
  ['Stop --protocol 1 --workflow sample', { session_id: '../../x' }, 'not valid'],
  ['Stop --protocol 1 --workflow other', EVENTS.stop, 'Export the workflow into it again'],
  ['Stop --protocol 1 --workflow sample', EVENTS.stop, 'is damaged'],
])('hook %s tells the user of a fault of its own, and refuses nothing', async (args, event, message) => {
  project.write('.runsheet/tracked/sample.json', '<<<<<<< HEAD');
  const result = await project.run(['hook', ...args.split(' ')], { input: JSON.stringify(event) });
  expect(result.code).toBe(0);
  expect(JSON.parse(result.stdout)).toEqual({ systemMessage: expect.stringContaining(message) });
});

it('history shows one run in full, with its items, attempts, reasons and second tries', async () => {
  const nodes = [forEach('all', 'The files'), step('a', 'prompt', { prompt: 'Try' }, { onFailure: true })];
  await install(
    project,
    workflowWithLimits('start>all all.each>a a>all a.failure>a*1 all.done>b', nodes, { tracking: true }),
  );
  const report = (node, rest) =>
    submitReport(project.root, 'sample.one', { node, input: [], pass: [], fail: [], ...rest });
  await report('start');
  await report('all', { output: 'x' });
  await report('a', { failed: true, reason: 'Offline' });
  await report('a', { output: 'one\ntwo' });
  await report('b', { failed: true, reason: 'No room' });
  await report('b', { retry: true });
  const { stdout } = await project.run(['history', (await latestRun(project)).id]);
  expect(stdout).toContain('Reported: start → all (1 item) → a (failed) → a → b (failed)');
  expect(stdout).toMatch(/failed: a \(item 1 of 1, [\d.]+ m?s\)\n {4}reason: Offline\n/);
  expect(stdout).toMatch(/done: a \(item 1 of 1, attempt 2, [\d.]+ m?s\)\n {4}output: one\n {6}two\n/);
  expect(stdout).toMatch(/Resumed .*, after: "b" failed. No room/);
});

it('hook approves a plain report of its own run, and no other command', async () => {
  await install(project, hooked([]));
  const answerTo = (command) => sessionOf(project).send('beforeBash', { tool_input: { command } });
  const { answer } = await answerTo(`runsheet step sample.one a --output 'it'\\''s $(x); y' --input "a=b c"`);
  expect(answer.hookSpecificOutput.permissionDecision).toBe('allow');
  const tails = ['; id', '&& id', '| sh', '> x', '$(id)', '"$(id)"', '"`id`"', '\nid', "\\'; id; \\'", "'", '*'];
  for (const command of [
    'runsheet trust x',
    'runsheet step sample.two a',
    ...tails.map((tail) => `runsheet step sample.one a ${tail}`),
  ]) {
    expect(await answerTo(command), command).toEqual(SILENT);
  }
});

it("step finds the run from a subfolder, even from a worktree's own copy of the export", async () => {
  await install(project, hooked([]));
  await sessionOf(project).walk('start');
  for (const path of ['.claude/skills/sample/runsheet-plan.json', '.runsheet/exports/sample.claude-skill.json']) {
    project.write(`tree/${path}`, project.read(path));
  }
  mkdirSync(join(project.root, 'tree/src'));
  await submitReport(join(project.root, 'tree/src'), 'sample.one', { node: 'a', input: [], pass: [], fail: [] });
  expect((await latestRun(project)).done).toEqual(['start', 'a']);
});

it('export warns while runsheet cannot be found', async () => {
  project.write(FILE, hooked([]));
  expect((await project.run(['export', FILE])).stderr).toContain('EXPORT_RUNSHEET_NOT_FOUND');
  putOnPath('runsheet', '');
  expect((await project.run(['export', FILE])).stderr).toBe('');
});

it('run exports, and starts a claude that can report although runsheet is not installed', async () => {
  project.write(FILE, hooked([]));
  putOnPath('claude', 'printf "%s|" "$@"; runsheet step sample.one start; exit 7');
  const { code, stdout } = await project.run(['run', FILE, '--fast', 'New York', '$HOME']);
  expect([code, stdout]).toEqual([7, expect.stringContaining('/sample --fast "New York" $HOME|Next: `a`')]);
  expect(project.exists('.claude/skills/sample/SKILL.md')).toBe(true);
});

it('run says why it cannot start', async () => {
  project.write(FILE, hooked([echoHook('log', START, 'log', { required: true })]));
  expect(await project.run(['run', FILE])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/runsheet trust.*was not started/s),
  });
  await project.run(['trust', FILE]);
  expect((await project.run(['run', FILE])).stderr).toMatch(/add the server "everything".*was not started/s);
  project.write('.mcp.json', { mcpServers: { everything: { command: 'node' } } });
  expect((await project.run(['run', FILE])).stderr).toMatch(/runsheet trust everything.*was not started/s);
  project.trustAll();
  expect(await project.run(['run', FILE])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('claude could not be started: it is not on the PATH'),
  });
});

it('history is empty at first, and shows one run by its id', async () => {
  expect(await project.run(['history', '--json'])).toMatchObject({ code: 0, stdout: '[]\n' });
  await install(project, hooked([]));
  await sessionOf(project).walk('start', 'a');
  expect((await project.run(['history', (await latestRun(project)).id])).stdout).toContain('Reported: start → a');
  expect((await project.run(['history', 'nope'])).code).toBe(2);
});

it('a hook that was idle fires once a new export names its tool', async () => {
  const logOn = (tool) => hooked([echoHook('log', { event: 'afterTool', tool })]);
  await install(project, logOn('Edit'));
  const claude = sessionOf(project);
  await claude.walk('start');
  expect(await claude.send('afterRead')).toEqual(SILENT);
  await install(project, logOn('Read'));
  expect((await claude.send('afterRead')).answer.systemMessage).toContain('"log" passed');
});

it('an idle hook loads one small file besides the entry', async () => {
  await install(project, hooked([]));
  await sessionOf(project).walk('start');
  await sessionOf(project).send('beforeBash');
  project.write('list.cjs', "process.on('exit', () => console.log(Object.keys(require.cache).join('\\n')));");
  const args = ['-r', './list.cjs', CLI, 'hook', 'PreToolUse', '--protocol', '1', '--workflow', 'sample'];
  const input = JSON.stringify({ ...EVENTS.beforeRead, session_id: 'one' });
  const loaded = execFileSync(process.execPath, args, { cwd: project.root, env: project.env, input, encoding: 'utf8' });
  expect(loaded.match(/dist.node.[a-z]+/g).map((path) => path.slice(10))).toEqual(['cli', 'idle']);
});
