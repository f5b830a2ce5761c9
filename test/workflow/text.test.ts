import { describe, expect, it } from 'vitest';
import { addSubFlow } from '../../src/workflow/edits/flow.ts';
import { replaceEverywhere, replaceMatches, setText, textFieldsOf } from '../../src/workflow/edits/text.ts';
import { nodeOf } from '../../src/workflow/flows.ts';
import { hookOn, step, workflowOf } from '../support/workflows.ts';

const branches = [
  { id: 'yes', label: 'Yes', condition: 'The build passed' },
  { id: 'no', label: 'No', condition: '' },
];
const call = {
  serverId: 'build',
  toolName: 'build',
  mode: 'detailed',
  parameterValues: { list: ['a build'], count: 1 },
};
const WORKFLOW = addSubFlow(
  workflowOf(
    'start>build build>if if.yes>call call>end',
    [
      step('build', 'shell', { label: 'Build it', command: 'npm run build' }),
      step('if', 'ifElse', { branches }),
      step('call', 'mcp', call),
    ],
    { instructions: 'Never skip the build.' },
  ),
  'sub',
  'sub',
  { nodes: [step('inner', 'prompt', { prompt: 'Build again.' })], connections: [] },
);

it("a step's texts are its author's, and not its ids or its tool's name", () => {
  const paths = (id) => textFieldsOf(nodeOf(WORKFLOW, id)).map(({ path }) => path.join('.'));
  expect(['build', 'if', 'call'].map((id) => paths(id).sort())).toEqual([
    ['command', 'label'],
    ['branches.0.condition', 'branches.0.label', 'branches.1.condition', 'branches.1.label'],
    ['parameterValues.list.0'],
  ]);
});

it('setting a text keeps the rest of the step and its wires', () => {
  const workflow = setText(WORKFLOW, 'if', { path: ['branches', '1', 'condition'], text: 'It failed' });
  expect(nodeOf(workflow, 'if').data.branches).toEqual([branches[0], { ...branches[1], condition: 'It failed' }]);
  expect(workflow.connections).toEqual(WORKFLOW.connections);
});

it('replaces in every flow and in the instructions, and in nothing that names something', () => {
  const workflow = replaceEverywhere(WORKFLOW, { find: 'build', matchCase: false }, 'test');
  expect(workflow.instructions).toBe('Never skip the test.');
  expect(nodeOf(workflow, 'build')).toMatchObject({
    name: 'build',
    data: { label: 'test it', command: 'npm run test' },
  });
  expect(nodeOf(workflow, 'call').data).toMatchObject({ toolName: 'build', parameterValues: { list: ['a test'] } });
  expect(workflow.subAgentFlows[0].nodes[0].data.prompt).toBe('test again.');
});

it.each([
  ['build', '$& x', true, 'Build $& x {{steps.build}} a.b'],
  ['.', '!', false, 'Build build {{steps.build}} a!b'],
  ['{{steps.build}}', 'it', false, 'Build build it a.b'],
])('%j and %j are plain text, and a variable is kept whole', (find, by, matchCase, expected) => {
  expect(replaceMatches('Build build {{steps.build}} a.b', { find, matchCase }, by)).toBe(expected);
});

describe('replacing in a command that has an environment', () => {
  const env = { INPUT_TOPIC: '{{inputs.topic}}', INPUT_TOPIC_2: 'topic' };
  const script = { command: 'topic "$INPUT_TOPIC" $INPUT_TOPIC_2', env };
  const workflow = workflowOf('start>run run>end', [step('run', 'shell', script)]);
  const after = (find, by) => nodeOf(replaceEverywhere(workflow, { find, matchCase: false }, by), 'run').data;

  it('leaves a word inside a name alone', () => {
    expect(after('topic', 'main subject')).toEqual({
      command: 'main subject "$INPUT_TOPIC" $INPUT_TOPIC_2',
      env: { ...env, INPUT_TOPIC_2: 'main subject' },
    });
  });

  it.each(['', '$'])('renames the variable in both places, when %jNAME is replaced', (dollar) => {
    expect(after(`${dollar}INPUT_TOPIC`, `${dollar}SUBJECT`)).toEqual({
      command: 'topic "$SUBJECT" $INPUT_TOPIC_2',
      env: { SUBJECT: '{{inputs.topic}}', INPUT_TOPIC_2: 'topic' },
    });
  });

  it.each(['two words', 'INPUT_TOPIC_2'])('refuses to rename it to %j', (by) => {
    expect(() => after('INPUT_TOPIC', by)).toThrow('cannot be renamed');
  });
});

it('replaces in branch labels and descriptions, and a rule follows the label that it tests for', () => {
  const outputs = [{ name: 'risk', type: 'text', description: 'Yes or no' }];
  const rule = { value: '{{steps.if}}', is: 'equals', to: 'Yes' };
  const steps = [
    step('if', 'ifElse', { branches }),
    step('again', 'ifElse', { branches: [{ ...branches[1], rule }] }),
    { ...step('maybe', 'prompt'), onlyIf: { rule } },
  ];
  const settings = {
    description: 'Say Yes',
    results: { said: 'Yes' },
    inputs: [{ name: 'answer', description: 'Yes, usually' }],
  };
  const before = addSubFlow(workflowOf('start>if if.yes>again', steps, settings), 'sub', 'sub', {
    nodes: [{ ...step('inner', 'prompt'), outputs }],
    connections: [],
  });
  const after = replaceEverywhere(before, { find: 'Yes', matchCase: true }, 'Go');
  expect(JSON.stringify(after)).toBe(JSON.stringify(before).replaceAll('Yes', 'Go'));
});

it('replaces in the name, arguments, task, rule and failure criteria of hooks, but not in what they call', () => {
  const hooksAbout = (word) => [
    {
      ...hookOn('build', 'one', `${word} {{steps.echo}}`),
      name: `Say ${word}`,
      expect: { value: '{{result}}', is: 'contains', to: word },
    },
    {
      ...hookOn('build', 'two'),
      action: {
        serverId: 'echo',
        mode: 'fullNaturalLanguage',
        fullNaturalLanguageConfig: { taskDescription: `Find ${word}` },
      },
      failureCriteria: `No ${word}`,
    },
  ];
  const after = replaceEverywhere(
    { ...WORKFLOW, mcpHooks: hooksAbout('echo') },
    { find: 'echo', matchCase: true },
    'ping',
  );
  expect(after.mcpHooks).toEqual(hooksAbout('ping'));
});
