import { afterEach, expect, it, vi } from 'vitest';
import { compileExport, writeExport } from '../../src/operations/export.ts';
import { trustCommand } from '../../src/project/trust.ts';
import { readHistory } from '../../src/runs/history.ts';
import { submitReport } from '../../src/runs/report.ts';
import { command, forEach, ruled, workflowWithLimits } from '../engine/support.ts';
import { useProject } from '../mcp/support/project.ts';
import { step } from '../support/workflows.ts';
import { after, agentHook, before, END, echoHook, FILE } from './support.ts';

const project = useProject();
const latest = () => readHistory(project.root)[0];
const report = (node, rest = {}) =>
  submitReport(project.root, 'sample.one', { node, input: [], pass: [], fail: [], ...rest });
const told = async (node, rest) => (await report(node, rest)).lines.join('\n');

async function exportIt(wires, nodes, rest) {
  const workflow = workflowWithLimits(wires, nodes, { tracking: true, ...rest });
  const compiled = await compileExport(project.root, { workflow, file: FILE, target: 'claude-skill' });
  await writeExport(project.root, compiled);
  return compiled.files[0].text;
}

/** As the editor makes one: the ports' ids say nothing. */
const choice = (name) =>
  step(name, 'ifElse', {
    branches: [
      { id: 'branch-a8a0', label: 'All good', condition: 'It is right' },
      { id: 'branch-44d5', label: 'No', condition: '' },
    ],
  });
const LOOP = 'start>do do>ok ok.branch-44d5>fix fix>do*2 ok.branch-a8a0>end';

afterEach(() => vi.useRealTimers());

it('asks for one report for each step that does work, and one more', async () => {
  const wires = 'start>a a>b b>ok ok.branch-44d5>fix fix>b*2 ok.branch-a8a0>c c>d d>big big.branch-44d5>end';
  const text = await exportIt(`${wires} big.branch-a8a0>e e>f f>g g>end`, [choice('ok'), choice('big')]);
  expect(text).not.toMatch(/branch-\w{4}|report `(ok|big)`/i);
  const branches = ['No', 'All good', 'All good'];
  let [reply, reports] = [await told('start'), 1];
  for (; latest().status === 'running'; reports++) {
    const [, node, flags] = /runsheet step \S+ (\S+)(.*)/.exec(reply);
    reply = await told(node, { branch: flags.includes('--branch') ? [branches.shift()] : [] });
  }
  expect([latest().status, reports, latest().steps.length]).toEqual(['completed', 9 + 1, 13]);
});

it('says how long to allow for a command that is still to be started', async () => {
  const gate = command('gate', { timeoutSeconds: 900 });
  await exportIt('start>gate gate>end', [gate]);
  trustCommand(project.root, gate.data);
  expect(await told('start')).toContain('allow up to 900 seconds. To start it: runsheet step sample.one gate');
});

const YES = '.branch-a8a0';
const NO = '.branch-44d5';

it.each([
  ['a join', 'start>a start>b a>ok b>ok', ['a', 'b --branch BRANCH']],
  ['a for-each', 'start>all all.each>a a>all all.done>ok', ['all', 'a', 'a --branch BRANCH']],
  ['a hook', 'start>hooked hooked>ok', ['hooked', 'hooked --pass sum --branch BRANCH']],
])('asks for the decision after %s with the last report before it', async (_, wires, expected) => {
  const mcpHooks = wires.includes('hooked') ? [agentHook('sum', after('hooked'), { required: false })] : [];
  const nodes = [choice('ok'), ...(wires.includes('all') ? [forEach('all', 'The files')] : [])];
  await exportIt(`${wires} ok${YES}>end ok${NO}>end`, nodes, { mcpHooks });
  const asked = [];
  for (let reply = await told('start'); latest().status === 'running' && asked.length < 5; ) {
    const [, words, node] = /runsheet step \S+ ((\S+)(?: --(?:pass|branch) \S+)*)/.exec(reply);
    asked.push(words);
    const [branch, fail] = [words.includes('--branch') ? ['No'] : [], words.includes('--pass') ? ['sum'] : []];
    reply = await told(node, { branch, fail, output: node === 'all' ? 'x\ny' : undefined });
  }
  expect([asked, latest().status]).toEqual([expected, 'completed']);
});

it.each([
  ['a rule', 'start>a a>r r.yes>ok r.no>b b>ok', 'a', '3', '0', 'A rule decides whether `ok` comes next'],
  ['an empty list', 'start>a a>of of.each>b b>of of.done>ok', 'a', '[]', '[1]', 'If "of" will have no items, `ok`'],
  ['a reported list', 'start>all all.each>b b>all all.done>ok', 'all', '[]', '[1]', 'If "all" will have no items'],
])('takes the decision after %s with the report before, only if it is then due', async (_, wires, node, ...rest) => {
  const [due, notDue, offer] = rest;
  const nodes = [ruled('r', '{{steps.a}}', 'above', 2), forEach('of', '{{steps.a}}'), forEach('all', 'The files')];
  const used = nodes.filter(({ id }) => wires.includes(`>${id} `));
  await exportIt(`${wires} ok${YES}>end ok${NO}>end`, [choice('ok'), ...used]);
  expect(await told('start')).toContain(offer);
  expect(await told(node, { output: due, branch: ['No'] })).toContain('The run is complete');
  await report('start');
  await report(node, { output: notDue, branch: ['No'] });
  await report('b');
  expect(latest().current).toEqual(['ok']);
});

it('takes the decision with a verdict that a detailed hook follows, unless that hook is on the decision', async () => {
  for (const when of [after('a'), before('ok')]) {
    const mcpHooks = [agentHook('sum', after('a')), echoHook('log', when)];
    await exportIt(`start>a a>ok ok${YES}>end ok${NO}>end`, [choice('ok')], { mcpHooks });
    await report('start');
    expect((await told('a')).includes('--pass sum --branch BRANCH')).toBe(when.event === 'afterStep');
    await report('a', { cancel: true });
  }
});

it('takes the decisions on a failure path with the report of the failure', async () => {
  const nodes = [step('a', 'prompt', { prompt: 'Try' }, { onFailure: true }), choice('x'), choice('y')];
  await exportIt(`start>a a>end a.failure>x x${YES}>y x${NO}>end y${YES}>end y${NO}>end`, nodes);
  expect(await told('start')).toMatch(/--failed.*add a --branch for `x`: 'All good', No/);
  await report('a', { failed: true, reason: 'Offline', branch: ['All good', 'No'] });
  expect(latest().steps.map(({ branch, reason }) => branch ?? reason)).toEqual([
    undefined,
    'Offline',
    'All good',
    'No',
  ]);
  expect(latest().steps.filter(({ reason }) => reason)).toHaveLength(1);
});

it('takes decisions in a row, keeps the reason, and refuses the whole report for a wrong branch', async () => {
  await exportIt(
    'start>a a>x x.branch-a8a0>y x.branch-44d5>end y.branch-a8a0>end y.branch-44d5>b',
    ['x', 'y'].map(choice),
  );
  expect(await told('start')).toContain(`After --branch 'All good', add a --branch for \`y\``);
  await expect(report('a', { branch: ['all good', 'Maybe'] })).rejects.toThrow('There is no branch "Maybe"');
  expect(await told('a', { branch: ['all good', 'branch-44d5'], reason: 'Too big' })).toContain('Next: `');
  expect(latest().steps.slice(1)).toMatchObject([
    { nodeId: 'a', durationMs: expect.any(Number) },
    { branch: 'All good' },
    { branch: 'No', reason: 'Too big' },
  ]);
});

it('names the attempt, and lets only the user give a loop more rounds once it has reached its limit', async () => {
  await exportIt(LOOP, [choice('ok')]);
  expect(await told('start')).toMatch(/`do` \(attempt 1 of 3\).*one of: 'All good', No\./s);
  expect(await told('do', { branch: ['No'] })).toContain('`fix` (attempt 1 of 2)');
  await report('fix');
  await report('do', { branch: ['No'] });
  expect(await told('fix')).toMatch(/attempt 3 of 3.*No \(its loop has no attempt left/s);
  const last = await told('do', { branch: ['No'] });
  expect([last.includes('--retry'), last.includes('run FILE --resume')]).toEqual([false, true]);
  await expect(report('do', { retry: true })).rejects.toThrow('--resume');
});

it('hands over a failed required hook again, and continues only once it has passed', async () => {
  await exportIt('start>a a>b b>end', [], { mcpHooks: [agentHook('sum', after('a'))] });
  await report('start');
  await expect(report('start', { retry: true })).rejects.toThrow('nothing to try again');
  await report('a');
  expect(await told('a', { fail: ['sum'] })).toContain('runsheet step sample.one a --retry');
  expect((await report('b')).hasFailed).toBe(true);
  expect(await told('a', { retry: true })).toContain('Do the required hook "sum" now');
  expect((await report('b')).refusal).toContain('a hook comes first');
});

it.each([
  ['ok.branch-44d5>a*2 again.branch-44d5>all', true],
  ['ok.branch-44d5>a again.branch-44d5>all*2', false],
])('with %s, says that loop limits count for each item: %s', async (loops, expected) => {
  const wires = `start>all all.each>a a>ok ok${YES}>all all.done>again again${YES}>end ${loops}`;
  const text = await exportIt(wires, [forEach('all', 'The files'), choice('ok'), choice('again')]);
  expect(text.includes('start again for each item')).toBe(expected);
});

it('lists the items of a parallel for-each once, and then those that are still out', async () => {
  const nodes = [
    forEach('all', 'The files', { parallel: true }),
    step('do', 'subAgent', { prompt: 'Review it', description: 'Reviews' }),
  ];
  await exportIt('start>all all.each>do do>all all.done>end', nodes);
  await report('start');
  expect(await told('all', { output: '["a", "b", "c"]' })).toMatch(/at once.*--item NUMBER.*Item 3 of 3.*"c"/s);
  expect(await told('do', { item: '2' })).toContain('not yet reported: 1, 3.');
});

it('follows a written plan that has fields, a rule and an expectation', async () => {
  const nodes = [
    step('a', 'prompt', { prompt: 'Count' }, { outputs: [{ name: 'count', type: 'number' }] }),
    ruled('many', '{{steps.a.count}}', 'above', 2),
  ];
  const mcpHooks = [echoHook('echo', END, 'x', { expect: { value: '{{result}}', is: 'filled' } })];
  await exportIt('start>a a>many many.yes>b many.no>end b>end', nodes, { mcpHooks });
  await report('start');
  expect((await report('a', { output: '{"count": "3"}' })).refusal).toContain('"count" must be a number');
  expect(await told('a', { output: '{"count": 3}' })).toMatch(/Runsheet decided.*"yes".*Next: `b`/s);
});

it('takes an input that was missing with the second try', async () => {
  await exportIt('start>r r.yes>a r.no>end a>end', [ruled('r', '{{inputs.n}}', 'above', 2)], {
    inputs: [{ name: 'n' }],
  });
  expect(await told('start')).toContain('{{inputs.n}} has no value');
  expect(await told('r', { retry: true, input: ['n=3'] })).toContain('Next: `a`');
});

it('takes a corrected result with the second try, but not for what Runsheet did itself', async () => {
  const nodes = [forEach('all', '{{inputs.list}}'), ruled('r', '{{steps.a}}', 'above', 2)];
  const wires = 'start>all all.each>a a>r r.yes>all r.no>all all.done>z z.yes>end z.no>b b>end';
  await exportIt(wires, [...nodes, ruled('z', '{{steps.all}}', 'contains', 3)], { inputs: [{ name: 'list' }] });
  await report('start', { input: ['list=x'] });
  expect(await told('a', { output: 'three' })).toContain("add --output 'RESULT'");
  expect((await report('all', { retry: true, output: '[]' })).refusal).toContain('was not replaced');
  expect(latest().status).toBe('failed');
  expect(await told('a', { retry: true, output: '3' })).toContain('The run is complete');
  expect(latest().steps.find(({ nodeId }) => nodeId === 'a').output).toBe('3');
});

it('does not show a run as running once it has long been silent', async () => {
  await exportIt('start>a a>b b>end');
  vi.stubEnv('CLAUDE_PID', String(process.pid));
  await report('start');
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3 * 3_600_000 });
  expect(latest().status).toBe('interrupted');
  await report('a');
  expect(latest().status).toBe('running');
});
