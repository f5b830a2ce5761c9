import { expect, test } from 'vitest';
import { echoHook } from '../runs/support.ts';
import { directStep } from '../runs/tool-steps.ts';
import { decision, step } from '../support/workflows.ts';
import { command, forEach, runOf, workflowWithLimits } from './support.ts';

const check = (name, data) => command(name, { required: true, ...data });
const failingEnd = (message) => step('blocked', 'end', { outcome: 'failure', message });

/** A run whose files are a counter, which `edit` raises. */
function runWithFiles(wires, nodes, rest) {
  let version = 0;
  const run = runOf(workflowWithLimits(wires, nodes, rest), { files: () => String(version) });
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
  expect(run.state.record.reason).toBe('"lint" failed its recheck. It exited with code 1.');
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

const deploy = (data) => check('deploy', { recheck: false, ...data });
const LINT_FIX = 'lint.failure>tidy tidy>lint*2';

function beforeADeploy(wires, nodes = [check('lint'), deploy()]) {
  const run = runWithFiles(`start>lint lint>work work>deploy ${wires}`, nodes);
  run.walk('start');
  run.exit(0);
  run.edit();
  run.walk('work');
  return run;
}

test('an action waits for a stale check, and a failure leads back to the action as drawn', () => {
  const run = beforeADeploy(`deploy>end ${LINT_FIX}`);
  expect([run.due(), run.exit(1), run.walk('tidy'), run.exit(0)]).toEqual(['lint', 'tidy', 'lint', 'work']);
  run.edit();
  expect([run.walk('work'), run.exit(0), run.exit(0), run.status()]).toEqual(['lint', 'deploy', '', 'completed']);
});

test.each([
  ['had failed', (run) => run.exit(1)],
  ['was due', () => undefined],
])('an action that %s waits for stale checks after a resume', (_, stop) => {
  const run = beforeADeploy('deploy>end');
  expect(run.exit(0)).toBe('deploy');
  stop(run);
  run.edit();
  run.send({ type: 'resume' });
  expect([run.due(), run.exit(1), run.status()]).toEqual(['lint', '', 'failed']);
  run.send({ type: 'resume' });
  expect([run.due(), run.exit(0), run.exit(0), run.status()]).toEqual(['lint', 'deploy', '', 'completed']);
});

test('in a loop, an action runs again after a failed recheck, and waits for no check that follows it', () => {
  const nodes = [check('lint'), deploy(), check('smoke'), decision('good')];
  const run = beforeADeploy(`deploy>smoke smoke>good good.yes>end good.no>work*2 ${LINT_FIX}`, nodes);
  expect([run.exit(0), run.exit(0), run.exit(0), run.walk('good.no')]).toEqual(['deploy', 'smoke', 'good', 'work']);
  run.edit();
  expect([run.walk('work'), run.exit(1), run.walk('tidy'), run.exit(0)]).toEqual(['lint', 'tidy', 'lint', 'work']);
  expect(run.walk('work')).toBe('deploy');
});

test.each([
  ['beside it runs', 'work>deploy deploy>join join>end', 'deploy'],
  ['after the join waits', 'work>join join>deploy deploy>end', undefined],
])('while a check is failing, an action %s', (_, wires, due) => {
  const run = runWithFiles(`start>lint start>work lint>join ${wires} ${LINT_FIX}`, [check('lint'), deploy()]);
  run.walk('start');
  run.exit(1);
  run.walk('work');
  expect([run.due(), run.status()]).toEqual([due, 'running']);
});

test('an action on a parallel path is not lost when a recheck fails', () => {
  const run = runWithFiles(`start>lint start>work lint>join work>deploy deploy>join join>end ${LINT_FIX}`, [
    check('lint'),
    deploy(),
  ]);
  run.walk('start');
  run.exit(0);
  run.edit();
  expect([run.walk('work'), run.exit(1), run.status()]).toEqual(['lint', '', 'failed']);
  run.send({ type: 'resume' });
  expect([run.exit(0), run.exit(0)]).toEqual(['deploy', 'join']);
});

test.each([
  ['is at a step', 'work', 'other'],
  ['waits at the join', 'other work', 'join'],
])('a failed recheck does not start a parallel path again that %s', (_, reports, next) => {
  const wires = `start>lint lint>work lint>other work>deploy deploy>join other>join join>end ${LINT_FIX}`;
  const run = runWithFiles(wires, [check('lint'), deploy()]);
  run.walk('start');
  run.exit(0);
  run.edit();
  run.walk(reports);
  run.exit(1);
  expect(run.status()).toBe('failed');
  run.send({ type: 'resume' });
  expect(run.due()).toBe('lint');
  run.exit(0);
  expect([run.due(), run.exit(0)]).toEqual(['deploy', next]);
});

test('an action is not repeated by the retry of a failed recheck whose failure path led around the check', () => {
  const wires = 'start>lint lint>deploy deploy>notes notes>end lint.failure>explain explain>deploy';
  const run = runWithFiles(wires, [check('lint'), deploy()]);
  run.walk('start');
  run.exit(0);
  run.exit(0);
  run.edit();
  expect([run.walk('notes'), run.exit(1), run.walk('explain')]).toEqual(['lint', 'explain', 'notes']);
  run.walk('notes');
  expect(run.status()).toBe('failed');
  run.send({ type: 'resume' });
  expect([run.due(), run.exit(0)]).toEqual(['lint', 'notes']);
});

test('a direct call is not repeated by a failed recheck of a later check that leads back to it', () => {
  const wires = 'start>post post>smoke smoke>notes notes>end smoke.failure>fix fix>post*2';
  const run = runWithFiles(wires, [directStep('post', 'everything echo', { message: 'Hi' }), check('smoke')]);
  run.report('start');
  run.send({ type: 'directCallEnded', outcome: { status: 'passed', result: 'Posted' } });
  run.exit(0);
  run.edit();
  expect([run.walk('notes'), run.exit(1), run.walk('fix')]).toEqual(['smoke', 'fix', 'smoke']);
});

/** Resumes a run of `lint` and `deploy` on an export in which `deploy` has this `recheck`. */
function resumeWithChoice(run, recheck) {
  const wires = 'start>lint lint>deploy deploy>notes notes>end';
  const resumed = runWithFiles(wires, [check('lint'), deploy({ recheck })]);
  resumed.edit();
  resumed.state = run.state;
  resumed.send({ type: 'resume' });
  const ran = [];
  for (; resumed.due(); resumed.exit(0)) ran.push(resumed.due());
  return [ran, resumed.status()];
}

function staleAfterDeploy(recheck) {
  const run = runWithFiles('start>lint lint>deploy deploy>notes notes>end', [check('lint'), deploy({ recheck })]);
  run.walk('start');
  run.exit(0);
  run.exit(0);
  run.edit();
  run.walk('notes');
  return run;
}

test('a resumed run follows a change from check to action, and from action to check', () => {
  expect(resumeWithChoice(staleAfterDeploy(true), false)).toEqual([['lint'], 'completed']);
  expect(resumeWithChoice(staleAfterDeploy(false), true)).toEqual([['lint', 'deploy'], 'completed']);
});

test('a recheck that was due when the run stopped is dropped if the command is now an action', () => {
  const run = staleAfterDeploy(true);
  expect(run.exit(0)).toBe('deploy');
  expect(resumeWithChoice(run, false)).toEqual([[], 'completed']);
});

test('an action in a for-each waits for the check of its own item, and the later items are still done', () => {
  const env = { ITEM: '{{steps.files.item}}' };
  const nodes = [forEach('files', 'the files'), check('lint', { env }), deploy({ env })];
  const run = runWithFiles(
    `start>files files.each>lint lint>work work>deploy deploy>files files.done>end ${LINT_FIX}`,
    nodes,
  );
  run.walk('start');
  run.report('files', { output: '["a", "b"]' });
  run.exit(0);
  run.edit();
  expect([run.walk('work'), run.exit(1), run.walk('tidy'), run.exit(0)]).toEqual(['lint', 'tidy', 'lint', 'work']);
  run.walk('work');
  expect([run.due(), run.exit(0), run.due(), run.exit(0)]).toEqual(['deploy a', 'lint', 'lint b', 'work']);
  run.edit();
  run.walk('work');
  const ran = [];
  for (; run.due(); run.exit(0)) ran.push(run.due());
  expect([ran, run.status()]).toEqual([['lint b', 'deploy b', 'lint a'], 'completed']);
});

const undecided = (data) => check('old', { recheckUndecided: true, ...data });
const OLD_THEN_WORK = 'start>old old>work work>end';

test.each([
  [true, 'failed', 0],
  [false, 'completed', 1],
])(
  'an undecided command fails the run, before the hooks on its end, only if files changed: %s',
  (edits, status, hooks) => {
    const run = runWithFiles(OLD_THEN_WORK, [undecided()], {
      mcpHooks: [echoHook('notify', { event: 'workflowEnd' })],
    });
    run.walk('start');
    run.exit(0);
    if (edits) run.edit();
    run.walk('work');
    expect([run.status(), run.state.record.hooks.length]).toEqual([status, hooks]);
    run.send({ type: 'resume' });
    expect([run.status(), run.due()]).toEqual([status, undefined]);
  },
);

test('a check that only reads has the last word over a check that writes files', () => {
  const run = runWithFiles('start>lint lint>report report>end', [check('lint'), check('report')]);
  run.walk('start');
  const ran = [];
  for (; run.due() && ran.length < 20; run.exit(0)) {
    ran.push(run.due());
    if (run.due() !== 'lint') run.edit();
  }
  expect([ran.at(-1), run.status()]).toEqual(['lint', 'completed']);
});

test.each([
  ['tests>end', []],
  ['tests>deploy deploy>end', [deploy()]],
])('two checks that write files every time fail the run until they stop: %s', (wires, actions) => {
  const run = runWithFiles(`start>lint lint>tests ${wires}`, [check('lint'), check('tests'), ...actions]);
  run.walk('start');
  const ran = [];
  while (run.due() && ran.length < 20) {
    ran.push(run.due());
    run.edit();
    run.exit(0);
  }
  expect(ran.join(' ')).toBe('lint tests lint tests lint tests');
  expect(run.state.record).toMatchObject({ status: 'failed', reason: expect.stringContaining('git ignore') });
  run.send({ type: 'resume' });
  while (run.due()) run.exit(0);
  expect(run.status()).toBe('completed');
});

test.each([
  ['may act', undefined, 1],
  ['is read-only', { readOnlyHint: true }, 2],
])('a direct step that %s waits for a stale check, and only a read is made again', (_, annotations, calls) => {
  const direct = directStep('deploy', 'hosting deploy');
  direct.data.annotations = annotations;
  const run = beforeADeploy(`deploy>notes notes>end ${LINT_FIX}`, [check('lint'), direct]);
  const answerCall = () => run.send({ type: 'directCallEnded', outcome: { status: 'passed', result: 'the address' } });
  expect([run.due(), run.exit(0)]).toEqual(['lint', 'deploy']);
  answerCall();
  run.edit();
  expect([run.walk('notes'), run.exit(1), run.walk('tidy'), run.exit(0)]).toEqual(['lint', 'tidy', 'lint', 'work']);
  if (run.walk('work') === 'deploy') answerCall();
  expect(run.state.values['steps.deploy']).toBe('the address');
  run.walk('notes');
  expect([run.status(), run.state.record.steps.filter(({ call }) => call).length]).toEqual(['completed', calls]);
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

test('in a for-each, the check of a called workflow returns to its item, and a report does not stand in for it', () => {
  let version = 0;
  let calls = 0;
  const files = () => String(version);
  function trackedSkill() {
    const inner = runOf(workflowWithLimits('start>lint lint>end', [check('lint')]), {
      files,
      mayHaveCaller: () => true,
    });
    inner.walk('start');
    inner.exit(0);
    return { plan: inner.plan, latestRun: { ...inner.state, record: { ...inner.state.record, id: `run-${calls++}` } } };
  }
  const nodes = [forEach('files', 'the files'), step('call', 'skill', { name: 'inner' }, { onFailure: true })];
  const wires = 'start>files files.each>call call>files call.failure>tidy tidy>call*1 files.done>end';
  const run = runOf(workflowWithLimits(wires, nodes), { files, trackedSkill });
  run.walk('start');
  run.report('files', { output: '["a", "b"]' });
  run.walk('call');
  version++;
  run.walk('call call');
  expect([run.state.progress.skillRuns.length, run.commands().map((order) => order.command)]).toEqual([2, ['lint']]);
  expect([run.exit(1), run.state.values['steps.files.item']]).toEqual(['tidy', 'a']);
  run.walk('tidy call');
  expect(run.state.record.status).toBe('completed');
});
