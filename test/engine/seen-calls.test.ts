import { expect, it } from 'vitest';
import { agentHook } from '../runs/support.ts';
import { directStep, toolStep } from '../runs/tool-steps.ts';
import { workflowOf } from '../support/workflows.ts';
import { forEach, runOf } from './support.ts';

const TOOL = 'mcp__everything__echo';

function started(wires, nodes, rest = {}, inputs = {}) {
  const run = runOf(workflowOf(wires, nodes, { inputs: Object.keys(inputs).map((name) => ({ name })), ...rest }));
  run.report('start', { inputs: new Map(Object.entries(inputs)) });
  return run;
}

/** Returns why the call does not count, if the agent is told so. */
function see(run, input, result = 'Echo') {
  const effects = run.send({ type: 'afterTool', call: { tool: TOOL, input, asReport: { result } }, id: 'call' });
  return effects.find(({ type }) => type === 'refuse')?.reason;
}

it.each([
  [{ a: 1, b: [true] }, { b: [true], a: 1 }, true],
  [{ a: 1 }, { a: 2 }, false],
  [{ a: 1 }, { a: 1, b: 2 }, false],
  [{ a: 1 }, {}, false],
  [{ a: [1, 2] }, { a: [1] }, false],
  [{ a: '{{inputs.count}}' }, { a: 5 }, true],
  [{ a: '{{inputs.count}}' }, { a: 6 }, false],
  [{ a: 'Top {{inputs.count}}' }, { a: 'Top 6' }, false],
  [{ a: '{{topic}}' }, { a: 'Anything' }, true],
  [{ a: '{{topic}}' }, {}, false],
  [{ a: '{{inputs.topic?}}' }, {}, true],
  [{ a: 'On {{topic}}, top {{inputs.count}}' }, { a: 'On cats, top 5' }, true],
  [{ a: 'On {{topic}}.' }, { a: 'About cats.' }, false],
  [{ 'key{{inputs.count}}': 1 }, { key5: 1 }, true],
])('a step with %j and a call with %j: counts is %s', (written, given, counts) => {
  const run = started('start>echo echo>end', [toolStep('echo', 'everything echo', written)], {}, { count: '5' });
  expect(see(run, given)).toEqual(counts ? undefined : expect.stringContaining('arguments differ'));
  expect(run.state.record.status).toBe(counts ? 'completed' : 'running');
});

it('a seen call also counts the unreported steps before it, and a report still works', () => {
  const wires = 'start>think think>echo echo>write write>end';
  const seen = started(wires, [toolStep('echo', 'everything echo')]);
  see(seen, {});
  expect(seen.state.record.done).toEqual(['start', 'think', 'echo']);
  expect(started(wires, [toolStep('echo', 'everything echo')]).walk('echo')).toBe('write');
});

it('each item of a for-each needs its own call, and its result is kept', () => {
  const nodes = [
    forEach('each', '{{inputs.list}}'),
    toolStep('echo', 'everything echo', { message: '{{steps.each.item}}' }),
  ];
  const run = started('start>each each.each>echo echo>each each.done>sum sum>end', nodes, {}, { list: '["a","b"]' });
  see(run, { message: 'a' }, 'A');
  expect(see(run, { message: 'a' })).toContain('arguments differ');
  see(run, { message: 'b' }, 'B');
  expect(run.state.values['steps.each']).toEqual(['A', 'B']);
});

it('the agent reports the fields that the real result lacks', () => {
  const echo = toolStep('echo', 'everything echo', {}, { outputs: [{ name: 'mood', type: 'string' }] });
  const next = directStep('next', 'files write_file', { content: '{{steps.echo.mood}}' });
  const run = started('start>echo echo>next next>end', [echo, next]);
  expect(see(run, {}, 'Plain text')).toContain('Do not call the tool again');
  expect(run.send(run.reportOf('echo', { output: '{"mood":"calm"}' })).at(-1).variables).toEqual({
    'steps.echo.mood': 'calm',
  });
});

it('the run waits for a hook that the counted call has triggered', () => {
  const mcpHooks = [agentHook('audit', { event: 'afterTool', tool: TOOL })];
  const run = started('start>echo echo>write write>end', [toolStep('echo', 'everything echo')], { mcpHooks });
  see(run, {});
  expect(run.state.record).toMatchObject({ done: ['start', 'echo'], current: [] });
  run.agentCalls('get-sum');
  run.report('echo', { pass: ['audit'] });
  expect(run.state.record.current).toEqual(['write']);
});

it('a direct call that was cut short is made again only on a resume', () => {
  const run = started('start>write write>end', [directStep('write', 'files write_file')]);
  expect(run.send({ type: 'stop', stop: {} })).toEqual([]);
  expect(run.state.record.reason).toContain('stopped during the call');
  expect(run.send({ type: 'resume' })).toMatchObject([{ type: 'directCall' }]);
});
