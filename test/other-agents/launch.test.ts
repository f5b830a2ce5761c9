// Headless runs in each real agent. They run only where a variable names the agent; see CONTRIBUTING.md.
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { FILE, historyOf } from '../runs/support.ts';
import { shipping, writeTrusted } from '../support/launches.ts';
import { createSandbox } from '../support/sandbox.ts';
import { startModel } from './models.ts';
import { REAL_AGENTS } from './support.ts';

vi.setConfig({ testTimeout: 300_000 });

const AGENT_ARGS = {
  codex: ['--skip-git-repo-check', '--dangerously-bypass-hook-trust'],
  gemini: ['--model=stand-in'],
  copilot: ['--trust-folder'],
};

/** `runsheet` is not installed here, so the agent finds only the one that has started it. */
async function projectWith(id, script) {
  const { program, format, prepare } = REAL_AGENTS[id];
  const project = createSandbox();
  onTestFinished(project.remove);
  symlinkSync(program, join(project.env.PATH, id));
  await writeTrusted(project, shipping());
  await project.run(['setup', id]);
  const received = [];
  const { env } = prepare(project, await startModel(format, script, received), { isApproved: true });
  rmSync(join(project.home, '.profile'), { force: true });
  const TMPDIR = join(project.root, '../tmp');
  mkdirSync(TMPDIR);
  Object.assign(project.env, { PATH: `${project.env.PATH}:/usr/bin:/bin`, TMPDIR, ...env });
  const flags = ['--headless', '--agent', id, ...AGENT_ARGS[id].map((arg) => `--agent-arg=${arg}`)];
  return { ...project, received, headless: (...words) => project.run(['run', ...flags, ...words]) };
}

describe.each(Object.keys(REAL_AGENTS))('%s, started by Runsheet,', (id) => {
  const { program, shell } = REAL_AGENTS[id];
  const report = (words) => shell(`runsheet step sample ${words}`);

  it.runIf(program)('exits 1 at a failing gate, and 0 once the run is resumed', async () => {
    // In Codex, a command runs only when a report names it.
    const gate = id === 'codex' ? [report('gate')] : [];
    const resume = (input) => report(`start --resume ${/--resume (\w{8})/.exec(input)[1]}`);
    const script = [
      report('start'),
      report('work'),
      report('ship --branch Yes'),
      ...gate,
      'It failed.',
      resume,
      ...gate,
    ];
    const project = await projectWith(id, script);
    const failed = await project.headless('--answer', 'ship=Yes', FILE);
    expect(failed).toMatchObject({ code: 1, stdout: expect.stringMatching(/failed: gate.*> It failed\./s) });
    expect(project.received[0]).toContain('answer at the step ship: Yes');

    project.write('fixed', '');
    expect((await project.headless(FILE, '--resume')).code).toBe(0);
    const [run, ...others] = await historyOf(project);
    expect([run.status, run.unwatched, others]).toEqual(['completed', undefined, []]);
  });

  // Codex has a sandbox in place of permissions.
  it.runIf(program && id !== 'codex')('fails at a call that is not allowed', async () => {
    const project = await projectWith(id, [report('start'), shell('touch made')]);
    const { code, stderr } = await project.headless(FILE);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/refused \w+: touch made/)]);
    expect(project.exists('made')).toBe(false);
  });
});
