import { describe, expect, it } from 'vitest';
import { exportWorkflow } from '../../src/export/index.ts';
import { exported } from '../export/support.ts';
import { after, before, echoHook } from '../runs/support.ts';
import { decision, step } from '../support/workflows.ts';
import { command, forEach, runOf, workflowWithLimits } from './support.ts';

const decisions = ['ok', 'more'].map(decision);

describe('a loop limit', () => {
  it.each([
    ['on the way back', 'start>pick pick>do do>ok ok.no>fix fix>do*2 ok.yes>more more.yes>pick more.no>end', 'pick '],
    ['on the branch', 'start>pick pick>do do>ok ok.no>fix*2 fix>do ok.yes>more more.yes>pick more.no>end', 'pick '],
    ['with the same head', 'start>do do>ok ok.no>fix fix>do*2 ok.yes>more more.yes>do more.no>end', ''],
  ])('%s counts for each round of the outer loop, as the export says', (_, wires, pick) => {
    const workflow = workflowWithLimits(wires, decisions);
    const run = runOf(workflow);
    const task = `${pick}do ok.no fix do ok.no fix do`;
    run.walk(`start ${task} ok.yes more.yes ${task} ok.yes more.yes ${task}`);
    expect(run.state.record.steps.slice(-2).map(({ attempt }) => attempt)).toEqual([2, 3]);
    expect(['do', 'fix'].map((name) => run.plan.steps.find(({ id }) => id === name).loop.attempts)).toEqual([3, 2]);
    // The agent is not sent to a third fix, whose report would fail the run.
    expect(run.walk('ok.no')).toBe('');
    expect(run.state.record.reason).toContain('limit of 2');
    const limit = wires.includes('fix>do*2') ? 'up to 3 attempts' : 'at most 2 times';
    expect(exportWorkflow(workflow).files[0].text).toContain(`${limit} in each round of the outer loop`);
  });

  it('is not renewed by a loop beside it', () => {
    const branches = ['a', 'b', 'c'].map((id) => ({ id, label: id, condition: id }));
    const run = runOf(
      workflowWithLimits('start>s s.a>x x>s*1 s.b>y y>s*1 s.c>end', [step('s', 'switch', { branches })]),
    );
    run.walk('start s.a x s.b y s.a');
    expect(run.state.record.status).toBe('failed');
  });

  it('that is reached leads to the wire for that case', () => {
    const run = runOf(workflowWithLimits('start>do do>ok ok.no>do*1 ok.no>help! ok.yes>end help>end', decisions));
    expect(run.walk('start do ok.no do ok.no help')).toBe('do ok do ok help');
    expect(run.state.record.status).toBe('completed');
  });

  it.each([
    ['a way out', 'test.failure>fix fix>test*3 fix>help!', 'help'],
    ['a way out after two steps', 'test.failure>fix fix>tidy tidy>test*3 tidy>help!', 'help'],
    ['no way out', 'test.failure>fix fix>tidy tidy>test*3', ''],
  ])('of 3 with %s allows three fixes, each of them tested', (_, loop, next) => {
    const workflow = workflowWithLimits(`start>test test>end ${loop}`, [command('test'), command('tidy')]);
    const run = runOf(workflow);
    run.walk('start');
    let fixes = 0;
    for (; run.exit(1) === 'fix'; fixes++) if (run.walk('fix') === 'tidy') run.exit(0);
    expect([fixes, run.state.record.current.join()]).toEqual([3, next]);
    expect(run.plan.steps.find(({ id }) => id === 'fix').loop.attempts).toBe(3);
    const { text } = exportWorkflow(workflow).files[0];
    expect(/at most 3 times; after that, \W*(\w+)\W* instead/.exec(text)?.[1] ?? '').toBe(next);
  });

  it('with a way out counts the fixes for two checks together', () => {
    const wires = 'start>lint lint>test test>end lint.failure>fix test.failure>fix fix>lint*2 fix>help!';
    const run = runOf(workflowWithLimits(wires, [command('lint'), command('test')]));
    run.walk('start');
    const path = [run.exit(1), run.walk('fix'), run.exit(0), run.exit(1), run.walk('fix'), run.exit(1)];
    expect(path.join(' ')).toBe('fix lint test fix lint help');
  });

  it('with a way out keeps the last round of a loop that checks nothing', () => {
    const run = runOf(workflowWithLimits('start>ok ok.yes>a ok.no>a a>ok*1 a>end!', decisions));
    expect(run.walk('start ok.yes a ok.no a')).toBe('ok a ok a');
  });

  it('that has failed the run is renewed when the run is resumed', () => {
    const run = runOf(workflowWithLimits('start>do do>ok ok.no>do*1 ok.yes>end', decisions));
    run.walk('start do ok.no do ok.no');
    run.send({ type: 'resume' });
    expect(run.state.record.current).toEqual(['do']);
  });
});

describe('a join', () => {
  const fed = 'start>a start>b a>j b>j b>ok ok.no>b ok.yes>end j>end';

  it.each(['start a b j ok.no b ok.yes', 'start a b ok.no b j ok.yes', 'start b ok.no b ok.yes a j'])(
    'that a loop feeds runs once: %s',
    (steps) => {
      const run = runOf(workflowWithLimits(fed, decisions));
      run.walk(steps);
      expect(run.state.record.status).toBe('completed');
    },
  );

  it('runs again in a loop that comes round through it', () => {
    const run = runOf(
      workflowWithLimits('start>a start>b a>j b>j b>more more.no>b j>ok ok.no>a ok.yes>end', decisions),
    );
    expect(run.walk('start a b more.yes j ok.no a').split(' ').at(-1)).toBe('j');
  });
});

describe('a for-each', () => {
  const over = (items, wires, nodes, rest) => {
    const run = runOf(workflowWithLimits(`start>list list>all ${wires}`, nodes, rest));
    run.walk('start');
    run.report('list', { output: typeof items === 'string' ? items : JSON.stringify(items) });
    return run;
  };
  const simple = 'all.each>do do>all all.done>sum sum>end';
  const all = (data, envelope) => forEach('all', '{{steps.list}}', data, envelope);
  const sum = command('sum', { env: { ALL: '{{steps.all}}' } });
  const logged = (run) => run.state.record.hooks.map(({ parameters }) => parameters.message);

  it('takes every item, also a repeated one, with its hooks, and lists the results', () => {
    const mcpHooks = [echoHook('log', after('do'), '{{steps.all.index}}:{{steps.all.item}}')];
    const run = over('a\r\nb\r\n\r\na\r\n', simple, [all(), sum], { mcpHooks });
    run.report('do', { output: 'A' });
    expect(run.state.record.items).toEqual({ all: { number: 2, count: 3 } });
    for (const output of ['B', 'C']) run.report('do', { output });
    expect(logged(run)).toEqual(['1:a', '2:b', '3:a']);
    expect(run.commands()[0].env.ALL).toBe('["A","B","C"]');
    expect(run.state.record.steps.at(-1).item).toBe('3 of 3');
  });

  it('takes a single number as one line', () => {
    expect(over('42', simple, [all()]).state.values['items-all']).toEqual(['42']);
  });

  it('passes over an empty list', () => {
    expect(over([], simple, [all(), sum]).commands()[0].env.ALL).toBe('[]');
  });

  it.each([
    [[1, 2, 3], 'It has 3 items, but its limit is 2'],
    ['["a", "b"', 'It must be a JSON list'],
    ...['{"a": 1}', '{\n"a": 1', 'null', 'true', '"a"'].map((output) => [output, 'It must be a JSON list']),
  ])('begins nothing of %j, and takes its failure path if it has one', (items, reason) => {
    expect(over(items, simple, [all({ maxItems: 2 })]).state.record.reason).toContain(reason);
    const run = over(items, `${simple} all.failure>narrow`, [all({ maxItems: 2 }, { onFailure: true })]);
    expect(run.state.record.current).toEqual(['narrow']);
  });

  it('has the agent report a list that is only described', () => {
    const run = runOf(workflowWithLimits(`start>all ${simple}`, [forEach('all', 'The open issues')]));
    run.walk('start');
    expect(run.report('all')).toContain('needs --output, with the list');
    run.report('all', { output: '["x", "y"]' });
    expect(run.walk('do do')).toBe('do sum');
  });

  it('counts a limit for each item, and shows one item nothing of the last', () => {
    const wires = 'all.each>do do>ok ok.no>fix fix>do*1 ok.yes>note note>all all.done>end';
    const run = over([1, 2, 3], wires, [all(), ...decisions, command('note', { env: { FIX: '{{steps.fix?}}' } })]);
    const notes = ['first', undefined, 'third'].map((output) => {
      if (output) run.walk('do ok.no');
      if (output) run.report('fix', { output });
      run.walk('do ok.yes');
      const [{ env }] = run.commands();
      run.exit(0);
      return env.FIX;
    });
    expect([notes, run.state.record.status]).toEqual([['first', '', 'third'], 'completed']);
  });

  it('nests', () => {
    const wires = 'all.each>inner inner.each>do do>inner inner.done>all all.done>sum sum>end';
    const run = over([{ of: [1, 2] }, { of: [] }, { of: [3] }], wires, [
      all(),
      forEach('inner', '{{steps.all.item.of}}'),
      sum,
    ]);
    for (const output of 'xy') run.report('do', { output });
    expect(run.state.record.done).not.toContain('inner');
    run.report('do', { output: 'z' });
    expect(run.commands()[0].env.ALL).toBe('[["x","y"],[],["z"]]');
  });

  it('ends a round only when all paths of its body are through', () => {
    const wires = 'all.each>a all.each>ok a>j ok.yes>j ok.no>all j>all all.done>end';
    const run = over([1, 2], wires, [all(), ...decisions]);
    expect(run.walk('ok.no a j a ok.yes j')).toBe('a j a+ok ok j');
    expect(run.state.record.status).toBe('completed');
  });

  it('stops where a path leaves its body', () => {
    const run = over([1, 2, 3], 'all.each>ok ok.no>all ok.yes>sum all.done>sum sum>end', [all(), ...decisions]);
    expect(run.walk('ok.no ok.yes sum')).toBe('ok sum');
    expect(run.state.record.status).toBe('completed');
  });

  it('fails on a failing item, and is resumed at that item', () => {
    const run = over([1, 2, 3], simple, [all()]);
    run.walk('do');
    run.report('do', { failed: true, reason: 'Broken' });
    expect(run.state.record.reason).toBe('"do" failed on item 2 of 3. Broken');
    run.send({ type: 'resume' });
    expect(run.walk('do do')).toBe('do sum');
  });

  it('does not let one item make up for the required command of another', () => {
    const run = over([1, 2], 'all.each>c c>all c.failure>all all.done>end', [all(), command('c', { required: true })]);
    run.exit(1);
    run.exit(0);
    expect(run.state.record.reason).toContain('"c" failed on item 1');
  });

  it('in parallel fires the hooks of all items first, and takes their reports in any order', () => {
    const mcpHooks = [before('do'), after('do')].map((when) =>
      echoHook(when.event, when, `${when.event[0]}{{steps.all.item}}`),
    );
    const nodes = [all({ parallel: true }), sum, step('do', 'prompt', {}, { onFailure: true })];
    const run = over([1, 2, 3], `${simple} do.failure>all`, nodes, { mcpHooks });
    run.report('do', { item: 3, output: 'C' });
    expect(run.report('do', { item: 3, output: 'D' })).toContain('expected for item 3');
    expect(run.report('do', { output: 'Whose?' })).toContain('needs --item');
    run.report('do', { item: 2, failed: true, reason: 'No' });
    run.report('do', { output: 'A' });
    expect(logged(run)).toEqual(['b1', 'b2', 'b3', 'a3', 'a2', 'a1']);
    expect(run.commands()[0].env.ALL).toBe('["A","No","C"]');
  });
});

it('gives each of 2,000 cases that lead back to their switch a loop of its own', () => {
  const ids = Array.from({ length: 2000 }, (_, index) => `case${index}`);
  const branches = [...ids, 'done'].map((id) => ({ id, label: id, condition: id }));
  const wires = ids.map((id) => `menu.${id}>${id} ${id}>menu*1`).join(' ');
  const workflow = workflowWithLimits(`start>menu menu.done>end ${wires}`, [step('menu', 'switch', { branches })]);
  expect(exported(workflow).entry).toContain('back to `menu` (at most once');
  const run = runOf(workflow);
  expect(run.walk('start menu.case7 case7 menu.case8 case8')).toBe('menu case7 menu case8 menu');
  run.report('menu.case7');
  expect(run.state.record.reason).toBe('The loop from "case7" has reached its limit of 1.');
});
