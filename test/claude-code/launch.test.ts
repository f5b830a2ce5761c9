// Headless runs, and runs from the editor, in a real Claude Code. They run only with RUNSHEET_CLAUDE.
import { once } from 'node:events';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { FILE, historyOf, latestRun } from '../runs/support.ts';
import { isAlive } from '../support/fake-claude.ts';
import { serveEditor, shipping, writeTrusted } from '../support/launches.ts';
import { createSandbox } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';
import { bash, CLAUDE, call, report, startModel } from './support.ts';

const options = ['Yes', 'No'].map((label) => ({ label, description: label }));
const question = call('AskUserQuestion', {
  questions: [{ question: 'Ship it?', header: 'Ship', multiSelect: false, options }],
});
const wholeRun = [report('start'), report('work'), question, report('gate')];
const longCommand = bash('sh wait.sh');
const ALLOW_SH = '--agent-arg=--allowedTools=Bash(sh:*)';

/** Claude Code has never been started in this project, as in CI. */
async function projectWith(script) {
  const project = createSandbox();
  onTestFinished(project.remove);
  symlinkSync(CLAUDE, join(project.env.PATH, 'claude'));
  Object.assign(project.env, {
    PATH: `${project.env.PATH}:/usr/bin:/bin`,
    ANTHROPIC_BASE_URL: await startModel(script, []),
    ANTHROPIC_API_KEY: 'none',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  });
  project.write('wait.sh', '(sleep 600 >/dev/null 2>&1 & echo $! > orphan); echo $$ > pid; exec sleep 600');
  await writeTrusted(project, shipping());
  return {
    ...project,
    headless: (...flags) => project.run(['run', '--headless', ...flags, FILE]),
    async commandPid() {
      await expect.poll(() => project.exists('pid') && project.read('pid'), { timeout: 60_000 }).toMatch(/\d+\n/);
      return project.read('pid').trim();
    },
  };
}

describe.runIf(CLAUDE)('started by Runsheet, Claude Code', () => {
  it('completes a headless run, and starts no server that is not trusted', async () => {
    const project = await projectWith(wholeRun);
    project.write('fixed', '');
    project.write('.mcp.json', { mcpServers: { cloned: { command: 'touch', args: ['started'] } } });
    const { code, stdout } = await project.headless('--answer', 'ship=Yes');
    expect([code, stdout]).toEqual([0, expect.stringMatching(/done: gate.*Cost: \$0\.\d+/s)]);
    expect(project.exists('started')).toBe(false);
    expect((await latestRun(project)).unwatched).toBeUndefined();
    const [{ revisions }] = JSON.parse((await project.run(['history', '--summary', '--json'])).stdout);
    // The model answers once for each turn of the script, and once more to close.
    const tokens = { output: 10 * (wholeRun.length + 1) };
    expect(revisions).toMatchObject([{ revision: expect.any(String), tokens }]);
  });

  it.each([
    ['a failing gate', wholeRun, ['--answer', 'ship=Yes'], /gate/],
    ['a question with no answer', wholeRun, [], /--answer ship=LABEL/],
    ['a call that needs permission', [report('start'), bash('touch fixed')], [], /allow Bash: touch fixed/],
  ])('fails a headless run at %s', async (_case, script, flags, reason) => {
    const project = await projectWith(script);
    expect(await project.headless(...flags)).toMatchObject({ code: 1, stdout: expect.stringContaining('Cost: $') });
    expect(await latestRun(project)).toMatchObject({ status: 'failed', reason: expect.stringMatching(reason) });
    expect(project.exists('fixed')).toBe(false);
  });

  it('runs only the reviewers of the review panel that were chosen', async () => {
    const labels = ['Security', 'Speed', 'Coverage', 'Docs'].map((label) => ({ label, description: label }));
    const pick = call('AskUserQuestion', {
      questions: [{ question: 'Which reviews do you want?', header: 'Reviews', multiSelect: true, options: labels }],
    });
    const reviews = [report('security --failed'), report('accessibility --skip'), report('docs')];
    const project = await projectWith([report('start'), pick, ...reviews, report('summarize')]);
    rmSync(join(project.root, FILE));
    await project.run(['new', 'review-panel', 'sample']);
    const gate = '.runsheet/workflows/test-gate.json';
    project.write(gate, project.read(gate).replace('npm test', 'true'));
    await project.run(['trust', FILE]);

    const { code, stdout } = await project.headless('--answer', 'pick=Security', '--answer', 'pick=Docs');
    expect([code, stdout]).toEqual([0, expect.stringContaining('skipped: Speed')]);
    const { steps } = await latestRun(project);
    expect(steps.filter(({ skipped }) => skipped).map(({ nodeId }) => nodeId)).toEqual([
      'speed',
      'coverage',
      'accessibility',
    ]);
  });

  it('is not started without a sign-in', async () => {
    const project = await projectWith([]);
    delete project.env.ANTHROPIC_API_KEY;
    expect(await project.headless()).toMatchObject({ code: 1, stderr: expect.stringContaining('is not signed in') });
  });

  it('is ended by the time limit', async () => {
    const project = await projectWith([report('start'), longCommand]);
    const { code, stderr } = await project.headless('--timeout', '8', ALLOW_SH);
    expect([code, stderr]).toEqual([1, expect.stringContaining('time limit')]);
    expect((await latestRun(project)).status).toBe('interrupted');
  });

  it('is ended by SIGTERM, and the run is resumed', async () => {
    const project = await projectWith([report('start'), longCommand, ...wholeRun]);
    const child = project.start(['run', '--headless', ALLOW_SH, FILE]);
    const pid = await project.commandPid();
    child.kill('SIGTERM');
    const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    expect([code, stdout]).toEqual([143, expect.stringContaining('Cost: $')]);
    expect([pid, project.read('orphan').trim()].filter(isAlive)).toEqual([]);
    project.write('fixed', '');
    expect((await project.run(['run', '--headless', '--answer', 'ship=Yes', FILE, '--resume'])).code).toBe(0);
    expect(await historyOf(project)).toMatchObject([{ status: 'completed', resumed: [{}] }]);
  });

  it.each([true, undefined])('continues a headless run in a terminal, with tracking %s', async (tracking) => {
    const stopsEarly = [report('start'), bash('touch refused')];
    const project = await projectWith([...stopsEarly, report('start'), report('work')]);
    project.write(FILE, workflowOf('start>work work>end', [], { tracking }));
    expect((await project.headless()).code).toBe(1);
    expect((await project.run(['run', '--agent-arg=--print', FILE, '--resume'])).code).toBe(0);
    expect(await historyOf(project)).toMatchObject([{ status: 'completed', resumed: [{}] }]);
  });

  it('asks in the editor, fails at the gate, and retries', async () => {
    const script = [
      report('start'),
      bash('touch allowed'),
      ...wholeRun.slice(1),
      'It failed.',
      report('start --retry'),
    ];
    const project = await projectWith(script);
    const editor = await serveEditor(project);
    await editor.start(shipping());
    expect(await editor.answer({ type: 'allow' })).toMatchObject({ summary: 'touch allowed' });
    expect(await editor.answer({ type: 'answers', answers: [['Yes']] })).toMatchObject({ type: 'questions' });
    const { id, runId } = await editor.until({ phase: 'idle' });
    expect([project.exists('allowed'), (await latestRun(project)).status]).toEqual([true, 'failed']);
    project.write('fixed', '');
    await editor.start(shipping(), { resume: runId });
    await editor.until({ id, phase: 'ended' });
    expect((await latestRun(project)).status).toBe('completed');
  });

  it('is stopped in the editor, with its command', async () => {
    const project = await projectWith([report('start'), longCommand]);
    const editor = await serveEditor(project);
    await editor.start(shipping());
    await editor.answer({ type: 'allow' });
    const pid = await project.commandPid();
    await editor.request('launches/stop', {});
    expect([isAlive(pid), (await latestRun(project)).status]).toEqual([false, 'interrupted']);
  });
});
