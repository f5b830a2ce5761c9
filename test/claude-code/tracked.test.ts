// The main tracked cases in a real Claude Code. They run only with RUNSHEET_CLAUDE; see CONTRIBUTING.md.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { echoHook, historyOf, install, latestRun, outcomesOf, realServers } from '../runs/support.ts';
import { command, withWire } from '../support/audit.ts';
import { reviewBlock, shipping } from '../support/calls.ts';
import { workflowOf } from '../support/workflows.ts';
import { bash, CLAUDE, call, claudeProject, play, report } from './support.ts';

const check = (name, line) => command(name, { command: line, required: true });

async function gatedProject() {
  const project = claudeProject();
  const wires = 'start>work work>lint lint>tests tests>end tests.failure>fix fix>tests';
  const checks = [check('lint', 'test ! -e untidy'), check('tests', 'test -e fixed')];
  await install(project, withWire(workflowOf(wires, checks), 'fix>tests', { maxIterations: 2 }), {});
  return project;
}

describe.runIf(CLAUDE)('in Claude Code', () => {
  it('an early stop is refused, and the run completes once its gate passes', async () => {
    const project = await gatedProject();
    const script = [report('start'), report('work'), 'Finished.', bash('touch fixed'), report('fix')];
    const received = await play(project, script, { allow: ['Bash(touch:*)'] });
    expect(received[2]).toMatch(/tests.*failed/);
    expect(received[2]).toContain('runsheet step sample fix');
    expect(received[3]).toMatch(/Stop hook.*fix/s);
    expect((await latestRun(project)).status).toBe('completed');
  });

  it('one report counts for a straight run, and the log of a failed gate is read with no prompt', async () => {
    const project = claudeProject();
    const gate = check('tests', 'seq 5000; echo in the middle; seq 5000; false');
    const workflow = workflowOf('start>look look>work work>tests tests>end tests.failure>fix fix>end', [gate]);
    await install(project, workflow, {});
    const received = await play(project, [report('start'), report('work'), bash('grep -r middle .runsheet/runs/logs')]);
    expect(received[2]).toContain('Whole log: ');
    expect(received[3]).toContain('.log:in the middle');
    expect((await latestRun(project)).steps[1]).toMatchObject({ nodeId: 'look', reportedWith: 'work' });
  });

  it('a report needs no session id', async () => {
    const project = await gatedProject();
    project.write('fixed', '');
    await play(project, [bash('runsheet step sample start'), 'Finished.', bash('runsheet step sample work')]);
    const history = await historyOf(project);
    expect(history.map(({ status, unwatched }) => [status, unwatched])).toEqual([['completed', undefined]]);
  });

  it('a fix that breaks an earlier check fails the run', async () => {
    const project = await gatedProject();
    const script = [report('start'), report('work'), bash('touch fixed untidy'), report('fix')];
    await play(project, script, { allow: ['Bash(touch:*)'] });
    expect(await latestRun(project)).toMatchObject({ status: 'failed', reason: expect.stringContaining('lint') });
  });

  it('a called gate fails into the path of its caller, and the run completes once it passes', async () => {
    const project = claudeProject();
    project.write('.runsheet/workflows/review.json', reviewBlock());
    await install(project, shipping(), {});
    const [assess, again] = [report('check/assess'), report('check/assess --visit 2')];
    const script = [report('start'), assess, 'Finished.', bash('touch main'), report('fix'), again, report('ship')];
    const received = await play(project, script, { allow: ['Bash(touch:*)'] });
    expect(received[2]).toMatch(/`check\/tests`.*failed.*Next: `fix`/s);
    expect(received[3]).toMatch(/Stop hook.*fix/s);
    expect((await latestRun(project)).status).toBe('completed');
  });

  it('an agent that keeps stopping leaves a failed run', async () => {
    const project = await gatedProject();
    await play(project, [report('start'), report('work')]);
    expect((await latestRun(project)).status).toBe('failed');
  });

  it('a resumed session is still guarded', async () => {
    const project = await gatedProject();
    project.write('fixed', '');
    await play(project, [report('start'), report('work --wait')]);
    expect((await latestRun(project)).status).toBe('interrupted');
    const received = await play(project, ['Finished.', report('work')], { prompt: 'Continue.', resume: true });
    expect(received[1]).toMatch(/Stop hook.*work/s);
    expect((await latestRun(project)).status).toBe('completed');
  });

  it.each([
    ['passes', 'Writing', true],
    ['fails', 'Something else', false],
  ])('a tool call waits for a required hook that %s', async (_outcome, expected, isWritten) => {
    const project = claudeProject();
    const rule = { value: '{{result}}', is: 'contains', to: expected };
    const hook = echoHook('audit', { event: 'beforeTool', tool: 'Write' }, 'Writing', { required: true, expect: rule });
    const { everything } = realServers(project);
    await install(project, workflowOf('start>work work>end', [], { mcpHooks: [hook] }), { everything });
    const write = call('Write', { file_path: join(project.root, 'notes.md'), content: 'Notes' });
    await play(project, [report('start'), write, report('work')], { allow: ['Write'] });
    const run = await latestRun(project);
    expect(project.exists('notes.md')).toBe(isWritten);
    expect([run.status, ...outcomesOf(run)]).toEqual(
      isWritten ? ['completed', 'audit passed'] : ['failed', 'audit failed'],
    );
  });
});
