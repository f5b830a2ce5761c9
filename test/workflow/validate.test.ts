import { expect, test } from 'vitest';
import { KIND_NAMES } from '../../src/workflow/kinds/index.ts';
import { assertWorkflow } from '../../src/workflow/shape.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { decision, marked, step, workflowOf } from '../support/workflows.ts';

const one = (type, data, envelope, rest) => workflowOf('start>a a>end', [step('a', type, data, envelope)], rest);
const plain = (rest) => one('prompt', {}, {}, rest);
const saying = (prompt, rest) => one('prompt', { prompt }, {}, rest);
const LOOP = workflowOf('start>a a>d d.no>a d.yes>end', [decision('d')]);
const tool = { serverId: 's', toolName: 't' };
const described = (description) => ({
  ...tool,
  mode: 'naturalLanguageParam',
  naturalLanguageParamConfig: { description },
});
const task = (taskDescription, availableTools = [{ name: 't' }]) => ({
  serverId: 's',
  mode: 'fullNaturalLanguage',
  fullNaturalLanguageConfig: { taskDescription, availableTools },
});
const choosing = (type, key, items, data) =>
  workflowOf(`start>a ${items.map((_, index) => `a.p${index}>end`).join(' ')}`, [
    step('a', type, {
      ...data,
      [key]: items.map((item, index) => ({ id: `p${index}`, label: 'L', condition: 'c', ...item })),
    }),
  ]);
const asking = (options, questionText = 'Which?') => choosing('askUserQuestion', 'options', options, { questionText });
const hook = (when, rest) => ({
  id: 'h',
  name: 'h',
  enabled: true,
  required: true,
  when,
  action: { mode: 'detailed', ...tool },
  ...rest,
});
const origin = { plugin: 'p', hook: 'lint' };
const requiredChecks = [{ ...origin, phase: 'validate', reason: 'Policy' }];
const forked = (nodes, rest) => workflowOf('start>d d.yes>a d.no>b a>b b>end', [decision('d'), ...nodes], rest);
const withNodes = (change, workflow = plain()) => ({ ...workflow, nodes: change(workflow.nodes) });
const calling = (inner, prompt = 'Go.') => {
  const nodes = [step('a', 'prompt', { prompt }), step('call', 'subAgentFlow', { subAgentFlowId: 'f' })];
  return workflowOf('start>a a>call call>end', nodes, subFlow(inner));
};
const subFlow = (workflow) => ({
  subAgentFlows: [{ id: 'f', name: 'Inner', nodes: workflow.nodes, connections: workflow.connections }],
});
const usesToolOutput = { action: { mode: 'detailed', ...tool, parameterValues: { q: '{{tool.output}}' } } };

const ERRORS = {
  AGENT_EMPTY: one('subAgent'),
  BRANCH_COUNT: choosing('ifElse', 'branches', [{}, {}, {}]),
  CONDITION_EMPTY: choosing('ifElse', 'branches', [{ condition: ' ' }, { condition: '' }]),
  DEFAULT_BRANCH_COUNT: choosing('switch', 'branches', [{ isDefault: true }, { isDefault: true }]),
  HOOK_PATTERN_INVALID: plain({ mcpHooks: [hook({ event: 'beforeTool' })] }),
  HOOK_STEP_MISSING: plain({ mcpHooks: [hook({ event: 'afterStep', nodeId: 'gone' })] }),
  HOOK_VARIABLE_UNAVAILABLE: plain({ mcpHooks: [hook({ event: 'beforeTool', tool: 'Edit' }, usesToolOutput)] }),
  INPUT_NAME_DUPLICATE: plain({ inputs: [{ name: 'x' }, { name: 'x' }] }),
  INPUT_NAME_INVALID: plain({ inputs: [{ name: 'x y' }] }),
  MCP_FULL_NL_CONFIG_MISSING: one('mcp', { serverId: 's', mode: 'fullNaturalLanguage' }),
  MCP_FULL_NL_TOOL_SET: one('mcp', { ...task('x'.repeat(20)), toolName: 't' }),
  MCP_NL_CONFIG_MISSING: one('mcp', { ...tool, mode: 'naturalLanguageParam' }),
  MCP_NL_DESC_TOO_SHORT: one('mcp', described(`  ${'🙂'.repeat(9)}  `)),
  MCP_PARAM_REQUIRED: one('mcp', { ...tool, parameters: [{ name: 'toString', type: 'string', required: true }] }),
  MCP_SERVER_MISSING: one('mcp'),
  MCP_TASK_DESC_TOO_SHORT: one('mcp', task(` ${'x'.repeat(19)}\n`)),
  MCP_TOOL_MISSING: one('mcp', { serverId: 's' }),
  NODE_ID_DUPLICATE: withNodes((nodes) => [...nodes, { ...nodes[1], name: 'b' }]),
  NODE_NAME_DUPLICATE: one('prompt', {}, { name: 'start' }),
  NODE_NAME_INVALID: one('prompt', {}, { name: 'a b' }),
  OPTION_COUNT: asking([{}]),
  OPTION_EMPTY: asking([{}, { label: '' }]),
  PROMPT_EMPTY: one('codex'),
  QUESTION_EMPTY: asking([{}, {}], ''),
  REQUIRED_CHECK_AVOIDABLE: forked([], {
    requiredChecks,
    mcpHooks: [hook({ event: 'afterStep', nodeId: 'a' }, { origin })],
  }),
  REQUIRED_CHECK_DISABLED: plain({
    requiredChecks,
    mcpHooks: [hook({ event: 'workflowEnd' }, { origin, enabled: false })],
  }),
  REQUIRED_CHECK_MISSING: plain({ requiredChecks }),
  SKILL_MISSING: one('skill'),
  START_DUPLICATE: workflowOf('start>end start2>end'),
  START_MISSING: workflowOf('a>end'),
  SUB_FLOW_MISSING: one('subAgentFlow'),
  UNKNOWN_KIND: one('webhook'),
  VARIABLE_SYNTAX: saying('{{inputs.city}'),
  VARIABLE_UNKNOWN: saying('{{steps.gone}}'),
  WORKFLOW_NAME_EMPTY: plain({ name: ' ' }),
  WIRE_TARGET_MISSING: withNodes(
    (nodes) => nodes.filter(({ id }) => id !== 'b'),
    workflowOf('start>a a>end a.failure>b', [step('a', 'prompt', {}, { onFailure: true })]),
  ),
};

const WARNINGS = {
  BRANCH_UNWIRED: workflowOf('start>d d.yes>end', [decision('d')]),
  DEAD_END: workflowOf('start>end start>a'),
  LOOP_UNBOUNDED: LOOP,
  LOOP_NO_WAY_OUT: workflowOf('start>d d.yes>end d.no>a a>b b>a', [decision('d')]),
  HOOK_NEVER_FIRES: one('prompt', {}, { disabled: true }, { mcpHooks: [hook({ event: 'afterStep', nodeId: 'a' })] }),
  KIND_IN_SUB_FLOW: calling(one('branchSession')),
  SUB_FLOW_UNUSED: plain(subFlow(one('skill'))),
  MCP_PARAM_TYPE: one('mcp', { ...tool, parameters: [{ name: 'a', type: 'integer' }], parameterValues: { a: 1.5 } }),
  MCP_PARAM_INVALID: one('mcp', {
    ...tool,
    inputSchema: { properties: { issue: { type: 'object', required: ['project'] } } },
    parameterValues: { issue: {} },
  }),
  MCP_PARAM_UNKNOWN: one('mcp', {
    ...tool,
    inputSchema: { properties: { depth: {} } },
    parameterValues: { deph: 1, other: 2 },
  }),
  MCP_FULL_NL_NO_TOOLS: one('mcp', task('x'.repeat(20), [])),
  OPTIONS_OVER_FOUR: asking([{}, {}, {}, {}, {}]),
  UNREACHABLE: workflowOf('start>end a>end'),
  VARIABLE_FREE: saying('Hello {{who}}'),
  VARIABLE_NOT_RUN: forked([step('b', 'prompt', { prompt: '{{steps.a}}' })]),
  WIRE_DANGLING: withNodes((nodes) => nodes.slice(0, 2), workflowOf('start>end start>a')),
  WIRE_PORT_UNKNOWN: workflowOf('start>end start.side>end'),
  WIRE_TARGET_INVALID: workflowOf('start>a a>end a>start'),
};

const CASES = [
  ['MCP_PARAM_REQUIRED', 'error', one('mcp', { ...tool, inputSchema: { properties: { a: {} }, required: ['a'] } })],
  ...Object.entries(ERRORS).map(([code, workflow]) => [code, 'error', workflow]),
  ...Object.entries(WARNINGS).map(([code, workflow]) => [code, 'warning', workflow]),
];

test.each(CASES)('%s is the one %s of a draft that still fits the schema', (code, severity, workflow) => {
  assertWorkflow(workflow);
  expect(validateWorkflow(workflow)).toMatchObject([{ code, severity }]);
});

test('a flow that only goes round has no end, and no way out', () => {
  const codes = validateWorkflow(workflowOf('start>a a>b b>a')).map(({ code }) => code);
  expect(codes).toEqual(['END_UNREACHABLE', 'LOOP_NO_WAY_OUT']);
});

test.each([
  ['a description of 10 characters', one('mcp', described('x'.repeat(10)))],
  ['a task of 20 characters', one('mcp', task('x'.repeat(20)))],
  ['a tool with no parameters', one('mcp', tool)],
  [
    'a required text left empty',
    one('mcp', { ...tool, parameters: [{ name: 'q', type: 'string', required: true }], parameterValues: { q: '' } }),
  ],
  ['a disabled step that is unfinished', one('mcp', {}, { disabled: true })],
  [
    'suggested answers with no options',
    one('askUserQuestion', { questionText: 'Which?', options: [], useAiSuggestions: true }),
  ],
  ['a prompt that Codex is to write', one('codex', { promptMode: 'ai-generated' })],
  ['a name in another script', one('prompt', {}, { name: '調査_1' })],
  ['a loop with a limit and a way out', marked(LOOP, { c2: { maxIterations: 2 } })],
  [
    'the result of a parallel step, after the join',
    workflowOf('start>a start>b a>c b>c c>end', [step('c', 'prompt', { prompt: '{{steps.a}}' })]),
  ],
  [
    'a required check on every path',
    forked([], { requiredChecks, mcpHooks: [hook({ event: 'afterStep', nodeId: 'b' }, { origin })] }),
  ],
])('%s is no problem', (_, workflow) => {
  expect(validateWorkflow(workflow)).toEqual([]);
});

test('a misspelt input in an argument suggests the right one', () => {
  const workflow = one(
    'mcp',
    { ...tool, parameterValues: { q: ['{{inputs.citty}}'] } },
    {},
    { inputs: [{ name: 'city' }] },
  );
  expect(validateWorkflow(workflow)).toMatchObject([
    { nodeId: 'a', message: expect.stringContaining('{{inputs.city}}?') },
  ]);
});

test('errors come first, and a problem in a sub-flow names it', () => {
  expect(validateWorkflow(calling(one('skill'), '{{who}}'))).toMatchObject([
    { code: 'SKILL_MISSING', flowId: 'f', nodeId: 'a', message: expect.stringMatching(/^In sub-flow "Inner": a: /) },
    { code: 'VARIABLE_FREE' },
  ]);
});

test.each(KIND_NAMES)('a new %s fits the schema, so that a draft always saves', (kind) => {
  expect(() => assertWorkflow(workflowOf('', [step('a', kind)]))).not.toThrow();
});
