import { expect, it } from 'vitest';
import { compareWorkflows } from '../../src/changes/compare.ts';
import { revertStep } from '../../src/changes/revert-step.ts';
import { moveNodesBy } from '../../src/workflow/edits/arrange.ts';
import { updateNode, updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { removeAndHeal, updateWire } from '../../src/workflow/edits/wires.ts';
import { nodeOf } from '../../src/workflow/flows.ts';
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
