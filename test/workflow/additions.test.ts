// biome-ignore-all lint/suspicious/noTemplateCurlyInString: prompts quote CI files
import { describe, expect, test } from 'vitest';
import { extractSubFlow } from '../../src/workflow/edits/extract.ts';
import { copyFragment, pasteFragment } from '../../src/workflow/edits/fragments.ts';
import { renameAttachment, renameInput, renameNode, renameOutput } from '../../src/workflow/edits/rename.ts';
import { canMarkOptional, keepAsText, markOptional } from '../../src/workflow/edits/variable-fixes.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { chain, detailed, READER } from '../export/support.ts';
import { audit, command, forEach, ruled, withWire } from '../support/audit.ts';
import { decision, hookOn, step, workflowOf } from '../support/workflows.ts';

const codesOf = (workflow) => validateWorkflow(workflow).map(({ code }) => code);
const says = (name, prompt, envelope) => step(name, 'prompt', { prompt }, envelope);
const promptOf = (workflow, id) => workflow.nodes.find((node) => node.id === id).data.prompt;
const inputs = [{ name: 'base' }];
const plan = step(
  'plan',
  'prompt',
  {},
  {
    outputs: [
      { name: 'files', type: 'list' },
      { name: 'count', type: 'number' },
      { name: 'ok', type: 'boolean' },
      { name: 'risk', type: 'string', choices: ['low', 'high'] },
    ],
  },
);
const hook = (fields, args = { a: 1 }) => ({
  id: 'h',
  name: 'sum',
  enabled: true,
  required: true,
  when: { event: 'workflowEnd' },
  action: detailed('call', READER, args).data,
  ...fields,
});

test('a workflow that uses everything has no problem', () => {
  expect(validateWorkflow(audit({ required: true }))).toEqual([]);
});

test.each([
  [{ command: ' ' }, ['COMMAND_EMPTY']],
  [{ command: 'git diff {{inputs.base}}' }, ['COMMAND_HAS_VARIABLE']],
  [{ command: 'git diff {{inputs.typo}}' }, ['COMMAND_HAS_VARIABLE']],
  [{ command: 'echo ${{inputs.base}}' }, ['COMMAND_HAS_VARIABLE']],
  [{ command: "docker ps --format '{{json .}}'; grep '${{steps.build.outputs.tag}}' ci.yml" }, []],
  [{ cwd: '{{inputs.base}}' }, ['COMMAND_HAS_VARIABLE']],
  [{ cwd: 'a/../..' }, ['COMMAND_FOLDER_OUTSIDE']],
  [{ env: { 'A;B': 'x' } }, ['ENV_NAME_INVALID']],
  [{ env: { BASE: '{{inputs.bse}}' } }, ['VARIABLE_UNKNOWN']],
])('a command with %j has the problems %j', (data, codes) => {
  expect(codesOf(chain([command('run', data)], { inputs }))).toEqual(codes);
});

test.each([
  [{ value: '{{steps.plan.count}}', is: 'above', to: '3' }, []],
  [{ value: '{{steps.plan.ok}}', is: 'equals', to: false }, []],
  [{ value: '{{steps.plan.files}}', is: 'empty' }, []],
  [{ value: '{{steps.plan.count}}', is: 'below', to: '{{inputs.base}}' }, []],
  [{ value: 'count', is: 'empty' }, ['RULE_INCOMPLETE']],
  [{ value: '{{steps.plan.count}}', is: 'equals' }, ['RULE_INCOMPLETE']],
  [{ value: '{{count}}', is: 'empty' }, ['RULE_INCOMPLETE', 'VARIABLE_FREE']],
  [{ value: '{{steps.plan.files}}', is: 'above', to: 1 }, ['RULE_TYPE']],
  [{ value: '{{steps.plan.count}}', is: 'above', to: 'many' }, ['RULE_TYPE']],
  [{ value: '{{steps.plan.ok}}', is: 'equals', to: 'yes' }, ['RULE_TYPE']],
  [{ value: '{{steps.plan.risk}}', is: 'equals', to: 'hihg' }, ['RULE_TYPE']],
  [{ value: '{{steps.plan.rsk}}', is: 'filled' }, ['VARIABLE_UNKNOWN']],
])('the rule %j has the problems %j', (rule, codes) => {
  expect(codesOf(workflowOf('start>plan plan>d d.yes>end d.no>end', [plan, ruled('d', rule)], { inputs }))).toEqual(
    codes,
  );
});

test('the fields of a result have valid names of their own, and only text has choices', () => {
  const outputs = [
    { name: 'a b', type: 'string' },
    { name: 'stderr', type: 'string' },
    { name: 'n', type: 'number', choices: ['1'] },
  ];
  expect(codesOf(chain([command('run', {}, { outputs })]))).toEqual([
    'OUTPUT_NAME_INVALID',
    'OUTPUT_NAME_INVALID',
    'OUTPUT_CHOICES',
  ]);
});

test('a result is only for what a detailed hook expects', () => {
  const expecting = { expect: { value: '{{result.sum}}', is: 'above', to: 1 } };
  const codesWith = (one) => codesOf(chain([step('a')], { mcpHooks: [one] }));
  expect(codesWith(hook(expecting))).toEqual([]);
  expect(codesWith(hook(expecting, { a: '{{result}}' }))).toEqual(['HOOK_VARIABLE_UNAVAILABLE']);
  const { parameterValues, ...tool } = hook().action;
  const action = {
    ...tool,
    mode: 'naturalLanguageParam',
    naturalLanguageParamConfig: { description: 'Add the two totals' },
  };
  expect(codesWith(hook({ ...expecting, action }))).toEqual(['HOOK_EXPECT_UNCHECKED']);
});

describe('a for-each', () => {
  const agent = step('a', 'subAgent', { prompt: 'Review {{steps.each.item.path}}' });
  const LOOP = 'start>each each.each>a a>each each.done>end';
  test.each([
    [LOOP, [forEach('each', { parallel: true }), agent], []],
    [LOOP, [forEach('each', { parallel: true })], ['BODY_NOT_PARALLEL']],
    [
      'start>each each.each>a a>b b>each each.done>end',
      [forEach('each', { parallel: true }), agent],
      ['BODY_NOT_PARALLEL'],
    ],
    ['start>each each.done>end', [forEach('each')], ['BODY_UNWIRED']],
    ['start>each each.each>a a>end each.done>end', [forEach('each')], ['BODY_UNWIRED']],
    [`${LOOP} start>a`, [forEach('each')], ['BODY_UNWIRED', 'LOOP_UNBOUNDED']],
    [
      'start>each each.each>a a>each each.done>b b>end',
      [forEach('each'), says('b', '{{steps.each.index}}')],
      ['ITEM_OUTSIDE_BODY'],
    ],
    [
      LOOP.replace('start>', 'start>plan plan>'),
      [plan, forEach('each', { items: '{{steps.plan.count}}' })],
      ['ITEMS_NOT_A_LIST'],
    ],
    [
      'start>outer outer.each>inner inner.each>a a>inner inner.done>outer outer.done>end',
      [forEach('outer'), forEach('inner'), says('a', '{{steps.outer.item}} {{steps.inner.item}}')],
      [],
    ],
  ])('wired as %s, case %#', (wires, nodes, codes) => {
    expect(codesOf(workflowOf(wires, nodes))).toEqual(codes);
  });

  test('gives its item only to a sub-flow that its body runs', () => {
    const workflow = audit();
    const nodes = workflow.nodes.map((node) =>
      node.id === 'explain' ? step('explain', 'subAgentFlow', { subAgentFlowId: 'one-file' }) : node,
    );
    expect(validateWorkflow({ ...workflow, nodes })).toMatchObject([{ code: 'ITEM_OUTSIDE_BODY', nodeId: 'explain' }]);
  });

  test('has no item for a hook at the end of the workflow', () => {
    const withHook = (message, nodeId) => {
      const hook = { ...hookOn('a', 'last', message), when: { event: 'workflowEnd', nodeId } };
      return workflowOf(LOOP, [forEach('each')], { mcpHooks: [hook] });
    };
    expect(validateWorkflow(withHook('{{steps.each.item}}'))).toMatchObject([
      { code: 'ITEM_OUTSIDE_BODY', hookId: 'last' },
    ]);
    expect(codesOf(withHook('{{steps.each.item?}}'))).toEqual([]);
    // A run ignores a step that such a trigger still names.
    expect(codesOf(withHook('{{steps.each.item}}', 'a'))).toEqual(['ITEM_OUTSIDE_BODY']);
  });

  test('has no item for a result of the workflow', () => {
    const workflow = workflowOf(LOOP, [forEach('each')], { results: { last: '{{steps.each.item}}' } });
    expect(validateWorkflow(workflow)).toMatchObject([{ code: 'ITEM_OUTSIDE_BODY', resultName: 'last' }]);
  });

  test('keeps its item for steps that move into a sub-flow', () => {
    const workflow = workflowOf(LOOP, [forEach('each'), says('a', '{{steps.each.item}}')]);
    expect(codesOf(extractSubFlow(workflow, new Set(['a'])))).toEqual([]);
  });
});

test('a wire for a reached limit needs a limited wire beside it', () => {
  const workflow = withWire(workflowOf('start>a a>d d.yes>end d.no>a d.no>b b>end', [decision('d')]), 'd>b', {
    whenExhausted: true,
  });
  expect(codesOf(workflow)).toEqual(['WIRE_NEVER_TAKEN', 'LOOP_UNBOUNDED']);
  expect(codesOf(withWire(workflow, 'd>a', { maxIterations: 2 }))).toEqual([]);
});

test('only a wired failure port can make a required check avoidable', () => {
  const check = { plugin: 'p', hook: 'audit' };
  const rest = {
    mcpHooks: [hook({ when: { event: 'beforeStep', nodeId: 'ship' }, origin: check })],
    requiredChecks: [{ ...check, phase: 'ship', reason: 'Policy' }],
  };
  const wires = 'start>tests tests>ship ship>end';
  expect(codesOf(workflowOf(wires, [command('tests')], rest))).toEqual([]);
  expect(codesOf(workflowOf(`${wires} tests.failure>end`, [command('tests')], rest))).toEqual([
    'REQUIRED_CHECK_AVOIDABLE',
  ]);
});

test.each([
  [{ name: 'a b', path: 'x.md' }, 'ATTACHMENT_NAME_INVALID'],
  [{ name: 'a', path: '' }, 'ATTACHMENT_PATH_INVALID'],
  [{ name: 'a', path: '../x.md' }, 'ATTACHMENT_PATH_INVALID'],
  [{ name: 'a', path: '/etc/hosts' }, 'ATTACHMENT_PATH_INVALID'],
  [{ name: 'a', path: 'C:\\x.md' }, 'ATTACHMENT_PATH_INVALID'],
  [{ name: 'a', path: 'x.md', as: '..\\other\\SKILL.md' }, 'ATTACHMENT_PATH_INVALID'],
])('the attachment %j is refused', (attachment, code) => {
  expect(codesOf(chain([step('a')], { attachments: [attachment] }))).toEqual([code]);
});

describe('a result that some paths lack', () => {
  test('can be marked as optional where it comes from a branch', () => {
    const workflow = workflowOf('start>d d.yes>fix d.no>sum fix>sum sum>end', [
      decision('d'),
      says('sum', 'Say {{steps.fix}}'),
    ]);
    const [problem] = validateWorkflow(workflow);
    expect(problem.message).toContain('mark it as optional: {{steps.fix?}}');
    const marked = markOptional(workflow, problem);
    expect([canMarkOptional(problem), promptOf(marked, 'sum'), codesOf(marked)]).toEqual([
      true,
      'Say {{steps.fix?}}',
      [],
    ]);
  });

  test('can be marked as optional in a result', () => {
    const flow = workflowOf('start>d d.yes>fix d.no>sum fix>sum sum>end', [decision('d')]);
    const workflow = { ...flow, results: { change: '{{steps.fix}}' } };
    const marked = markOptional(workflow, validateWorkflow(workflow)[0]);
    expect([marked.results, codesOf(marked)]).toEqual([{ change: '{{steps.fix?}}' }, []]);
  });

  test('must be moved where it comes from a later step', () => {
    const [problem] = validateWorkflow(chain([says('a', '{{steps.b}}'), step('b')]));
    expect([canMarkOptional(problem), problem.message]).toEqual([
      false,
      expect.stringContaining('Move this step after it'),
    ]);
  });
});

describe('braces that are not ours', () => {
  test.each([
    ['Hello {{first_name}}, {{ first_name }}', 'Hello {{literal:first_name}}, {{literal: first_name }}'],
    ['Argo has {{inputs.parameters.x}}', 'Argo has {{literal:inputs.parameters.x}}'],
    ['{{inputs.base} is not {{inputs.base}}', '{{literal:inputs.base} is not {{inputs.base}}'],
  ])('in %s can be kept as text', (before, after) => {
    const workflow = chain([says('a', before)], { inputs });
    const kept = keepAsText(workflow, validateWorkflow(workflow)[0]);
    expect([promptOf(kept, 'a'), codesOf(kept)]).toEqual([after, []]);
  });

  test('can be kept as text in a result, which leaves the instructions alone', () => {
    const workflow = chain([step('a')], { instructions: 'Use {{name}}', results: { greeting: 'Hello {{name}}' } });
    const problem = validateWorkflow(workflow).find(({ message }) => message.startsWith('Result "greeting"'));
    expect(keepAsText(workflow, problem)).toMatchObject({
      instructions: 'Use {{name}}',
      results: { greeting: 'Hello {{literal:name}}' },
    });
  });

  test('can be kept as text in a hook and in the instructions', () => {
    const workflow = chain([step('a')], {
      instructions: 'Use {{mustache}}',
      mcpHooks: [hook({}, { a: 1, note: '{{name}}' })],
    });
    expect(codesOf(workflow)).toEqual(['HOOK_VARIABLE_UNAVAILABLE', 'VARIABLE_FREE']);
    expect(codesOf(validateWorkflow(workflow).reduce(keepAsText, workflow))).toEqual([]);
  });

  test('need no escape after a dollar sign, and no rename or copy touches them', () => {
    const text = '${{steps.build.outputs.tag}} ${{github.sha}} ${{inputs.other}}';
    const workflow = chain([step('build'), says('a', `${text} \${{steps.build}}`)]);
    expect(codesOf(workflow)).toEqual([]);
    expect(promptOf(renameNode(workflow, 'build', 'make'), 'a')).toBe(`${text} \${{steps.make}}`);
    const pasted = pasteFragment(workflow, copyFragment(workflow, new Set(['build', 'a'])), { x: 0, y: 400 });
    expect(promptOf(pasted, pasted.nodes.find(({ name }) => name === 'a-2').id)).toBe(`${text} \${{steps.build-2}}`);
  });
});

test('renames follow into rules, environments, lists, hooks, sub-flows and the instructions', () => {
  const expecting = hook({
    expect: { value: '{{result}}', is: 'contains', to: '{{steps.plan.risk?}} {{inputs.base}}' },
  });
  let workflow = { ...audit(), mcpHooks: [expecting] };
  workflow = renameOutput(renameOutput(workflow, 'plan', 'risk', 'danger'), 'plan', 'files', 'paths');
  workflow = renameNode(renameNode(workflow, 'plan', 'survey'), 'reviews', 'rounds');
  workflow = renameInput(
    renameAttachment(renameAttachment(workflow, 'style', 'guide'), 'check', 'gate'),
    'base',
    'since',
  );
  expect(codesOf(workflow)).toEqual([]);
  expect(
    [...new Set(JSON.stringify(workflow).match(/(?<!\$)\{\{(?:steps|inputs|files)[^}]*/g))]
      .map((one) => one.slice(2))
      .sort(),
  ).toEqual([
    'files.gate',
    'files.guide',
    'inputs.since',
    'steps.findings.index',
    'steps.findings.item',
    'steps.lint',
    'steps.rounds.item',
    'steps.rounds?',
    'steps.survey.danger',
    'steps.survey.danger?',
    'steps.survey.paths',
    'steps.tests.stderr',
  ]);
});
