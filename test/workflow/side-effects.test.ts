import { describe, expect, it } from 'vitest';
import { applyEdits } from '../../src/agent-api/apply-edits.ts';
import { exportWorkflow } from '../../src/export/index.ts';
import { addAfter, addBefore, addStep } from '../../src/workflow/edits/add-step.ts';
import { groupNodes, moveNodesBy } from '../../src/workflow/edits/arrange.ts';
import { extractSubFlow } from '../../src/workflow/edits/extract.ts';
import { removeSubFlow } from '../../src/workflow/edits/flow.ts';
import { copyFragment, pasteFragment } from '../../src/workflow/edits/fragments.ts';
import { removeHook } from '../../src/workflow/edits/hooks.ts';
import { removeNodes, updateNode, updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { revertEdit } from '../../src/workflow/edits/revert.ts';
import { sideEffectsOf } from '../../src/workflow/edits/side-effects/index.ts';
import { removeAndHeal, removeWires } from '../../src/workflow/edits/wires.ts';
import { buildGraph } from '../../src/workflow/graph/graph.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { decision, hookOn, marked, step, wiresOf, workflowOf } from '../support/workflows.ts';

const told = (before, after) => sideEffectsOf(before, after).map(({ message }) => message);
const saying = (name, prompt, envelope) => step(name, 'prompt', { prompt }, envelope);
const named = ({ nodes }, name) => nodes.find((node) => node.name === name);
const extract = (workflow, ...ids) => extractSubFlow(workflow, new Set(ids));
const copy = (workflow, ...ids) => JSON.parse(JSON.stringify(copyFragment(workflow, new Set(ids))));
const elsewhere = (fragment) => ({ ...fragment, origin: { ...fragment.origin, isSameWorkflow: false } });
const paste = (workflow, fragment, flowId) => pasteFragment(workflow, fragment, { x: 0, y: 900 }, flowId);
const exported = (workflow) =>
  exportWorkflow(workflow, { target: 'claude-skill' })
    .files.map(({ text }) => text)
    .join();
const limitsOf = (flow) =>
  wiresOf({ ...flow, connections: flow.connections.filter((wire) => wire.maxIterations === 3) });
const hooksOf = ({ mcpHooks }) => mcpHooks.map(({ name, when }) => `${name}@${when.nodeId}`);

describe('moving steps into a sub-flow', () => {
  const chain = (prompt, rest) => workflowOf('start>Set Set>Set1 Set1>compare', [saying('compare', prompt)], rest);

  it('refuses to make two results one, in a step or a hook', () => {
    const inHook = chain('', { mcpHooks: [hookOn('compare', 'log', '{{steps.Set}}')] });
    for (const workflow of [chain('Subtract {{steps.Set}} from {{steps.Set1}}'), inHook])
      expect(() => extract(workflow, 'Set', 'Set1')).toThrow(/uses \{\{steps\.Set\}\}/);
  });

  it('hands on the last result, also in hooks', () => {
    const before = chain('{{steps.Set1?}}', { mcpHooks: [hookOn('compare', 'log', '{{steps.Set1}}')] });
    const after = extract(before, 'Set', 'Set1');
    expect(told(before, after)).toEqual([
      'In "compare", {{steps.Set1?}} is now {{steps.Set-flow?}}.',
      'In "log", {{steps.Set1}} is now {{steps.Set-flow}}.',
    ]);
  });

  it('keeps the phase, and refuses two', () => {
    const grouped = groupNodes(chain(''), new Set(['Set', 'Set1']), 'g', undefined, 'validate');
    expect(named(extract(grouped, 'g'), 'Set-flow').phase).toBe('validate');
    expect(() => extract(updateNode(grouped, 'Set', { phase: 'execute' }), 'g')).toThrow('several phases');
  });

  it('takes a whole loop with its limit and its way out', () => {
    const loop = marked(workflowOf('start>a a>if if.no>a if.no>end if.yes>end', [decision('if')]), {
      c2: { maxIterations: 3 },
      c3: { whenExhausted: true },
    });
    const after = extract(loop, 'a', 'if');
    expect(limitsOf(after.subAgentFlows[0])).toBe('if.no>a');
    expect(
      [after, after.subAgentFlows[0]].map(({ connections }) => connections.some((wire) => wire.whenExhausted)),
    ).toEqual([false, true]);
    expect(told(loop, after)).toEqual([]);
  });
});

describe('a loop that repeats at most 3 times', () => {
  const loop = marked(workflowOf('start>a a>b b>if if.yes>end if.no>fix fix>a', [decision('if')]), {
    c5: { maxIterations: 3 },
  });

  it.each([
    [['a'], 'fix>b'],
    [['fix'], 'if.no>a'],
    [['a', 'fix'], 'if.no>b'],
  ])('keeps its limit without %j', (ids, limited) => {
    const after = removeAndHeal(loop, ids);
    expect([limitsOf(after), told(loop, after)]).toEqual([limited, []]);
  });

  it('says so when the limit cannot stay, but not when its wire was to go', () => {
    expect(told(loop, removeNodes(loop, ['fix']))).toEqual([
      'The limit of 3 on the wire from "fix" to "a" was removed.',
    ]);
    expect(told(loop, removeWires(loop, ['c5']))).toEqual([]);
  });

  it('does not count the way in when a step is put before its head', () => {
    const reordered = { ...loop, connections: loop.connections.toReversed() };
    expect(limitsOf(addBefore(reordered, step('x'), named(loop, 'a')))).toBe('fix>x');
  });

  it('stays on one port with its way out', () => {
    const atLimit = marked(workflowOf('start>a a>b b>a b>end'), {
      c2: { maxIterations: 3 },
      c3: { whenExhausted: true },
    });
    expect(limitsOf(addStep(atLimit, step('x'), { wireId: 'c2' }))).toBe('b>x');
    const after = addAfter(atLimit, step('x'), { from: 'b', fromPort: 'output' });
    expect(after.connections.filter(({ from }) => from === 'x')).toMatchObject([
      { maxIterations: 3 },
      { whenExhausted: true },
    ]);
    expect(removeAndHeal(after, ['x']).connections.filter(({ from }) => from === 'b')).toMatchObject([
      { maxIterations: 3 },
      { whenExhausted: true },
    ]);
  });
});

describe('commands and for-each', () => {
  const nodes = [step('test', 'shell'), step('for', 'forEach')];

  it('turns the exit at a loop’s limit into an ordinary wire, once the loop is gone', () => {
    const before = marked(workflowOf('start>test test>end test.failure>fix fix>test fix>stop', nodes), {
      c3: { maxIterations: 2 },
      c4: { whenExhausted: true },
    });
    const after = removeAndHeal(before, ['fix']);
    expect(wiresOf(after)).toBe('start>test test.failure>stop test>end');
    expect(after.connections.filter(({ whenExhausted }) => whenExhausted)).toEqual([]);
    expect(told(before, after)).toEqual([
      'The limit of 2 on the wire from "fix" to "test" was removed.',
      'The exit for when the limit is reached from "fix" to "stop" was removed.',
    ]);
  });

  it('reports an environment variable that is removed while the command uses it', () => {
    const env = { DIR: 'out', DIR_2: 'old', SPARE: '' };
    const before = workflowOf('start>clean', [step('clean', 'shell', { command: 'rm -r "$DIR_2"/*', env })]);
    expect(told(before, updateNodeData(before, 'clean', { env: undefined }))).toEqual([
      'The command of "clean" still uses $DIR_2, which it no longer sets.',
    ]);
  });

  it('reconnects by the ordinary exit, and reports the failure path', () => {
    const before = workflowOf('start>test test>end test.failure>fix', nodes);
    const after = removeAndHeal(before, ['test']);
    expect([wiresOf(after), told(before, after)]).toEqual([
      'start>end',
      ['The failure path from "test" to "fix" was removed.'],
    ]);
  });

  it('never turns a body into an endless loop', () => {
    const before = workflowOf('start>for for.each>a a>b b>for for.done>end', nodes);
    expect(wiresOf(removeAndHeal(before, ['for']))).toBe('a>b');
    expect(wiresOf(removeAndHeal(before, ['for', 'a', 'b']))).toBe('start>end');
    expect(wiresOf(addBefore(before, step('x'), named(before, 'for')))).toContain('b>for');
  });

  it('is bridged by its ordinary exit when disabled', () => {
    const workflow = workflowOf('start>for for.each>a a>for for.done>test test.failure>fix', nodes);
    const off = (...ids) => ids.reduce((result, id) => updateNode(result, id, { disabled: true }), workflow);
    expect(buildGraph(off('for')).outgoing.get('start')).toMatchObject([{ to: 'test' }]);
    expect(buildGraph(off('for', 'test')).outgoing.get('start')).toEqual([]);
  });

  it('continues by "done" when put on a wire', () => {
    expect(wiresOf(addStep(workflowOf('start>end'), nodes[1], { wireId: 'c0' }))).toBe('for.done>end start>for');
  });

  it('reports a wire that goes with the failure port, and of a field that is gone', () => {
    const envelope = { onFailure: true, outputs: [{ name: 'n', type: 'number' }] };
    const before = workflowOf('start>a a.failure>b', [saying('a', '', envelope), saying('b', '{{steps.a.n}}')]);
    expect(told(before, updateNode(before, 'a', { onFailure: undefined, outputs: undefined }))).toEqual([
      'The wire from "a" to "b" was removed with its port "Failed".',
      'In "b", {{steps.a.n}} refers to nothing now.',
    ]);
  });
});

describe('copies', () => {
  const hooked = workflowOf('start>a a>end', [], { mcpHooks: [hookOn('a', 'audit', '{{steps.a}}')] });

  it('cut and paste brings a step back with its hooks', () => {
    const cut = removeNodes(hooked, ['a']);
    expect(told(hooked, cut)).toEqual(['The required hook "audit" was removed with "a".']);
    expect(paste(cut, copy(hooked, 'a')).mcpHooks).toEqual(hooked.mcpHooks);
  });

  it('a duplicate has hooks of its own', () => {
    const after = paste(hooked, copy(hooked, 'a'));
    expect(told(hooked, after)).toEqual(['The required hook "audit" was added with "a-2".']);
    expect(after.mcpHooks[1].action.parameterValues).toEqual({ message: '{{steps.a-2}}' });
    expect(validateWorkflow(after).filter(({ severity }) => severity === 'error')).toEqual([]);
  });

  it('a step with a hook cannot go where hooks do not fire', () => {
    const withFlow = extract(workflowOf('start>b b>end'), 'b');
    expect(() => paste(withFlow, copy(hooked, 'a'), withFlow.subAgentFlows[0].id)).toThrow('has a hook');
  });

  it.each([
    ['this', (fragment) => fragment],
    ['another', elsewhere],
  ])('a sub-flow step from %s workflow runs its own sub-flow', (_, carried) => {
    const original = extract(workflowOf('start>a a>end'), 'a');
    const changed = updateNodeData(original, 'a', { prompt: 'Changed.' }, original.subAgentFlows[0].id);
    const after = paste(original, carried(copy(changed, named(changed, 'a-flow').id)));
    const flowOf = (name) => after.subAgentFlows.find((flow) => flow.id === named(after, name).data.subAgentFlowId);
    expect(['a-flow', 'a-flow-2'].map((name) => named(flowOf(name), 'a').data.prompt)).toEqual(['Do a.', 'Changed.']);
  });

  it('a reference does not fall to a namesake, and inputs come along', () => {
    const nodes = [saying('prompt', 'Mine'), saying('b', '{{steps.prompt}} {{inputs.city}}')];
    const source = workflowOf('start>prompt prompt>b', nodes, { inputs: [{ name: 'city' }] });
    const target = workflowOf('start>prompt', [], { inputs: [{ name: 'city', default: 'Rome' }] });
    const after = paste(target, elsewhere(copy(source, 'b')));
    expect(named(after, 'b').data.prompt).toBe('{{steps.prompt-not-copied}} {{inputs.city-2}}');
    expect(told(target, after)).toEqual([
      'In "b", {{steps.prompt-not-copied}} refers to nothing here.',
      'The input "city-2" was added with the steps that use it.',
    ]);
    expect(named(paste(renameNode(source, 'prompt', 'ask'), copy(source, 'b')), 'b-2').data.prompt).toBe(
      '{{steps.ask}} {{inputs.city}}',
    );
  });
});

describe('groups', () => {
  const grouped = {
    ...groupNodes(workflowOf('start>a a>b b>c'), new Set(['a', 'b']), 'g', undefined, 'validate'),
    mcpHooks: [hookOn('g', 'audit'), hookOn('b', 'own')],
  };

  it('ungrouping keeps the phase, and the hook fires at the same moment', () => {
    const after = removeNodes(grouped, ['g']);
    expect(after.nodes.map(({ phase }) => phase)).toEqual([undefined, 'validate', 'validate', undefined]);
    expect(hooksOf(after)).toEqual(['own@b', 'audit@b']);
    expect(told(grouped, after)).toEqual(['The required hook "audit" is now on "b".']);
  });

  it('regrouping replaces the group that it empties', () => {
    const after = groupNodes(grouped, new Set(['a', 'b']), 'h');
    expect(after.nodes.filter(({ type }) => type === 'group')).toMatchObject([{ id: 'h', phase: 'validate' }]);
    expect(hooksOf(after)).toEqual(['audit@h', 'own@b']);
  });

  it('dragging a step out tells what it leaves behind', () => {
    expect(told(grouped, moveNodesBy(grouped, ['a'], { x: 0, y: 900 }))).toEqual([
      'The required hook "audit" no longer covers "a".',
      '"a" is no longer in the phase "validate".',
    ]);
  });
});

describe('a sub-flow that nothing runs', () => {
  const called = extract(workflowOf('start>a a>end', [saying('a', '')]), 'a');

  it('goes with its last step', () => {
    const after = removeAndHeal(called, [named(called, 'a-flow').id]);
    expect(after.subAgentFlows).toBeUndefined();
    expect(told(called, after)).toEqual(['The sub-flow "a" was removed with the step that ran it.']);
  });

  it('blocks no export, and can be deleted', async () => {
    const unused = { ...workflowOf('start>b b>end'), subAgentFlows: called.subAgentFlows };
    expect(validateWorkflow(unused)).toMatchObject([{ code: 'SUB_FLOW_UNUSED', severity: 'warning' }]);
    expect(exported(unused)).toContain('Do b.');
    expect((await applyEdits(unused, [{ op: 'remove_flow', flow: 'a' }])).workflow.subAgentFlows).toBeUndefined();
    expect(() => removeSubFlow(called, called.subAgentFlows[0].id)).toThrow('"a-flow" runs this sub-flow');
  });
});

describe('letting the agent suggest the options', () => {
  const options = ['yes', 'no'].map((id) => ({ id, label: `Old ${id} {{steps.gone}}` }));
  const question = (wires) => workflowOf(wires, [step('q', 'askUserQuestion', { questionText: 'Which?', options })]);
  const suggest = (workflow, useAiSuggestions) => updateNodeData(workflow, 'q', { useAiSuggestions });

  it('keeps the outgoing wire, in both directions, and exports no hidden option', () => {
    const before = question('start>q q.yes>end q.no>end');
    const after = suggest(before, true);
    expect([wiresOf(after), told(before, after), validateWorkflow(after)]).toEqual(['q>end start>q', [], []]);
    expect(exported(after)).not.toContain('Old');
    expect(wiresOf(suggest(after, false))).toBe(wiresOf(before));
  });

  it('does not run two branches in parallel', () => {
    const before = question('start>q q.yes>a q.no>b');
    expect(told(before, suggest(before, true))).toEqual([
      'The wire from "q" to "b" was removed with its port "Old no {{steps.gone}}".',
    ]);
  });
});

it('an agent hears what its edits took along', async () => {
  const workflow = workflowOf('start>a a>b', [saying('b', '{{steps.a}}')], { mcpHooks: [hookOn('a', 'audit')] });
  expect((await applyEdits(workflow, [{ op: 'remove', step: 'a' }])).sideEffects).toEqual([
    'Edit 1: The required hook "audit" was removed with "a".',
    'Edit 1: In "b", {{steps.a}} refers to nothing now.',
  ]);
});

describe('taking back an earlier edit', () => {
  const before = workflowOf('start>a a>b b>end', [], { mcpHooks: ['x', 'y', 'z'].map((name) => hookOn('a', name)) });

  it('keeps later edits, and the order of hooks', () => {
    const after = removeHook(before, 'y');
    expect(hooksOf(revertEdit(removeHook(after, 'x'), before, after))).toEqual(['y@a', 'z@a']);
    const deleted = removeAndHeal(before, ['a']);
    const type = (workflow) => updateNodeData(workflow, 'b', { prompt: 'Later.' });
    expect(revertEdit(type(deleted), before, deleted)).toEqual(type(before));
  });

  it('refuses when a later edit builds on it', () => {
    const after = removeHook(before, 'y');
    expect(() => revertEdit(removeAndHeal(after, ['a']), before, after)).toThrow('A later edit');
    const deleted = removeAndHeal(before, ['a']);
    expect(() => revertEdit(renameNode(deleted, 'b', 'a'), before, deleted)).toThrow('A later edit');
  });
});

it('a disabled step between many paths costs their sum, not their product', () => {
  const wires = Array.from({ length: 499 }, (_, n) => `start>in${n} in${n}>hub hub>out${n} out${n}>end`).join(' ');
  const workflow = workflowOf(wires, [saying('hub', 'Switched off.', { disabled: true })]);
  expect([...buildGraph(workflow).outgoing.values()].flat()).toHaveLength(4 * 499);
  const text = exported({ ...workflow, tracking: true });
  expect([text.includes('Do out498.'), text.includes('Switched off.')]).toEqual([true, false]);
  expect(removeAndHeal(workflow, ['hub']).connections).toHaveLength(2 * 499);
});
