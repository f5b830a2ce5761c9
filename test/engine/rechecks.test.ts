import { expect, test } from 'vitest';
import { echoHook } from '../runs/support.ts';
import { decision, step } from '../support/workflows.ts';
import { boundedWorkflow, command, forEach, runOf } from './support.ts';

const check = (name, data) => command(name, { required: true, ...data });
const failingEnd = (message) => step('blocked', 'end', { outcome: 'failure', message });

/** A run whose files are a counter, which `edit` raises. */
function runWithFiles(wires, nodes, rest) {
  let version = 0;
  const run = runOf(boundedWorkflow(wires, nodes, rest), { files: () => String(version) });
  return Object.assign(run, {
    edit: () => version++,
    due: () => run.commands().map((order) => [order.step.id, ...Object.values(order.env)].join(' '))[0],
    status: () => run.state.record.status,
  });
}

const LINT_AND_TESTS = 'start>lint lint>tests tests>end lint.failure>tidy tidy>lint*1 tests.failure>fix fix>tests*3';

function afterAFix(wires = LINT_AND_TESTS, rest = {}) {
  const run = runWithFiles(wires, [check('lint'), check('tests')], rest);
  run.walk('start');
  run.exit(0);
  run.exit(1);
  run.edit();
  run.walk('fix');
  run.exit(0);
  return run;
}

test('only a check whose files have changed runs again, and its pass completes the run', () => {
  const run = afterAFix();
  expect(run.due()).toBe('lint');
  run.exit(0);
  expect(run.status()).toBe('completed');
  expect(run.state.record.steps.filter(({ recheck }) => recheck).map(({ nodeId }) => nodeId)).toEqual(['lint']);
});

test('a failed recheck takes the failure path, within the limit of its loop', () => {
  const run = afterAFix();
  expect(run.exit(1)).toBe('tidy');
  run.walk('tidy');
  run.exit(0);
  run.exit(1);
  run.edit();
  run.walk('fix');
  run.exit(0);
  run.exit(1);
  expect(run.state.record).toMatchObject({ status: 'failed', reason: expect.stringContaining('limit of 1') });
});

test('with no failure path it fails the run, and a retry repeats nothing but stale checks', () => {
  const run = afterAFix('start>lint lint>tests tests>end tests.failure>fix fix>tests*3');
  run.exit(1);
  expect(run.state.record.reason).toMatch(/^"lint" failed. It ran again because files had changed/);
  run.edit();
  run.send({ type: 'resume' });
  expect([run.due(), run.exit(0), run.exit(0), run.status()]).toEqual(['lint', 'tests', '', 'completed']);
});

test('an action is repeated neither by a recheck nor on the way back from a failed one', () => {
  const nodes = [check('lint'), check('deploy', { recheck: false })];
  const run = runWithFiles('start>lint lint>deploy deploy>notes notes>end lint.failure>tidy tidy>lint*2', nodes);
  run.walk('start');
  run.exit(0);
  run.exit(0, 'the address');
  run.edit();
  expect([run.walk('notes'), run.exit(1), run.walk('tidy'), run.exit(0)]).toEqual(['lint', 'tidy', 'lint', 'notes']);
  expect(run.state.values['steps.deploy']).toBe('the address');
  run.walk('notes');
  expect(run.status()).toBe('completed');
});

test('checks that write files every time come to an end', () => {
  const run = runWithFiles('start>lint lint>tests tests>end', [check('lint'), check('tests')]);
  run.walk('start');
  const ran = [];
  while (run.due() && ran.length < 20) {
    ran.push(run.due());
    run.edit();
    run.exit(0);
  }
  expect(ran.join(' ')).toBe('lint tests lint tests lint tests');
  expect(run.status()).toBe('completed');
});

test('files that change after the hooks on the end are checked, and the hooks fire once', () => {
  const run = afterAFix(LINT_AND_TESTS, { mcpHooks: [echoHook('notify', { event: 'workflowEnd' })] });
  const [{ number }] = run.commands();
  const { execution } = run.apply({
    type: 'commandEnded',
    number,
    outcome: { exitCode: 0, stdout: '', stderr: '' },
  })[0];
  run.edit();
  run.send({ type: 'callEnded', execution, outcome: { status: 'passed' } });
  expect([run.due(), run.exit(0), run.exit(0), run.status()]).toEqual(['lint', 'tests', '', 'completed']);
  expect(run.state.record.hooks).toHaveLength(1);
});

test('in a for-each, a failed recheck returns to its own item, with that item’s results', () => {
  const nodes = [
    forEach('files', 'the files'),
    check('lint', { env: { A: '{{steps.files.item}}', B: '{{steps.work}}' } }),
  ];
  const run = runWithFiles(
    'start>files files.each>work work>lint lint>files lint.failure>tidy tidy>lint*1 files.done>end',
    nodes,
  );
  run.walk('start');
  run.report('files', { output: '["a", "b"]' });
  for (const output of ['one', 'two']) {
    run.edit();
    run.report('work', { output });
    run.exit(0);
  }
  expect([run.due(), run.exit(1)]).toEqual(['lint a one', 'tidy']);
  run.edit();
  run.walk('tidy');
  expect(run.due()).toBe('lint a one');
  run.exit(0);
  expect(run.due()).toBe('lint b two');
  run.exit(0);
  expect(run.status()).toBe('completed');
});

test('a failing end gives its message, and a resume returns to the decision', () => {
  const nodes = [decision('ready'), failingEnd('Waiting for {{steps.explain}}')];
  const run = runWithFiles('start>work work>ready ready.yes>end ready.no>explain explain>blocked', nodes);
  run.walk('start work ready.no');
  run.report('explain', { output: 'a review' });
  expect(run.state.record).toMatchObject({ status: 'failed', reason: 'Waiting for a review' });
  run.send({ type: 'resume' });
  expect(run.state.record.current).toEqual(['ready']);
  run.walk('ready.yes');
  expect(run.status()).toBe('completed');
});

test('a pause in a for-each resumes at its item, and the later items are still done', () => {
  const nodes = [forEach('files', 'the files'), decision('ready'), failingEnd()];
  const run = runWithFiles('start>files files.each>ready ready.yes>files ready.no>blocked files.done>end', nodes);
  run.walk('start');
  run.report('files', { output: '["a", "b", "c"]' });
  run.walk('ready.yes ready.no');
  expect(run.state.record.reason).toBe('The run reached the end "blocked".');
  run.send({ type: 'resume' });
  expect(run.state.values['steps.files.item']).toBe('b');
  expect(run.walk('ready.yes ready.yes')).toBe('ready');
  expect(run.status()).toBe('completed');
});

test('a failing end that no decision led to cannot be resumed, and fires no hook on the end', () => {
  const run = runWithFiles('start>blocked', [failingEnd()], {
    mcpHooks: [echoHook('notify', { event: 'workflowEnd' })],
  });
  run.walk('start');
  expect(run.state.record).toMatchObject({ status: 'failed', hooks: [] });
  expect(run.send({ type: 'resume' })).toMatchObject([{ type: 'refuse' }]);
});

test('a hook after a failing end fires before the run fails', () => {
  const mcpHooks = [echoHook('notify', { event: 'afterStep', nodeId: 'blocked' })];
  const run = runWithFiles('start>blocked', [failingEnd()], { mcpHooks });
  run.walk('start');
  expect(run.state.record).toMatchObject({ status: 'failed', hooks: [{ status: 'passed' }] });
});
