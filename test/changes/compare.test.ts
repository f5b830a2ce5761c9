import { expect, it } from 'vitest';
import { compareWorkflows } from '../../src/changes/compare.ts';
import { revertStep } from '../../src/changes/revert-step.ts';
import { moveNodesBy } from '../../src/workflow/edits/arrange.ts';
import { updateNode, updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { removeAndHeal, updateWire } from '../../src/workflow/edits/wires.ts';
import { nodeOf } from '../../src/workflow/flows.ts';
import { chain, detailed, READER } from '../export/support.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { CHAIN, hooked, hookOn, inserted, prompted } from './support.ts';

const MARKS = { added: '+', removed: '-' };
const summary = (before, after) =>
  compareWorkflows(before, after).changes.map(({ sensitive, change, subject, name, details }) => {
    const fields = details.map(
      ({ field, words }) =>
        ` | ${field}: ${words.map(({ text, change }) => (change ? `${MARKS[change]}(${text})` : text)).join('')}`,
    );
    return `${sensitive ? '! ' : ''}${change} ${subject} ${name}${fields.join('')}`;
  });

it('only counts moves', () => {
  expect(compareWorkflows(CHAIN, moveNodesBy(CHAIN, ['a', 'b'], { x: 8, y: 0 }))).toEqual({ changes: [], moved: 2 });
});

it('names steps added, removed and rewired', () => {
  expect(summary(CHAIN, removeAndHeal(inserted(CHAIN, 'a', 'x'), ['e']))).toEqual([
    'rewired step a | leads to: -(b)+(x)',
    'added step x | Prompt: +(Do x.) | leads to: +(b)',
    'rewired step d | leads to: -(e)+(f)',
    'removed step e',
  ]);
});

it('shows the changed words of a long prompt, and little else', () => {
  const text = (word) => `${'Before it. '.repeat(50)}Run the ${word} tests. ${'After it. '.repeat(50)}`;
  const [line] = summary(prompted(CHAIN, 'a', text('unit')), prompted(CHAIN, 'a', text('browser')));
  expect(line).toMatch(/^changed step a \| prompt: ….*Run the -\(unit\)\+\(browser\) tests\..*…$/);
  expect(line.length).toBeLessThan(130);
});

it('keeps the name of a target whole', () => {
  const before = inserted(CHAIN, 'a', 'run-tests');
  expect(summary(before, inserted(before, 'a', 'run-lint'))[0]).toBe(
    'rewired step a | leads to: -(run-tests)+(run-lint)',
  );
});

it('a rename is no new wire', () => {
  expect(summary(CHAIN, renameNode(CHAIN, 'b', 'build'))).toEqual(['changed step build | step name: -(b)+(build)']);
});

it('puts commands, hooks and pre-approvals first', () => {
  const before = workflowOf('start>a a>run run>end', [step('run', 'shell', { command: 'npm test' })]);
  const edited = updateNodeData(prompted(before, 'a', 'Do it.'), 'run', { command: 'npm publish' });
  const after = { ...hooked(edited, hookOn('a')), slashCommandOptions: { allowedTools: 'Bash(rm:*)' } };
  expect(summary(before, after)).toEqual([
    '! added pre-approval Bash(rm:*)',
    expect.stringMatching(/^! added hook on-a \| when: \+\(After a\) \| server: \+\(log\) \| tool: \+\(echo\)/),
    '! changed step run | command: npm -(test)+(publish)',
    'changed step a | prompt: Do -(a)+(it).',
  ]);
  expect(summary(updateNode(before, 'run', { disabled: true }), before)).toEqual([
    '! changed step run | disabled: -(true)',
  ]);
});

const CALL = { serverId: 's', toolName: 'drop', mode: 'detailed' };
const calling = (data) => workflowOf('start>call call>end', [step('call', 'mcp', { ...CALL, ...data })]);

it.each([
  ['an id in an argument', (id) => calling({ parameterValues: { users: [{ id, name: 'x' }] } })],
  ['an argument that is null', (word) => calling({ parameterValues: { [word]: null } })],
  [
    'what a parameter is said to be',
    (description) => calling({ parameters: [{ name: 'p', type: 'string', description }] }),
  ],
  [
    "what a hook's tool is said to be",
    (toolDescription) => hooked(CHAIN, { ...hookOn('a'), action: { ...CALL, toolDescription } }),
  ],
  [
    'what a check must follow',
    (word) => ({ ...CHAIN, requiredChecks: [{ plugin: 'p', hook: 'h', phase: 'x', reason: '', after: [word] }] }),
  ],
])('shows a change to %s', (_, made) => {
  expect(summary(made('old'), made('new')).join()).toContain('new');
});

it('shows a new order of branches beside another change to them', () => {
  const [yes, no] = ['yes', 'no'].map((id) => ({ id, label: id, condition: id }));
  const made = (...branches) => workflowOf('start>if if.yes>end', [step('if', 'switch', { branches })]);
  expect(summary(made(yes, no), made({ ...no, condition: 'never' }, yes)).join()).toContain('order of branches');
});

it('says what a new step calls a tool with, and how free Codex is', () => {
  const empty = workflowOf('start>end');
  expect(summary(empty, calling({ parameterValues: { table: 'users' } })).join()).toContain(
    'arguments.table: +(users)',
  );
  const codex = workflowOf('start>x x>end', [step('x', 'codex', { prompt: 'Go', sandbox: 'danger-full-access' })]);
  expect(summary(empty, codex).join()).toContain('sandbox: +(danger-full-access)');
});

it('a sub-flow that nothing calls does not hide a pre-approval', () => {
  const { nodes, connections } = calling({});
  const before = { ...CHAIN, subAgentFlows: [{ id: 'idle', name: 'idle', nodes, connections }] };
  const after = { ...before, slashCommandOptions: { allowedTools: 'mcp__s' } };
  expect(summary(before, after)).toEqual(['! added pre-approval mcp__s']);
});

const WITH_HOOK = hooked(CHAIN, hookOn('c'));
const wireFromC = CHAIN.connections.find(({ from }) => from === 'c').id;

it.each([
  ['changed', (w) => renameNode(prompted(w, 'c', 'Other'), 'c', 'other')],
  ['rewired', (w) => updateWire(w, wireFromC, { to: 'end' })],
  ['removed', (w) => removeAndHeal(w, ['c'])],
])('reverting a %s step leaves only the other changes', (_, edit) => {
  const other = prompted(WITH_HOOK, 'f', 'Kept');
  expect(summary(other, revertStep(edit(other), WITH_HOOK, 'c'))).toEqual([]);
});

it('reverting an added step removes it', () => {
  const workflow = inserted(CHAIN, 'a', 'x');
  const { id } = workflow.nodes.find(({ name }) => name === 'x');
  expect(summary(CHAIN, revertStep(workflow, CHAIN, id))).toEqual([]);
});

it('reverted text refers to a renamed step by its new name', () => {
  const before = prompted(CHAIN, 'c', 'Use {{steps.a}}');
  const workflow = renameNode(prompted(before, 'c', 'Nothing'), 'a', 'first');
  expect(nodeOf(revertStep(workflow, before, 'c'), 'c').data.prompt).toBe('Use {{steps.first}}');
});

it('marks a new Codex step and a change of its sandbox, but not of its prompt', () => {
  const codex = (data) => ({ ...CHAIN, nodes: [...CHAIN.nodes, step('x', 'codex', { prompt: 'Go', ...data })] });
  expect(summary(CHAIN, codex())[0]).toMatch(/^! added step x/);
  expect(summary(codex(), codex({ sandbox: 'danger-full-access' }))[0]).toMatch(/^! changed step x/);
  expect(summary(codex(), codex({ prompt: 'Stop' }))[0]).toMatch(/^changed step x/);
});

it('a direct step has no pre-approval until the agent makes its call', () => {
  const [direct, byAgent] = [true, false].map((direct) => chain([detailed('add', READER, { a: 1 }, { direct })]));
  const preApprovals = (before, after) => summary(before, after).filter((line) => line.includes('pre-approval'));
  expect(preApprovals(workflowOf('start>end'), direct)).toEqual([]);
  expect(preApprovals(direct, byAgent)).toEqual(['! added pre-approval mcp__calc__get-sum']);
});
