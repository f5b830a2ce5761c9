import { describe, expect, it } from 'vitest';
import { chosenOptions } from '../../src/engine/chosen-options.ts';
import { needsNoAgent } from '../../src/engine/plan.ts';
import { expandCalls } from '../../src/workflow/calls/expand.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { decision, hookOn, step, workflowOf } from '../support/workflows.ts';
import { command, forEach, ruled, runOf, workflowWithLimits } from './support.ts';

const rule = (value, is, to) => ({ onlyIf: { rule: { value, is, to } } });
const IF_DEEP = rule('{{inputs.depth}}', 'equals', 'deep');
const JUDGED = { onlyIf: { condition: 'It is needed' } };
const inputs = [{ name: 'depth' }];
const before = (nodeId) => ({ ...hookOn(nodeId, 'before'), when: { event: 'beforeStep', nodeId } });

function started(workflow, values = {}) {
  const run = runOf(workflow);
  run.report('start', { inputs: new Map(Object.entries(values)) });
  return run;
}
const currentOf = (run) => run.state.record.current.join('+');
const skippedIn = (run) => run.state.record.steps.filter(({ skipped }) => skipped).map(({ nodeId }) => nodeId);

describe('a rule', () => {
  const mcpHooks = [before('audit'), hookOn('audit', 'after')];
  const auditing = workflowOf(
    'start>audit audit>post post>end',
    [step('audit', 'prompt', {}, IF_DEEP), command('post', { env: { FOUND: '{{steps.audit}}' } })],
    { inputs, mcpHooks },
  );

  it('skips the step with no report, fires none of its hooks, and leaves its result empty', () => {
    const run = started(auditing, { depth: 'quick' });
    expect(run.commands()).toMatchObject([{ env: { FOUND: '' } }]);
    expect(run.state.record).toMatchObject({ hooks: [], done: ['start'] });
    expect(run.state.record.steps[1]).toMatchObject({ skipped: true, reason: '{{inputs.depth}} is "quick".' });
  });

  it('that holds cannot be overruled by the agent', () => {
    const run = started(auditing, { depth: 'deep' });
    expect(run.report('audit', { skip: true })).toContain('no condition for you to judge');
    run.report('audit', { output: 'Two faults' });
    expect(run.state.record.hooks.map(({ name }) => name)).toEqual(['before', 'after']);
  });

  it('fails the run on a missing value, and is applied again on a resume', () => {
    const run = started(auditing);
    expect(run.state.record.reason).toContain('{{inputs.depth}} has no value');
    run.send({ type: 'resume', corrections: run.reportOf('start', { inputs: new Map([['depth', 'quick']]) }).report });
    expect(currentOf(run)).toBe('post');
  });

  it('does not excuse a required command that has failed in an earlier round', () => {
    const tests = command('tests', { required: true }, rule('{{steps.fix.outcome}}', 'equals', 'skipped'));
    const run = started(workflowWithLimits('start>tests tests>end tests.failure>fix fix>tests*2', [tests]));
    run.exit(1);
    run.walk('fix');
    expect(run.state.record.reason).toContain('has not passed since');
  });

  it('on a call skips all of the called steps', () => {
    const caller = workflowOf(
      'start>gate gate>ship ship>end',
      [step('gate', 'workflow', { workflow: 'gate' }, IF_DEEP)],
      {
        inputs,
      },
    );
    const whole = expandCalls(caller, { gate: workflowOf('start>tests tests>end', [command('tests')]) });
    expect(currentOf(started(whole, { depth: 'quick' }))).toBe('ship');
    expect(currentOf(started(whole, { depth: 'deep' }))).toBe('gate/tests');
  });

  it('is applied to every item before those of a parallel for-each begin', () => {
    const review = step('review', 'subAgent', {}, rule('{{steps.each.item}}', 'contains', '.ts'));
    const nodes = [forEach('each', 'The files', { parallel: true }), review];
    const run = started(
      workflowOf('start>each each.each>review review>each each.done>end', nodes, { mcpHooks: [before('review')] }),
    );
    run.report('each', { output: '["a.md", "b.ts", "c.md", "d.ts"]' });
    expect(run.state.record.hooks.map(({ item }) => item)).toEqual(['2 of 4', '4 of 4']);
    expect(run.report('review', { item: 3 })).toContain('No report');
    for (const item of [4, 2]) run.report('review', { item });
    expect(run.state.record.status).toBe('completed');
    expect(skippedIn(run)).toEqual(['review', 'review']);
  });
});

describe('a condition', () => {
  const deploying = workflowOf('start>deploy deploy>end', [command('deploy', {}, JUDGED)]);

  it('keeps a command from running until the agent has judged it', () => {
    const run = started(deploying);
    expect(needsNoAgent(run.plan)).toBe(false);
    expect(run.report('deploy')).toContain('--begin or --skip');
    expect(run.commands()).toEqual([]);
    run.report('deploy', { begin: true });
    run.report('deploy', { begin: true });
    expect(run.report('deploy', { skip: true })).toContain('not waiting');
    expect(run.commands()).toMatchObject([{ number: 1 }]);
  });

  it('comes before the hooks of its step, and --begin sent twice finishes nothing', () => {
    const workflow = workflowOf('start>audit audit>end', [step('audit', 'prompt', {}, JUDGED)], {
      mcpHooks: [before('audit')],
    });
    const run = started(workflow);
    expect(run.state.record.hooks).toEqual([]);
    run.report('audit', { begin: true });
    run.report('audit', { begin: true });
    expect(run.state.record).toMatchObject({ current: ['audit'], hooks: [{ name: 'before' }] });
  });

  it('is always reported, so that a later report cannot count a skipped step as done', () => {
    const run = started(
      workflowOf('start>read read>audit audit>write write>end', [step('audit', 'prompt', {}, JUDGED)]),
    );
    expect(run.report('write')).toContain('not the next step');
    run.report('audit', { skip: true });
    expect(run.state.record).toMatchObject({ done: ['start', 'read'], current: ['write'] });
  });
});

describe('the choices of a question', () => {
  it.each([
    ['Docs, Speed', ['Docs', 'Speed']],
    ['API docs', ['API docs']],
    ['"Speed, memory", docs', ['Docs', 'Speed, memory']],
    [['Speed', 'memory'], ['Speed']],
    ['Only the Docs please', []],
  ])('%j names %j', (answer, chosen) => {
    expect(chosenOptions(['Docs', 'API docs', 'Speed', 'Speed, memory'], answer)).toEqual(chosen);
  });

  it('start only the chosen paths, and the join waits only for those', () => {
    const names = ['a', 'b', 'c'];
    const options = names.map((label) => ({ id: label, label }));
    const ask = step('ask', 'askUserQuestion', { questionText: 'Which?', options, multiSelect: true });
    const paths = names.map((name) => step(name, 'prompt', {}, rule('{{steps.ask.chosen}}', 'contains', name)));
    const run = started(workflowOf('start>ask ask>a ask>b ask>c a>sum b>sum c>sum sum>end', [ask, ...paths]));
    run.report('ask', { output: 'c, a' });
    expect(currentOf(run)).toBe('a+c');
    expect(run.walk('c a')).toBe('a sum');
  });
});

describe('failures as data', () => {
  it('lists the items that failed, but not one that passed on a second try', () => {
    const env = { FAILED: '{{steps.each.failedItems}}', PASSED: '{{steps.each.succeededItems}}' };
    const wires =
      'start>each each.each>build build>each build.failure>build*1 build.failure>each! each.done>tell tell>end';
    const run = started(
      workflowWithLimits(wires, [forEach('each', 'Packages'), command('build'), command('tell', { env })]),
    );
    run.report('each', { output: '["a", "b", "c"]' });
    for (const exitCode of [1, 0, 1, 1, 0]) run.exit(exitCode);
    expect(run.commands()[0].env).toEqual({ FAILED: '["b"]', PASSED: '["a","c"]' });
  });

  it('a disabled step counts as skipped, and is no fault', () => {
    const nodes = [
      step('look', 'prompt', {}, { disabled: true }),
      ruled('check', '{{steps.look.outcome}}', 'equals', 'skipped'),
    ];
    const workflow = workflowOf('start>look look>check check.yes>tell check.no>end tell>end', nodes);
    expect(validateWorkflow(workflow)).toEqual([]);
    expect(currentOf(started(workflow))).toBe('tell');
  });

  it('a check that was skipped at its latest visit stays skipped when its earlier pass is checked again', () => {
    let files = 'one';
    const nodes = [
      command('tests', { required: true }, JUDGED),
      decision('more'),
      command('publish', { recheck: false }),
      command('tell', { env: { LOG: '{{steps.tests}}' } }),
    ];
    const wires = 'start>tests tests>more more.yes>tests*1 more.no>publish publish>tell tell>end';
    const run = runOf(workflowWithLimits(wires, nodes), { files: () => files });
    run.walk('start');
    run.report('tests', { begin: true });
    run.exit(0, 'All passed');
    files = 'two';
    run.walk('more.yes');
    run.report('tests', { skip: true });
    expect(run.walk('more.no')).toBe('tests');
    expect(run.exit(0)).toBe('publish');
    run.exit(0);
    expect(run.commands()[0].env).toEqual({ LOG: '' });
  });

  it('a declared field named "outcome" keeps its meaning', () => {
    const play = step('play', 'prompt', {}, { outputs: [{ name: 'outcome', type: 'string' }] });
    const check = ruled('check', '{{steps.play.outcome}}', 'equals', 'won');
    const run = started(workflowOf('start>play play>check check.yes>cheer check.no>end cheer>end', [play, check]));
    run.report('play', { output: '{"outcome": "won"}' });
    expect(currentOf(run)).toBe('cheer');
  });
});
