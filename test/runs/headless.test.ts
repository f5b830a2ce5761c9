import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import {
  apiError,
  ask,
  awaitTask,
  bash,
  crash,
  endTurn,
  hang,
  installFakeClaude,
  isAlive,
  refusedByRule,
  report,
  say,
} from '../support/fake-claude.ts';
import { shipping, writeTrusted } from '../support/launches.ts';
import { createSandbox } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';
import { FILE, historyOf, latestRun } from './support.ts';

const plain = (rest) => workflowOf('start>work work>end', [], rest);
const toQuestion = [report('start'), report('work'), ask('Ship it?', ['Yes', 'No'])];

async function projectWith(workflow, script, options) {
  const project = createSandbox();
  onTestFinished(project.remove);
  await writeTrusted(project, workflow);
  installFakeClaude(project, script, options);
  const headless = (...flags) => project.run(['run', '--headless', ...flags, FILE]);
  return { ...project, headless, log: () => readFileSync(join(project.home, 'claude.log'), 'utf8') };
}

it('completes with an answer, prints progress and a summary, and exports nothing', async () => {
  const project = await projectWith(shipping(), [
    say('Hello.\n::error::no'),
    awaitTask(),
    ...toQuestion,
    report('gate'),
  ]);
  project.write('fixed', '');
  const { code, stdout } = await project.headless(
    '--answer',
    'ship=yes',
    '--agent-arg=--model',
    '--agent-arg',
    'haiku',
  );
  expect(stdout).toContain('> Hello.\n> ::error::no\n');
  expect(stdout).toMatch(/done: work.*answer: Ship it\? Yes.*done: gate/s);
  expect(stdout).toMatch(/Summary\n.*gate\n.*Steps: \d\. Time: [\d.]+ m?s\. Cost: \$0\.0054\.\nThe run \w+ completed/s);
  expect(code).toBe(0);
  expect(project.log()).toContain('"--model","haiku"]');
  expect(await historyOf(project)).toMatchObject([{ status: 'completed', workflow: { file: FILE } }]);
  expect(project.exists('.claude')).toBe(false);
  expect(readdirSync(join(project.root, '.runsheet/runs/launches'))).toEqual([]);
});

it('exits 1 after a failing gate although the agent exits 0, and --json prints the run as history does', async () => {
  const project = await projectWith(shipping(), [...toQuestion, report('gate')]);
  const { code, stdout, stderr } = await project.headless('--json', '--answer', 'ship=Yes');
  expect([code, JSON.parse(stdout)]).toEqual([1, await historyOf(project)]);
  expect(stderr).toMatch(/failed: gate.*did not complete/s);
});

it.each([
  [
    'a question with no answer',
    toQuestion,
    'failed',
    /step ship has no answer to "Ship it\?".*--answer ship=LABEL.*Yes, No/,
  ],
  [
    'a question in text with no answer',
    [report('start'), report('work'), endTurn('Ship it?')],
    'failed',
    /--answer ship=/,
  ],
  ['a question of its own', [report('start'), ask('Which one?', ['A', 'B'])], 'failed', /question "Which one\?"/],
  ['a permission prompt', [report('start'), bash('echo > made')], 'failed', /allow Bash: echo > made/],
  ['a refusal by a rule', [report('start'), refusedByRule('rm x'), hang()], 'failed', /refused Bash: rm x/],
  ['a crash', [crash('Out of memory')], 'interrupted', /exited with code 3\. Out of memory/],
  ['an error of the API', [apiError()], 'interrupted', /Invalid API key/],
])('%s is named, and exits 1', async (_case, script, status, reason) => {
  const project = await projectWith(shipping(), script);
  expect(await project.headless()).toMatchObject({ code: 1, stderr: expect.stringMatching(reason) });
  expect(await latestRun(project)).toMatchObject({ status, reason: expect.stringMatching(reason) });
  expect(project.exists('made')).toBe(false);
});

it('answers a question in text, and one that the agent has reworded', async () => {
  const inText = await projectWith(shipping(), [
    report('start'),
    report('work'),
    endTurn('Ship it?'),
    report('ship --branch No'),
  ]);
  expect((await inText.headless('--answer', 'ship=No')).code).toBe(0);
  expect(inText.log()).toContain('is: No');

  const reworded = [report('start'), ask('Shall I ship?', ['No', 'Yes']), report('ship --branch No')];
  expect((await (await projectWith(shipping(), reworded)).headless('--answer', 'ship=No')).code).toBe(0);
});

it('an untracked workflow is tracked, so an agent that stops early fails the run, which can be resumed', async () => {
  const project = await projectWith(plain(), [report('start'), endTurn('All is well.')]);
  expect(await project.headless()).toMatchObject({ code: 1, stderr: expect.stringMatching(/finished.*All is well/) });
  installFakeClaude(project, [report('start'), report('work')]);
  expect((await project.headless('--resume', (await latestRun(project)).id)).code).toBe(0);
  expect(await historyOf(project)).toMatchObject([{ status: 'completed', resumed: [{}] }]);
});

it('SIGTERM ends every process, and leaves a run that can be resumed', async () => {
  const project = await projectWith(plain(), [report('start'), hang()]);
  const child = project.start(['run', '--headless', FILE]);
  child.stdout.on('data', (chunk) => String(chunk).includes('Working.') && child.kill('SIGTERM'));
  expect(await once(child, 'exit')).toEqual([143, null]);
  expect(project.read('pids').split(' ').filter(isAlive)).toEqual([]);
  expect(await latestRun(project)).toMatchObject({ status: 'interrupted', reason: expect.stringContaining('SIGTERM') });
  installFakeClaude(project, [report('start'), report('work')]);
  expect((await project.run(['run', '--headless', FILE, '--resume'])).code).toBe(0);
});

it('a time limit interrupts the run, also before its first report', async () => {
  const project = await projectWith(plain(), [hang()]);
  expect(await project.headless('--timeout', '0.5')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('time limit of 0.5 s'),
  });
  installFakeClaude(project, [report('start'), report('start'), report('work')]);
  expect((await project.run(['run', '--headless', FILE, '--resume'])).code).toBe(0);
});

it('bad usage and a missing sign-in are said before any work', async () => {
  const project = await projectWith({ ...shipping(), inputs: [{ name: 'base', required: true }] }, []);
  for (const [flags, message] of [
    [['--answer', 'shop=Yes'], 'Did you mean ship?'],
    [['--answer', 'ship=Perhaps'], 'Use one of: Yes, No'],
    [[], '--input base=VALUE'],
  ]) {
    expect(await project.headless(...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect((await project.run(['run', FILE, '--headless'])).stderr).toContain('before the file');
  expect((await project.run(['run', '--json', FILE])).stderr).toContain('--json needs --headless');
  installFakeClaude(project, [], { signedIn: false });
  expect(await project.headless()).toMatchObject({ code: 1, stderr: expect.stringContaining('claude auth login') });
  expect(await historyOf(project)).toEqual([]);
});

it('a run in the terminal exits 1 if it has failed, and an earlier failure does not count', async () => {
  const project = await projectWith(plain({ tracking: true }), []);
  const claudeRuns = (line) => writeFileSync(join(project.env.PATH, 'claude'), `#!/bin/sh\n${line}\nexit 0`);
  claudeRuns('runsheet step sample.one start; runsheet step sample.one work --failed --reason Broken');
  expect(await project.run(['run', FILE])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/has failed.*Broken/),
  });
  claudeRuns('');
  expect((await project.run(['run', FILE])).code).toBe(0);
});
