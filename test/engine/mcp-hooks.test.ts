import { expect, it } from 'vitest';
import { after, agentHook, before, END, echoHook, hooked, outcomesOf, START } from '../runs/support.ts';
import { runOf } from './support.ts';

const required = { required: true };
const ended = (execution, status) => ({ type: 'callEnded', execution, outcome: { status, error: 'Down.' } });

it('asks for one call at a time, and an earlier state can take another answer', () => {
  const run = runOf(hooked([echoHook('one', after('a'), '{{steps.a}}', required), echoHook('two', before('b'))]));
  run.walk('start');
  expect(run.apply(run.reportOf('a', { output: 'Done' }))).toMatchObject([
    { type: 'call', hook: { id: 'one' }, execution: 1, variables: { 'steps.a': 'Done' } },
  ]);
  const calling = JSON.stringify(run.state);
  expect(run.apply(ended(1, 'passed'))).toMatchObject([{ type: 'announce' }, { type: 'call', hook: { id: 'two' } }]);
  run.apply(ended(2, 'failed'));
  expect(run.state.record).toMatchObject({ status: 'running', current: ['b'] });

  run.state = JSON.parse(calling);
  expect(run.apply(ended(1, 'failed'))).toMatchObject([{ type: 'announce' }]);
  expect(run.state.record).toMatchObject({ status: 'failed', reason: 'The required hook "one" failed. Down.' });
});

it('continues with a report after a call that came in the middle of it', () => {
  const run = runOf(hooked([agentHook('sum', before('a')), echoHook('log', before('a'))]));
  run.walk('start');
  run.agentCalls('get-sum');
  expect(run.report('a', { pass: ['sum'], output: 'Done' })).toBeUndefined();
  expect([run.state.record.current, outcomesOf(run.state.record)]).toEqual([['b'], ['sum passed', 'log passed']]);
});

it('fails a call that was never answered, and ignores a late answer', () => {
  const run = runOf(hooked([echoHook('log', START)]));
  run.apply(run.reportOf('start'));
  expect(run.walk('a')).toBe('b');
  expect(run.apply(ended(1, 'passed'))).toEqual([]);
  expect(run.state.record.hooks).toMatchObject([
    { status: 'failed', error: expect.stringContaining('not made again') },
  ]);
});

it('holds the finish back while a hook on a tool call waits', () => {
  const run = runOf(
    hooked([agentHook('sum', { event: 'afterTool', tool: '*echo' }), echoHook('log', END)], 'start>end'),
  );
  expect(run.agentCalls('echo')).toMatchObject([{ type: 'handOver', hook: { id: 'sum' } }]);
  run.walk('start');
  expect(run.state.record.status).toBe('running');
  run.agentCalls('get-sum');
  run.report('start', { pass: ['sum'] });
  expect(run.state.record.status).toBe('completed');
});

it('takes a verdict before a step without taking the step as done, and skips an ignored optional hook', () => {
  const run = runOf(hooked([agentHook('first', before('a')), agentHook('maybe', after('a'), { required: false })]));
  run.walk('start');
  run.agentCalls('get-sum');
  expect(run.report('a', { pass: ['first'] })).toBeUndefined();
  expect(run.state.record.current).toEqual(['a']);
  run.walk('a b');
  const { record } = run.state;
  expect([record.status, ...outcomesOf(record)]).toEqual(['completed', 'first passed', 'maybe skipped']);
});

it('accepts only the tools that an injected hook lists', () => {
  const action = {
    serverId: 'everything',
    mode: 'fullNaturalLanguage',
    toolName: '',
    fullNaturalLanguageConfig: { taskDescription: 'Check that the sum is right', availableTools: [] },
  };
  const origin = { plugin: 'p', hook: 'scan' };
  const run = runOf(hooked([agentHook('scan', START, { action, tools: ['get-sum'], origin })]));
  run.walk('start');
  run.agentCalls('echo');
  expect(run.report('start', { pass: ['scan'] })).toContain('no successful call of its own');
  expect(run.state.record.hooks[0].instruction).toContain('Ask the user to confirm');
  run.agentCalls('get-sum');
  expect(run.report('start', { pass: ['scan'] })).toBeUndefined();
});

it('does not take a second try at a held call for the call that its hook needs', () => {
  const run = runOf(hooked([agentHook('vet', { event: 'beforeTool', tool: 'mcp__everything' })]));
  run.walk('start');
  const call = { tool: 'mcp__everything__get-sum' };
  const sum = (key) => run.send({ type: 'beforeTool', call, key }).map(({ type }) => type);
  expect([sum('9'), sum('9'), sum('1')]).toEqual([['handOver'], ['handOver'], []]);
});

it('lists every call that the agent made for a hook, and its failed calls to the tools of the workflow', () => {
  const run = runOf(hooked([agentHook('sum', after('a'))]));
  const fails = (tool) => run.send({ type: 'toolFailed', call: { tool, input: {} }, error: 'Down' });
  run.walk('start');
  for (const tool of ['mcp__everything__get-sum', 'Bash']) fails(tool);
  run.walk('a');
  fails('mcp__everything__get-sum');
  expect(run.report('a', { pass: ['sum'] })).toContain('no successful call');
  for (let call = 0; call < 2; call++) run.agentCalls('get-sum');
  run.report('a', { pass: ['sum'] });
  const { hooks, failedCalls } = run.state.record;
  expect(hooks[0].calls.map(({ error }) => error)).toEqual(['Down', undefined, undefined]);
  expect(failedCalls).toMatchObject([{ tool: 'mcp__everything__get-sum', error: 'Down' }]);
});
