// What a report takes from files, and what its reply shows.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { command, forEach, workflowWithLimits } from '../engine/support.ts';
import { createSandbox } from '../support/sandbox.ts';
import { step } from '../support/workflows.ts';
import { FILE, install, latestRun, sessionOf } from './support.ts';

async function begin(wires, nodes, rest) {
  const project = createSandbox();
  onTestFinished(project.remove);
  await install(project, workflowWithLimits(wires, nodes, { schemaVersion: '1.5.0', ...rest }), {});
  return { project, claude: sessionOf(project) };
}

it('a failed command shows its start, its end and its whole masked log, and a passing one a line', async () => {
  const count = 'printf "%s\\n" {1..50000}';
  const script = `echo 'FAIL "first"'; ${count}; echo "key $KEY"; ${count}; echo 1 failed; test -e fixed`;
  const gate = command('gate', { command: script, required: true, env: { KEY: '{{inputs.password}}' } });
  const { project, claude } = await begin('start>gate gate>end gate.failure>fix fix>gate*2', [gate], {
    inputs: [{ name: 'password' }],
  });
  const { stdout } = await claude.step('start', '--input', 'password=tr0ub4dor-and-3');
  expect(stdout).toMatch(/```\nFAIL "first"\n1\n.*left out.*50000\n1 failed\n```\nWhole log: /s);
  expect(stdout.length).toBeLessThan(4000);
  const log = readFileSync(/Whole log: (.*)/.exec(stdout)[1], 'utf8');
  expect([log.split('\n').length, log.includes('tr0ub4dor')]).toEqual([100_004, false]);

  project.write('fixed', '');
  const passed = await claude.step('fix');
  expect(passed.stdout).toMatch(/^Runsheet ran `gate`: it passed\.\nThe run is complete/);
});

it('a result comes from a file, but not from a hidden one', async () => {
  const use = command('use', { command: 'printf %s "$TEXT" > copy', required: true, env: { TEXT: '{{steps.a}}' } });
  const { project, claude } = await begin('start>a a>use use>end', [use]);
  project.write('.env', 'private');
  project.write('result.md', "\uFEFFIt's\r\n$long\r\n");
  await claude.walk('start');
  expect(await claude.step('a', '--output-file', '.env')).toMatchObject({ stderr: expect.stringContaining('hidden') });
  await claude.walk('a --output-file result.md');
  expect(project.read('copy')).toBe("It's\n$long");
});

it('a resumed run says which results it lacks, and what may be done already', async () => {
  const nodes = [command('gate', { command: 'true', required: true }), step('c', 'prompt', { prompt: '{{steps.a}}' })];
  const { project, claude } = await begin('start>a a>gate gate>b b>c c>end', nodes);
  // The run shows as interrupted once Claude Code's process has gone.
  project.env.CLAUDE_PID = String(spawnSync(process.execPath, ['--version']).pid);
  await claude.walk('start', 'a');
  writeFileSync(join(project.env.PATH, 'claude'), '#!/bin/sh\nrunsheet step "sample.$2" start', { mode: 0o755 });
  const { stdout } = await project.run(['run', FILE, '--resume']);
  expect(stdout).toMatch(/does not have the results of `a`.*may be done already.*`b`, then `c`/s);
});

it('a resumed run gives no list of nulls for a for-each whose results the agent had kept', async () => {
  const use = step('b', 'prompt', { prompt: '{{steps.all}}' });
  const nodes = [forEach('all', 'the files'), command('gate', { command: 'true', required: true }), use];
  const { project, claude } = await begin('start>all all.each>a a>all all.done>gate gate>b b>end', nodes);
  project.env.CLAUDE_PID = String(spawnSync(process.execPath, ['--version']).pid);
  await claude.walk('start', 'all --output ["x","y"]', 'a --visit 1', 'a --visit 2');
  writeFileSync(join(project.env.PATH, 'claude'), '#!/bin/sh\nrunsheet step "sample.$2" start', { mode: 0o755 });
  const { stdout } = await project.run(['run', FILE, '--resume']);
  expect(stdout).toContain('does not have the results of `a`, `all`.');
  expect(stdout).not.toContain('null');
});

it('a report in a for-each reads the results of early items only when the list ends', async () => {
  const { project, claude } = await begin('start>all all.each>a a>all all.done>end', [forEach('all', 'the files')], {
    tracking: true,
  });
  project.write('early', 'EARLY');
  project.write('long', 'long text '.repeat(30_000));
  await claude.walk('start', 'all --output [1,2,3,4]', 'a --output-file early', 'a --output-file long');
  const files = readdirSync(project.home, { recursive: true }).map((name) => join(project.home, name));
  const early = files.filter((path) => statSync(path).isFile() && readFileSync(path, 'utf8').includes('"EARLY"'));
  expect(early).toHaveLength(1);
  writeFileSync(early[0], 'damaged');

  await claude.walk('a');
  await claude.step('a');
  expect(await latestRun(project)).toMatchObject({ status: 'failed', reason: expect.stringContaining('damaged') });
});

it('a command with a condition runs only after --begin, and a rule skips a step with no report', async () => {
  const onlyIf = { condition: 'It is needed' };
  const afterFailure = { rule: { value: '{{steps.mark.outcome}}', is: 'equals', to: 'failed' } };
  const nodes = [
    command('mark', { command: 'echo > marked', required: true }, { onlyIf }),
    step('fix', 'prompt', {}, { onlyIf: afterFailure }),
  ];
  const { project, claude } = await begin('start>mark mark>fix fix>end', nodes);
  expect((await claude.step('start')).stdout).toMatch(/judge the condition of `mark`.* mark --begin/);
  expect(project.exists('marked')).toBe(false);
  expect((await claude.step('mark', '--begin')).stdout).toMatch(/it passed\.\nRunsheet skipped `fix`.*is complete/s);
  expect(project.exists('marked')).toBe(true);
});
