import { describe, expect, test } from 'vitest';
import { exportWorkflow } from '../../src/export/index.ts';
import { ALL_TARGETS } from '../../src/export/targets.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { readWorkflowOrSkill } from '../../src/import/markdown/index.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { runScenario } from '../../src/rehearsal/run-scenario.ts';
import { scenarioOf } from '../../src/rehearsal/scenario.ts';
import { scenarioOfRun } from '../../src/rehearsal/scenario-from-run.ts';
import { bringAlong } from '../../src/storage/bring-along.ts';
import { expandCalls } from '../../src/workflow/calls/expand.ts';
import { extractWorkflow } from '../../src/workflow/edits/extract-workflow.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { command, ruled } from '../engine/support.ts';
import { callTo, reviewBlock, shipping } from '../support/calls.ts';
import { hookOn, step, wiresOf, workflowOf } from '../support/workflows.ts';

const calling = (name, inputs?, rest?) => workflowOf('start>it it>end', [callTo('it', name, inputs)], rest);
const codesOf = (workflow, called) => validateWorkflow(workflow, called).map(({ code }) => code);
const review = reviewBlock();

describe('checks', () => {
  test.each([
    ['CALL_EMPTY', calling(''), {}],
    ['CALL_MISSING', calling('constructor'), {}],
    ['CALL_INVALID', calling('a'), { a: { cause: 'It is not JSON.' } }],
    ['CALL_INVALID', calling('a'), { a: calling('gone') }],
    ['CALL_CIRCLE', calling('a'), { a: calling('b'), b: calling('a') }],
    ['CALL_INPUT_MISSING', calling('review'), { review }],
    ['CALL_INPUT_MISSING', calling('review'), { review: reviewBlock({ inputs: [{ name: 'base' }] }) }],
    ['CALL_INPUT_UNKNOWN', calling('review', { base: 'main', head: 'x' }), { review }],
    ['CALL_SETTINGS_IGNORED', shipping(), { review: reviewBlock({ slashCommandOptions: { model: 'haiku' } }) }],
    ['VARIABLE_UNKNOWN', shipping(), { review: reviewBlock({ results: {} }) }],
    ['VARIABLE_UNKNOWN', reviewBlock({ results: { verdict: '{{steps.gone}}' } }), {}],
  ])('%s', (code, workflow, called) => {
    expect(codesOf(workflow, called)).toEqual([code]);
  });

  test('an expansion past the node limit is refused without being made', () => {
    const twice = (name) => workflowOf('start>a a>b b>end', [callTo('a', name), callTo('b', name)]);
    const called = Object.fromEntries(Array.from({ length: 15 }, (_, level) => [`w${level}`, twice(`w${level + 1}`)]));
    const { files, validation } = exportWorkflow(calling('w0'), {
      called: { ...called, w15: workflowOf('start>end') },
    });
    expect([files, validation.map(({ code }) => code)]).toEqual([[], ['CALL_TOO_LARGE']]);
  });

  test.each([
    [20, []],
    [21, ['CALL_TOO_LARGE']],
    [5000, ['CALL_TOO_LARGE']],
  ])('calls that are nested %i deep', (depth, codes) => {
    const levels = Array.from({ length: depth }, (_, level) => [`w${level}`, calling(`w${level + 1}`)]);
    const called = { ...Object.fromEntries(levels), [`w${depth - 1}`]: workflowOf('start>end') };
    expect(codesOf(calling('w0'), called)).toEqual(codes);
  });

  test('a result has the type and the choices of its field', () => {
    const nodes = [callTo('it', 'review', { base: 'main' }), ruled('safe', '{{steps.it.verdict}}', 'equals', 'none')];
    expect(codesOf(workflowOf('start>it it>safe safe.yes>end safe.no>end', nodes), { review })).toEqual(['RULE_TYPE']);
  });

  test('a step of another tool’s kind "workflow" in an older file stays as it is, and runs nothing', () => {
    const older = workflowOf('start>it it>end', [step('it', 'workflow', { workflow: { id: 7 } })], {
      schemaVersion: '1.4.0',
    });
    const { workflow } = readWorkflow(JSON.stringify(older));
    expect(workflow.nodes[1].data).toEqual({ workflow: { id: 7 } });
    expect(codesOf(workflow, {})).toEqual(['UNKNOWN_KIND']);
  });

  test('the ! commands of a called skill do not run, and a warning says so', () => {
    const { workflow: notes } = readWorkflowOrSkill('---\nname: notes\n---\nStatus: !`git status`\n', {
      fileName: 'SKILL.md',
    });
    const { files, validation } = exportWorkflow(calling('notes'), { called: { notes } });
    expect(validation.map(({ code }) => code)).toEqual(['CALL_SETTINGS_IGNORED']);
    expect(files[0].text).toContain('Status: ! `git status`');
  });

  test('a file cannot bring an expansion of its own', () => {
    const forged = workflowOf('start>it it>end', [step('it', 'workflow', { workflow: 'a', resolved: { body: [] } })]);
    expect(() => readWorkflow(JSON.stringify(forged))).toThrow(/data\/resolved/);
  });
});

test('a fixed input gets the type of the tool argument that it fills, and a default stays text', () => {
  const inputSchema = {
    type: 'object',
    properties: { a: { type: 'number' }, b: { type: 'number' }, note: { type: 'string' } },
  };
  const parameterValues = { a: '{{inputs.a}}', b: '{{inputs.b:number}}', note: '{{inputs.note}}' };
  const sum = step('sum', 'mcp', { serverId: 'everything', toolName: 'add', inputSchema, parameterValues });
  const inputs = [{ name: 'a' }, { name: 'b' }, { name: 'note', default: '{{inputs.b}}' }];
  const called = { add: workflowOf('start>sum sum>end', [sum], { inputs }) };
  const { nodes } = expandCalls(calling('add', { a: '5', b: '{{inputs.n}}' }, { inputs: [{ name: 'n' }] }), called);
  const expected = { a: 5, b: '{{inputs.n:number}}', note: '{{literal:inputs.b}}' };
  expect(nodes.find(({ name }) => name === 'it/sum').data.parameterValues).toEqual(expected);
});

test.each(ALL_TARGETS)('the export for %s has all of the called workflow', (target) => {
  const { nodes, connections } = workflowOf('start>dig dig>end', [
    step('dig', 'prompt', { prompt: 'Dig in {{inputs.base}}.' }),
  ]);
  const inner = workflowOf(
    'start>agent agent>flow flow>end',
    [
      step('agent', 'subAgent', {
        description: 'Reads',
        agentDefinition: 'You read.',
        prompt: 'Read {{files.guide}}.',
      }),
      step('flow', 'subAgentFlow', { subAgentFlowId: 'digging' }),
    ],
    {
      inputs: [{ name: 'base' }],
      instructions: 'Never push to {{inputs.base}}.',
      attachments: [{ name: 'guide', path: 'guide.md' }],
      subAgentFlows: [{ id: 'digging', name: 'digging', nodes, connections }],
      mcpHooks: [hookOn('agent', 'audit')],
    },
  );
  const caller = workflowOf('start>one one>two two>end', [
    callTo('one', 'inner', { base: 'main' }),
    callTo('two', 'inner', { base: 'next' }),
  ]);
  const attached = { 'one/guide': { text: 'The guide.', executable: false } };
  const { files, validation } = exportWorkflow(caller, { target, called: { inner }, attached });
  expect(validation).toEqual([]);
  expect(new Set(files.map(({ path }) => path)).size).toBe(files.length);
  const all = files.map(({ text }) => text).join('\n');
  for (const text of ['Dig in main.', 'Dig in next.', 'Never push to next.', 'You read.', 'The guide.', 'two/audit']) {
    expect(all).toContain(text);
  }
});

test('a rule on an input that the call leaves empty is still readable in the export', () => {
  const onlyIf = { rule: { value: '{{inputs.focus?}}', is: 'filled' } };
  const inner = workflowOf('start>dig dig>end', [step('dig', 'prompt', {}, { onlyIf })], {
    inputs: [{ name: 'focus' }],
  });
  const { text } = exportWorkflow(calling('inner'), { called: { inner } }).files[0];
  expect(text).toContain('Skip this step unless `""` is not empty.');
});

describe('a scenario', () => {
  test('skips a call that has a condition, also if it goes through that call on another visit', () => {
    const optional = shipping();
    optional.nodes[1].onlyIf = { condition: 'The code has changed' };
    const steps = { check: [{}, { skipped: true }], 'check/tests': [{ failed: true }] };
    const { path, rehearsal } = runScenario(prepareWorkflow(optional, { review }), { name: 'it', steps });
    expect(path).toEqual(['check/assess', 'check/tests', 'check', 'fix', 'ship']);
    const { prepared: entered, record } = rehearsal.simulation;
    expect(scenarioOf('it', rehearsal).steps.check).toEqual(steps.check);
    expect(scenarioOfRun(entered, record, 'it').steps.check).toMatchObject(steps.check);
  });

  const prepared = prepareWorkflow(shipping(), { review });
  const run = (scenario) => runScenario(prepared, { name: 'it', ...scenario });

  test('answers a call as one step', () => {
    const steps = { check: [{ failed: true }, { output: { verdict: 'high' } }] };
    expect(run({ steps })).toMatchObject({ status: 'completed', path: ['check', 'fix', 'check', 'ship'] });
    expect(run({ steps: { check: [{ output: { verdict: 'none' } }] } }).message).toMatch(/must be one of/);
  });

  test('goes through a call whose steps it names, and cannot then answer the call', () => {
    expect(run({ steps: { 'check/tests': [{}] } }).path).toEqual(['check/assess', 'check/tests', 'check', 'ship']);
    expect(run({ steps: { 'check/tests': [{}], check: [{ failed: true }] } }).message).toMatch(/cannot also/);
  });
});

test('renaming a step updates the results that use it', () => {
  expect(renameNode(review, 'assess', 'judge').results).toEqual({ verdict: '{{steps.judge.risk}}' });
});

test('moving steps into a workflow makes inputs and results of the values that cross, and takes hooks along', () => {
  const nodes = [
    step('a', 'prompt', { prompt: 'Use {{steps.plan}} for {{inputs.topic}}.' }),
    command('b', { required: true }),
    step('last', 'prompt', { prompt: 'Report {{steps.b.exitCode}}.' }),
  ];
  const rest = { inputs: [{ name: 'topic' }, { name: 'other' }], mcpHooks: [hookOn('a', 'audit')] };
  const whole = workflowOf('start>plan plan>a a>b b>last last>end', nodes, rest);
  const { caller, extracted } = extractWorkflow(whole, new Set(['a', 'b']), 'part');
  expect(wiresOf(caller)).toBe('a-steps>last last>end plan>a-steps start>plan');
  expect(extracted).toMatchObject({ results: { exitCode: '{{steps.b.exitCode}}' }, mcpHooks: [{ name: 'audit' }] });
  expect(validateWorkflow(caller, { part: extracted })).toEqual([]);
  const { text } = exportWorkflow(caller, { called: { part: extracted } }).files[0];
  expect(text).toContain('Use {{steps.plan}} for {{inputs.topic}}.');
  expect(text).toContain('Report {{steps.a-steps.exitCode}}.');
});

test.each([
  ['is missing', {}, 'review', 1],
  ['is the same', reviewBlock({ id: 'other' }), 'review', 0],
  ['is another', reviewBlock({ instructions: 'Be kind.' }), 'review-2', 1],
])('a called workflow is brought along if the one in the project %s', async (_case, present, name, count) => {
  const added = [];
  async function add(workflow) {
    added.push(workflow);
    return `${name}.json`;
  }
  const { nodes } = await bringAlong(shipping(), { review }, { read: async () => present, add });
  expect([nodes[1].data.workflow, added.length]).toEqual([name, count]);
});
