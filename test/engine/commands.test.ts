import { describe, expect, it } from 'vitest';
import { itemResults } from '../../src/engine/for-each.ts';
import { truncationNote } from '../../src/engine/results.ts';
import { evaluateRule } from '../../src/engine/rules.ts';
import { after, echoHook } from '../runs/support.ts';
import { decision, step } from '../support/workflows.ts';
import { command, ENVIRONMENT, forEach, ruled, runOf, workflowWithLimits } from './support.ts';

const started = (...parts) => {
  const run = runOf(workflowWithLimits(...parts));
  run.walk('start');
  return run;
};
const outputs = [
  { name: 'files', type: 'list' },
  { name: 'risk', type: 'string', choices: ['low', 'high'] },
];

describe('a command', () => {
  const gated = () =>
    started('start>tests tests>ship tests.failure>fix fix>tests*2 ship>end', [command('tests', { required: true })]);

  it('takes its port by the exit code, and no report overrules that', () => {
    const run = gated();
    run.report('tests', { output: 'All green' });
    expect(run.report('ship')).toContain('is not the next step');
    expect(run.exit(1)).toBe('fix');
    expect(run.report('tests')).toContain('Runsheet does "tests" itself');
    run.walk('fix');
    expect(run.exit(0)).toBe('ship');
    run.walk('ship');
    expect(run.state.record.status).toBe('completed');
  });

  it('that timed out says why it has no exit code', () => {
    const nodes = [command('slow'), ruled('r', '{{steps.slow.exitCode}}', 'equals', 2)];
    const run = started('start>slow slow>end slow.failure>r r.yes>end r.no>end', nodes);
    run.exit(undefined, '', { error: 'It timed out.' });
    expect(run.state.record.reason).toMatch(/has no value\. That command timed out.*exitCode\?/);
  });

  it('turns the guard on when it is required', () => {
    expect(gated().send({ type: 'stop', stop: {} })).toMatchObject([
      { reason: expect.stringContaining('has not ended') },
    ]);
  });

  it('ignores the answer to an order that is no longer due', () => {
    const run = gated();
    const [{ number }] = run.commands();
    run.exit(1);
    run.walk('fix');
    run.send({ type: 'commandEnded', number, outcome: { exitCode: 0, stdout: '', stderr: '' } });
    expect(run.state.record.current).toEqual(['tests']);
  });

  it('that is required and has failed keeps the run from completing, and from firing its last hooks', () => {
    const run = started('start>tests tests>end tests.failure>note note>end', [command('tests', { required: true })], {
      mcpHooks: [echoHook('bye', { event: 'workflowEnd' })],
    });
    run.exit(1);
    run.walk('note');
    expect(run.state.record).toMatchObject({
      status: 'failed',
      hooks: [],
      reason: expect.stringContaining('not passed'),
    });
    run.send({ type: 'resume' });
    run.exit(0);
    expect(run.state.record).toMatchObject({ status: 'completed', hooks: [{ name: 'bye' }] });
  });

  it('that is required and has failed on some items is tried again on those alone', () => {
    const nodes = [forEach('all', 'The files'), command('check', { required: true })];
    const run = started('start>all all.each>fix fix>check check>all check.failure>all all.done>end', nodes);
    run.report('all', { output: '["a", "b", "b"]' });
    for (const code of [0, 1, 0]) {
      run.walk('fix');
      run.exit(code, `first ${code}`);
    }
    expect(run.state.record).toMatchObject({ status: 'failed', reason: expect.stringContaining('on item "b",') });
    run.send({ type: 'resume' });
    expect(run.state.values['steps.all.index']).toBe(2);
    expect(itemResults(run.state, 'all')).toEqual(['first 0', 'first 1', 'first 0']);
    run.walk('fix');
    run.exit(0);
    expect(run.state.record.status).toBe('completed');
  });

  it.each([
    ['["b"]', 'completed'],
    ['["a", "c"]', 'failed'],
  ])('that is required and has failed on "b", and then passes on all of %s, leaves the run %s', (output, status) => {
    const nodes = [forEach('all', 'The files'), command('check', { required: true }), decision('again')];
    const wires = 'start>all all.each>check check>all check.failure>all all.done>again again.yes>all again.no>end';
    const run = started(wires, nodes);
    run.report('all', { output: '["a", "b"]' });
    for (const code of [0, 1]) run.exit(code);
    run.walk('again.yes');
    run.report('all', { output });
    while (run.commands().length > 0) run.exit(0);
    run.walk('again.no');
    expect(run.state.record.status).toBe(status);
  });

  it.each([
    ['a timeout takes the failure port', [undefined, '', { error: 'It timed out.' }], 'running', 'fix'],
    ['output that does not fit takes the failure port', [0, '{"files": 1}'], 'running', 'fix'],
    ['a lack of trust fails the run', [undefined, '', { refusal: 'Not trusted.' }], 'failed', ''],
  ])('%s', (_, outcome, status, currentSteps) => {
    const run = started('start>c c>end c.failure>fix fix>end', [command('c', {}, { outputs })]);
    expect([run.exit(...outcome), run.state.record.status]).toEqual([currentSteps, status]);
  });

  it.each([
    ['a rule that finds its text', 'c>r r.yes>a r.no>a', 'passed', 'running'],
    ['a rule that does not', 'c>r r.yes>a r.no>a', 'other', 'failed'],
    ['a for-each', 'c>all all.each>a a>all', 'passed', 'failed'],
  ])('gives an output that was cut to %s', (_, wires, end, status) => {
    const users = [ruled('r', '{{steps.c}}', 'contains', 'passed'), forEach('all', '{{steps.c}}')];
    const run = started(`start>c ${wires}`, [command('c'), ...users]);
    run.exit(0, truncationNote(1234) + end);
    expect(run.state.record.status).toBe(status);
    expect(/too long to keep whole/.test(run.state.record.reason)).toBe(status === 'failed');
  });

  it('gets values through its environment, filled in once', () => {
    const env = { FILES: '{{steps.a.files}}', CODE: '{{steps.a.exitCode}}', NOTE: '{{steps.x?}}|{{literal:a}}' };
    const run = started('start>a a>b b>x x>end', [command('a', {}, { outputs }), command('b', { env })]);
    run.exit(0, '{"files": ["{{steps.a}}"], "risk": "low"}\n');
    expect(run.commands()[0].env).toEqual({ FILES: '["{{steps.a}}"]', CODE: '0', NOTE: '|{{a}}' });
  });

  it('is not run with a value missing', () => {
    const run = started('start>c c>x c.failure>x x>end', [command('c', { env: { X: '{{steps.x}}' } })]);
    expect([run.commands(), run.state.record.reason]).toEqual([
      [],
      expect.stringContaining('{{steps.x}} has no value'),
    ]);
  });
});

describe('a result with fields', () => {
  it.each([
    [undefined, 'needs --output'],
    ['two files', 'It must be a JSON object: {"files": [...], "risk": "low"|"high"}'],
    ['{"files": "a.ts"}', '"files" must be a list, not "a.ts"; "risk" is missing'],
    ['{"files": [], "risk": "none"}', '"risk" must be one of "low", "high", not "none"'],
  ])('refuses %s, and keeps the step current', (output, reason) => {
    const user = command('use', { env: { RISK: '{{steps.a.risk}}' } });
    const run = started('start>a a>use use>end', [user, step('a', 'prompt', {}, { outputs })]);
    expect(run.report('a', { output })).toContain(reason);
    expect(run.report('a', { output: '{"files": [], "risk": "low", "more": 1}' })).toBeUndefined();
  });
});

describe('a rule', () => {
  const holds = (value, is, to) =>
    evaluateRule({ value: '{{inputs.x}}', is, to }, () => value, ENVIRONMENT.redact).holds;

  it.each([
    ['3\n', 'equals', 3, true],
    [3, 'equals', '3.0', true],
    ['1.10', 'equals', '1.1', false],
    ['', 'equals', 0, false],
    [true, 'equals', 'true', true],
    ['a', 'differs', 'A', true],
    [['ab', 2], 'contains', 'a', false],
    ['["ab", 2]', 'contains', '2', true],
    ['ab', 'contains', 'a', true],
    ['10', 'above', '9', true],
    [9, 'below', 9, false],
    ['[{"severity":"critical"}]', 'contains', 'critical', true],
    ['["ab"]', 'contains', 'a', true],
    [[], 'empty', undefined, true],
    ['[]', 'empty', undefined, false],
    ['{}', 'filled', undefined, true],
    [' ', 'empty', undefined, true],
    [0, 'filled', undefined, true],
    [false, 'filled', undefined, true],
  ])('%j %s %j: %s', (value, is, to, expected) => expect(holds(value, is, to)).toBe(expected));

  it('names what is no number', () => expect(() => holds('many', 'above', 1)).toThrow('{{inputs.x}} is "many"'));

  it('decides with no report, and says why', () => {
    const nodes = [step('a', 'prompt', {}, { outputs }), ruled('if', '{{steps.a.risk}}', 'equals', 'high')];
    const run = started('start>a a>if if.yes>review if.no>end review>end', nodes);
    run.report('a', { output: '{"files": [], "risk": "high"}' });
    expect(run.state.record.current).toEqual(['review']);
    expect(run.state.record.steps.at(-1)).toMatchObject({ by: 'runsheet', reason: '{{steps.a.risk}} is "high".' });
  });

  it.each([
    ['{{steps.x}}', 'failed'],
    ['{{steps.x?}}', 'completed'],
  ])('on a missing %s leaves the run %s', (value, status) => {
    const run = started('start>if if.yes>end if.no>x x>end', [ruled('if', value, 'empty')]);
    expect(run.state.record.status).toBe(status);
  });

  it('cannot go round for ever', () => {
    const run = started('start>if if.yes>if if.no>end', [ruled('if', 'x', 'filled')]);
    expect(run.state.record.reason).toContain('repeated 1000 times');
  });

  it.each([
    [{ result: '{"high": 0}' }, 'passed', undefined],
    [
      { result: 'See data', data: { high: 2 } },
      'failed',
      'It expects that {{result.high}} is 0, but {{result.high}} is 2.',
    ],
    [{ result: 'Fine' }, 'failed', "{{result.high}} has no value. The tool's result has no such field."],
  ])('as what a hook expects, on %j', (outcome, status, error) => {
    const rule = { expect: { value: '{{result.high}}', is: 'equals', to: 0 } };
    const run = started('start>a a>end', [], { mcpHooks: [echoHook('scan', after('a'), 'x', rule)] });
    const [{ execution }] = run.apply(run.reportOf('a'));
    run.send({ type: 'callEnded', execution, outcome: { status: 'passed', ...outcome } });
    expect(run.state.record.hooks).toMatchObject([{ status, error }]);
  });
});

describe('a step that fails', () => {
  it('takes its failure path, on which its reason is its result', () => {
    const nodes = [
      step('a', 'prompt', {}, { onFailure: true, outputs }),
      command('c', { env: { WHY: '{{steps.a}}' } }),
    ];
    const run = started('start>a a>end a.failure>c c>end', nodes);
    run.report('a', { failed: true, reason: 'No access' });
    expect(run.commands()[0].env).toEqual({ WHY: 'No access' });
  });

  it.each([true, false])(
    'fails the run if it has no such path (onFailure: %s), and can be tried again',
    (onFailure) => {
      const run = started('start>a a>end', [step('a', 'prompt', {}, { onFailure })]);
      run.report('a', { failed: true, reason: 'No access' });
      expect(run.state.record).toMatchObject({ status: 'failed', reason: '"a" failed. No access' });
      run.send({ type: 'resume' });
      run.walk('a');
      expect(run.state.record.status).toBe('completed');
    },
  );
});
