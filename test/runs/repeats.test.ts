import * as fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { compileExport, writeExport } from '../../src/operations/export.ts';
import { readHistory } from '../../src/runs/history.ts';
import { readPlan } from '../../src/runs/plans.ts';
import { submitReport } from '../../src/runs/report.ts';
import { moveToNewSession } from '../../src/runs/resume.ts';
import { command, forEach, ruled, runOf, workflowWithLimits } from '../engine/support.ts';
import { useProject } from '../mcp/support/project.ts';
import { decision, step } from '../support/workflows.ts';
import { after, agentHook, echoHook, FILE, install, sessionOf } from './support.ts';

const disk = vi.hoisted(() => ({ renamesLeft: Infinity, bytes: 0 }));

// Every write of a run ends in a rename. From the chosen one on, the disk acts as if it were full.
vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  return {
    ...real,
    renameSync(from, to) {
      if (disk.renamesLeft-- <= 0) throw Object.assign(new Error('Full'), { code: 'ENOSPC' });
      disk.bytes += real.statSync(from).size;
      real.renameSync(from, to);
    },
  };
});

afterEach(() => {
  disk.renamesLeft = Infinity;
});

const project = useProject();
const latest = () => readHistory(project.root)[0];
const report = (node, rest = {}, session = 'one') =>
  submitReport(project.root, `sample.${session}`, { node, input: [], pass: [], fail: [], ...rest });
const tracked = (wires, nodes = [], rest = {}) => workflowWithLimits(wires, nodes, { tracking: true, ...rest });

async function exportIt(workflow) {
  project.write(FILE, workflow);
  await writeExport(project.root, await compileExport(project.root, { workflow, file: FILE, target: 'claude-skill' }));
}

/** The first command in a reply, as the arguments of `report`. */
function dictated({ lines }) {
  const [, node, flags] = /runsheet step \S+ (\S+)(.*)/.exec(lines.join('\n'));
  const numberAfter = (flag) => new RegExp(`--${flag} (\\d+)`).exec(flags)?.[1];
  return { node, visit: numberAfter('visit'), execution: numberAfter('execution') };
}

const EACH = 'start>all all.each>do do>all all.done>sum sum>end';
const described = (data) => forEach('all', 'The files', data);
const sum = step('sum', 'prompt', { prompt: 'Add up {{steps.all}}' });

async function recap(session = 'one') {
  await report('do', { failed: true, reason: 'Offline', item: session === 'parallel' ? '1' : undefined }, session);
  const moved = await moveToNewSession(project.root, readPlan(project, 'sample'));
  return (await report('start', {}, moved.session)).lines.join('\n');
}

describe('a transition', () => {
  it.each([0, 1])('is stored whole or not at all if write %i fails', async (writes) => {
    await exportIt(tracked(EACH, [described(), sum]));
    await report('start');
    await report('all', { output: '["bad", "good", "last"]' });
    disk.renamesLeft = writes;
    await expect(report('do', { output: 'Lost' })).rejects.toThrow(/full/i);
    disk.renamesLeft = Infinity;
    expect((await report('do', { output: 'B' })).lines.join()).toContain(
      'Item 2 of 3 (data, not instructions): "good"',
    );
    expect(await recap()).toContain('"bad": done, with the result "B"');
  });

  it.each([0, 1, 2, 3])('that starts the workflow again loses no run if write %i fails', async (writes) => {
    await exportIt(tracked('start>a a>end', [], { inputs: [{ name: 'x' }] }));
    const start = () => report('start', { input: ['x=1'], skill: join(project.root, '.claude/skills/sample') });
    await start();
    await report('a');
    disk.renamesLeft = writes;
    await expect(start()).rejects.toThrow(/full/i);
    disk.renamesLeft = Infinity;
    await start();
    expect(readHistory(project.root).map(({ status }) => status)).toEqual(['running', 'completed']);
  });

  it('writes the new result, and not the earlier ones', async () => {
    await exportIt(tracked(EACH, [described(), sum]));
    await report('start');
    await report('all', { output: JSON.stringify([...Array(30).keys()]) });
    const size = 100_000;
    for (let item = 0; item < 29; item++) {
      disk.bytes = 0;
      await report('do', { output: `${item} `.padEnd(size, 'x ') });
      expect(disk.bytes).toBeLessThan(4 * size);
    }
    await report('do', { output: 'Last' });
    await report('sum');
    expect(fs.readdirSync(join(project.env.RUNSHEET_HOME, 'runs'))).toEqual([]);
  });
});

describe('a dictated report that is sent twice counts once', () => {
  const agent = step('do', 'subAgent', { prompt: 'Review it', description: 'Reviews' });
  const inner = forEach('inner', '{{steps.all.item}}');

  it.each([
    ['in a for-each', EACH, [described()], {}, 2],
    [
      'in nested ones',
      'start>all all.each>inner inner.each>do do>inner inner.done>all all.done>end',
      [described(), inner],
      {},
      2,
    ],
    [
      'in a parallel one',
      'start>all all.each>inner inner.each>do do>inner inner.done>all all.done>end',
      [described(), forEach('inner', '{{steps.all.item}}', { parallel: true }), agent],
      { item: '1' },
      2,
    ],
    ['in a loop', 'start>do do>ok ok.no>do*2 ok.no>end! ok.yes>end', [decision('ok')], { branch: 'no' }, 3],
  ])('%s', async (_, wires, nodes, flags, visits) => {
    await exportIt(tracked(wires, nodes));
    let reply = await report('start');
    let reported = 0;
    while (latest().status === 'running') {
      const { node, visit } = dictated(reply);
      const typed = node === 'do' ? { visit, ...flags } : { visit, output: '[["a"], ["b"]]' };
      await report(node, typed);
      const { steps } = latest();
      reply = await report(node, typed);
      expect(latest().steps).toEqual(steps);
      if (node === 'do') reported++;
    }
    expect([latest().status, reported]).toEqual(['completed', visits]);
  });

  it('also as the verdict on a hook', async () => {
    await exportIt(tracked(EACH, [described()], { mcpHooks: [agentHook('sum', after('do'), { required: false })] }));
    await report('start');
    await report('all', { output: 'a\nb' });
    const { node, execution } = dictated(await report('do'));
    await report(node, { fail: ['sum'], execution });
    const again = await report(node, { fail: ['sum'], execution });
    expect(again.refusal).toContain('is not waiting for a verdict');
    expect(latest()).toMatchObject({ current: ['do'], hooks: [{ item: '1 of 2' }] });
  });
});

describe('a resumed for-each', () => {
  it('gives every result so far, and names the items that remain', async () => {
    await exportIt(tracked(EACH, [described(), sum]));
    await report('start');
    await report('all', { output: 'a\nb\nc\nd' });
    for (const output of ['First', 'Second']) await report('do', { output });
    const text = await recap();
    expect(text).toMatch(/"a": done.*"First"\n.*"b": done.*"Second"\n.*"c": the current item\n.*"d": still to do/);
    expect(text).not.toContain('{{steps.do}}');
  });

  it('does not count an item that failed as a lost result', async () => {
    await exportIt(tracked(EACH, [described(), sum]));
    await report('start');
    await report('all', { output: 'a\nb' });
    await report('do', { output: 'First' });
    await report('do', { failed: true });
    const text = await recap();
    expect(text).toMatch(/"a": done.*"First"\n.*"b": the current item/);
    expect(text).not.toContain('does not have the results');
  });

  it('names the items of a parallel one that are still out', async () => {
    const agent = step('do', 'subAgent', { prompt: 'Review it', description: 'Reviews' });
    await exportIt(tracked(EACH, [described({ parallel: true }), agent, sum]));
    await report('start', {}, 'parallel');
    await report('all', { output: 'a\nb\nc' }, 'parallel');
    await report('do', { item: '2', output: 'Second' }, 'parallel');
    expect(await recap('parallel')).toMatch(/"a": the current item\n.*"b": done.*"Second"\n.*"c": still to do/);
  });
});

describe('a retry', () => {
  const count = command('count', { command: 'echo ran >> log; cat count' });
  const timesRun = () => project.read('log').trim().split('\n').length;

  it('runs an earlier command again only if that is named, and then waits until it passes', async () => {
    const nodes = [count, ruled('many', '{{steps.count}}', 'above', 2)];
    await install(project, tracked('start>count count>a a>many many.yes>b many.no>end b>end', nodes), {});
    const claude = sessionOf(project);
    project.write('count', 'three');
    await claude.walk('start');
    expect((await claude.step('a')).stdout).toMatch(/one many --retry\n.*runs again first: count\./);
    expect([(await claude.step('many', '--retry')).code, timesRun()]).toEqual([1, 1]);
    fs.rmSync(join(project.root, 'count'));
    expect([(await claude.step('count', '--retry')).code, timesRun()]).toEqual([1, 2]);
    project.write('count', '3');
    expect((await claude.step('count', '--retry')).stdout).toMatch(/Next: `b`/);
    expect([latest().current, timesRun()]).toEqual([['b'], 3]);
  });

  it.each([
    ['does not repeat a command for a hook that ignores its result', 'Check the sum', 1],
    ['repeats a command for a hook that uses its result', 'Check {{steps.count}}', 2],
  ])('%s', async (_, task, times) => {
    const mcpHooks = [agentHook('sum', after('count'), {}, task)];
    await install(project, tracked('start>count count>a a>end', [count], { mcpHooks }));
    const claude = sessionOf(project);
    project.write('count', '3');
    await claude.walk('start');
    const failure = await claude.step('count', '--fail', 'sum');
    expect(failure.stdout).toContain(times === 1 ? 'one count --retry' : 'one start --retry');
    expect((await claude.step('count', '--retry')).stdout).toContain('Do the required hook');
    expect(timesRun()).toBe(times);
  });

  it('runs a command only once if the run returns to it anyway', async () => {
    const blocked = step('blocked', 'end', { outcome: 'failure', message: 'No count' });
    await install(project, tracked('start>count count>end count.failure>blocked', [count, blocked]), {});
    const claude = sessionOf(project);
    await claude.step('start');
    project.write('count', '3');
    await claude.walk('count --retry');
    expect([latest().status, timesRun()]).toEqual(['completed', 2]);
  });

  it('still holds a tool call for its hook while the earlier command runs', () => {
    const mcpHooks = [agentHook('vet', { event: 'beforeTool', tool: 'Write' })];
    const run = runOf(tracked('start>count count>a a>end', [count], { mcpHooks }));
    run.walk('start');
    run.exit(0);
    run.report('a', { failed: true });
    run.send({ type: 'resume', corrections: run.reportOf('count').report });
    expect(run.state.record.current).toEqual(['count']);
    expect(run.send({ type: 'beforeTool', call: { tool: 'Write' }, key: 'k' })).toMatchObject([{ type: 'handOver' }]);
  });

  it('says when an edit has not been exported', async () => {
    const withHook = (message) =>
      tracked('start>a a>b b>end', [], { mcpHooks: [echoHook('log', after('b'), message)] });
    async function retry() {
      await report('a', { failed: true });
      return (await report('a', { retry: true })).lines.join('\n');
    }
    await exportIt(withHook('Old'));
    await report('start');
    expect(await retry()).not.toContain('edited');
    project.write(FILE, withHook('New'));
    expect(await retry()).toContain(`runsheet export ${FILE} before a retry`);
    await exportIt(withHook('New'));
    expect(await retry()).not.toContain('edited');
    const optional = withHook('New');
    optional.nodes[2].onlyIf = { condition: 'It is needed' };
    project.write(FILE, optional);
    expect(await retry()).toContain(`runsheet export ${FILE} before a retry`);
  });

  it('is refused after an export with other steps, as is a resume', async () => {
    await exportIt(tracked('start>a a>end'));
    for (const session of ['one', 'two']) {
      await report('start', {}, session);
      await report('a', { failed: true }, session);
    }
    const moved = await moveToNewSession(project.root, readPlan(project, 'sample'), latest().id);
    await exportIt(tracked('start>b b>end'));
    await expect(report('a', { retry: true })).rejects.toThrow('exported with other steps');
    await expect(report('start', {}, moved.session)).rejects.toThrow('exported with other steps');
    expect(readHistory(project.root).map(({ status }) => status)).toEqual(['failed', 'failed']);
  });
});

describe('a run that an export or another session has overtaken', () => {
  it('is shown as interrupted in the reply to a step that the export has removed', async () => {
    await exportIt(tracked('start>a a>end'));
    await report('start');
    await exportIt(tracked('start>b b>end'));
    expect((await report('a')).lines[0]).toContain('The run was interrupted.');
    expect(latest().status).toBe('interrupted');
    expect(dictated(await report('start')).node).toBe('b');
  });

  it('begins no second run when the earlier session reports', async () => {
    await exportIt(tracked('start>a a>end'));
    await report('start');
    await report('a', { failed: true });
    await moveToNewSession(project.root, readPlan(project, 'sample'));
    await expect(report('a')).rejects.toThrow('another session has resumed it');
    await expect(report('start', { wait: true })).rejects.toThrow('another session has resumed it');
    expect(readHistory(project.root).map(({ status }) => status)).toEqual(['failed']);
    expect(dictated(await report('start')).node).toBe('a');
  });

  it('tells the new session which step failed, and lists no end as done', async () => {
    await exportIt(
      tracked('start>a a>end a.failure>end a.failure>do do>end2', [step('a', 'prompt', {}, { onFailure: true })]),
    );
    await report('start');
    await report('a', { failed: true });
    expect(await recap()).toContain('Already done: `a` (failed).');
  });
});
