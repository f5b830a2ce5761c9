import fc from 'fast-check';
import { expect, it } from 'vitest';
import { markConflicts } from '../../src/changes/mark-conflicts.ts';
import { splitConflict } from '../../src/changes/markers.ts';
import { mergeWorkflows } from '../../src/changes/merge.ts';
import { addAfter, addStep } from '../../src/workflow/edits/add-step.ts';
import { moveNodesBy } from '../../src/workflow/edits/arrange.ts';
import { addInput } from '../../src/workflow/edits/flow.ts';
import { createNode, removeNodes, updateNode, updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { connect, removeAndHeal, removeWires, updateWire } from '../../src/workflow/edits/wires.ts';
import { nodeOf } from '../../src/workflow/flows.ts';
import { nodesInOrder } from '../../src/workflow/graph/order.ts';
import { assertWorkflow } from '../../src/workflow/shape.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { decision, overlapping, step, wiresOf, workflowOf } from '../support/workflows.ts';
import { BASE } from './random-edits.ts';
import { CHAIN, hooked, hookOn, inserted, prompted, STEPS } from './support.ts';

const merge = (ours, theirs, side = 'ours', base = CHAIN) => mergeWorkflows({ base, ours, theirs }, () => side);
const order = (workflow) =>
  nodesInOrder(workflow)
    .map(({ name }) => name)
    .join(' ');
const places = ({ conflicts }) => conflicts.map(({ place }) => place);
const errors = (workflow) => validateWorkflow(workflow).filter(({ severity }) => severity === 'error');

/** Each takes the step that it is about and a number, and gives the edit and what must hold after a merge. */
const EDITS = [
  (id, n) => [
    (w) => prompted(w, id, `Text ${n} {{steps.${nodeOf(w, 'a').name}}}`),
    (w) => nodeOf(w, id).data.prompt === `Text ${n} {{steps.${nodeOf(w, 'a').name}}}`,
  ],
  (id, n) => [
    (w) => inserted(w, id, 'new', `New ${n}`),
    (w) =>
      nodesInOrder(w)
        .slice(0, -1)
        .some(({ data }) => data.prompt === `New ${n}`),
  ],
  (id, n) => [(w) => renameNode(w, id, `name-${n}`), (w) => nodeOf(w, id).name === `name-${n}`],
  (id, n) => [(w) => hooked(w, hookOn(id, `hook-${n}`)), (w) => w.mcpHooks.some((hook) => hook.id === `hook-${n}`)],
  (id, n) => [(w) => updateNode(w, id, { phase: `phase-${n}` }), (w) => nodeOf(w, id).phase === `phase-${n}`],
  (_, n) => [(w) => addInput(w, `input${n}`), (w) => w.inputs.some(({ name }) => name === `input${n}`)],
  (_, n) => [
    (w) => moveNodesBy(w, ['a', 'end'], { x: 0, y: n }),
    (w) => nodeOf(w, 'a').position.y !== nodeOf(CHAIN, 'a').position.y,
  ],
];

it('independent edits merge both ways round to the same valid workflow, which has them all', () => {
  const edit = fc.tuple(fc.nat(EDITS.length - 1), fc.constantFrom(...STEPS), fc.boolean());
  const edits = fc.uniqueArray(edit, { selector: ([kind, id]) => `${kind} ${id}`, minLength: 2, maxLength: 12 });
  const property = fc.property(edits, (list) => {
    const made = list.map(([kind, id], index) => EDITS[kind](id, index + 1));
    const [ours, theirs] = [true, false].map((side) =>
      made.reduce((w, [apply], index) => (list[index][2] === side ? apply(w) : w), CHAIN),
    );
    const [one, other] = [merge(ours, theirs), merge(theirs, ours)];
    expect(one.conflicts).toEqual([]);
    expect(one.workflow).toEqual(other.workflow);
    assertWorkflow(one.workflow);
    expect(errors(one.workflow)).toEqual([]);
    expect(made.map(([, holds]) => holds(one.workflow))).not.toContain(false);
  });
  fc.assert(property, { seed: 19, numRuns: 200 });
});

it('one field changed on both sides is a conflict, and the rest is merged whichever is chosen', () => {
  const [ours, theirs] = [prompted(CHAIN, 'b', 'Ours'), prompted(prompted(CHAIN, 'b', 'Theirs'), 'c', 'Also')];
  expect(merge(ours, theirs).conflicts).toMatchObject([{ place: 'step "b", prompt', ours: 'Ours', theirs: 'Theirs' }]);
  expect(merge(ours, theirs).workflow).toEqual(prompted(ours, 'c', 'Also'));
  expect(merge(ours, theirs, 'theirs').workflow).toEqual(theirs);
});

const addedAfter = (workflow, from, name) =>
  addAfter(
    workflow,
    { ...createNode('prompt', { x: 0, y: 0 }, { prompt: `Do ${name}.` }), name },
    { from, fromPort: 'output' },
  );

it.each([
  ['ours', 'x'],
  ['theirs', 'y z'],
  ['oursFirst', 'x y z'],
  ['theirsFirst', 'y z x'],
])('steps that both sides put on one wire are one conflict, and %s gives %s', (resolution, steps) => {
  for (const [add, addOther] of [
    [inserted, inserted],
    [addedAfter, addedAfter],
    [inserted, addedAfter],
  ]) {
    const { workflow, conflicts } = merge(
      add(CHAIN, 'a', 'x'),
      addOther(addOther(CHAIN, 'a', 'z'), 'a', 'y'),
      resolution,
    );
    expect(conflicts).toMatchObject([
      { place: 'wire from "a", new steps', ours: 'x: Do x.', theirs: 'y: Do y.\nz: Do z.', canKeepBoth: true },
    ]);
    expect(order(workflow)).toBe(`start a ${steps} b c d e f end`);
    expect(workflow.connections).toHaveLength(workflow.nodes.length - 1);
    expect([validateWorkflow(workflow), overlapping(workflow)]).toEqual([[], []]);
  }
});

it('keeping both steps on a wire that loops back keeps its limit once', () => {
  const open = workflowOf('start>a a>if if.yes>end if.no>a', [decision('if')]);
  const back = open.connections.at(-1);
  const base = updateWire(open, back.id, { maxIterations: 3 });
  const [ours, theirs] = ['x', 'y'].map((id) => addStep(base, step(id), { wireId: back.id }));
  const limited = merge(ours, theirs, 'oursFirst', base).workflow.connections.filter((wire) => wire.maxIterations);
  expect(limited).toMatchObject([{ from: 'y', to: 'a', maxIterations: 3 }]);
});

it('a long text merges by line, and only the lines in conflict are asked about, under the title of the step', () => {
  const titled = updateNodeData(CHAIN, 'b', { label: 'Review the diff' });
  const version = (text) => prompted(titled, 'b', text.replaceAll(' ', '\n'));
  const base = version('a b c d e');
  expect(merge(version('A b c d e'), version('a b c d E'), 'ours', base)).toMatchObject({
    workflow: version('A b c d E'),
    conflicts: [],
  });
  expect(merge(version('A b X d e'), version('a b Y d E'), 'theirsFirst', base)).toMatchObject({
    workflow: version('A b Y X d E'),
    conflicts: [{ place: 'step "Review the diff", prompt, line 3', base: 'c', ours: 'X', theirs: 'Y' }],
  });
});

it.each([
  ['with its neighbours', (w) => removeAndHeal(w, ['b', 'c', 'd']), 'start a c e f end'],
  ['without joining the gap', (w) => removeNodes(w, ['c']), 'start a b c d e f end'],
  [
    'and joined by hand',
    (w) => connect(removeNodes(w, ['c']), { from: 'b', fromPort: 'output', to: 'd' }),
    'start a b c d e f end',
  ],
])('an edited step that was removed %s comes back with its wires and its hook', (_, remove, expected) => {
  const base = hooked(CHAIN, hookOn('c'));
  const { workflow, conflicts } = merge(remove(base), prompted(base, 'c', 'Changed'), 'theirs', base);
  expect(conflicts).toMatchObject([
    { place: 'step "c"', ours: undefined, theirs: expect.stringContaining('prompt: Changed') },
  ]);
  expect([order(workflow), validateWorkflow(workflow), workflow.mcpHooks]).toEqual([expected, [], base.mcpHooks]);
  expect(workflow.connections).toHaveLength(workflow.nodes.length - 1);
});

it('a step that is put next to a removed one stays in line, whichever is chosen', () => {
  const sides = [removeAndHeal(CHAIN, ['c']), inserted(CHAIN, 'c', 'x')];
  expect(places(merge(...sides))).toEqual(['step "c"']);
  expect(order(merge(...sides, 'ours').workflow)).toBe('start a b x d e f end');
  expect(order(merge(...sides, 'theirs').workflow)).toBe('start a b c x d e f end');
});

it('each side may remove one of two neighbours', () => {
  const { workflow, conflicts } = merge(removeAndHeal(CHAIN, ['b']), removeAndHeal(CHAIN, ['c']));
  expect([order(workflow), validateWorkflow(workflow), conflicts]).toEqual(['start a d e f end', [], []]);
});

it('a kept step and the new step that took its name are each still meant where they were', () => {
  const ours = prompted(inserted(removeAndHeal(CHAIN, ['b']), 'd', 'b', 'New'), 'f', '{{steps.b}}');
  const { workflow } = merge(ours, prompted(CHAIN, 'c', '{{steps.b}}'), 'theirs');
  const meant = (id) => workflow.nodes.find(({ name }) => nodeOf(workflow, id).data.prompt === `{{steps.${name}}}`);
  expect([meant('c').id, meant('f').data.prompt]).toEqual(['b', 'New']);
});

it('an edited branch that was removed comes back with its wire', () => {
  const base = workflowOf('start>if if.yes>end if.no>end', [decision('if')]);
  const [yes, no] = nodeOf(base, 'if').data.branches;
  const theirs = updateNodeData(base, 'if', { branches: [yes, { ...no, label: 'Never' }] });
  expect(merge(updateNodeData(base, 'if', { branches: [yes] }), theirs, 'theirs', base).workflow).toEqual(theirs);
});

it('a port that each side wired to another step is a conflict, not a fork', () => {
  const base = { ...CHAIN, connections: CHAIN.connections.filter(({ from }) => from !== 'a') };
  const [ours, theirs] = ['b', 'c'].map((to) => connect(base, { from: 'a', fromPort: 'output', to }));
  expect(merge(ours, theirs, 'ours', base)).toMatchObject({
    workflow: ours,
    conflicts: [{ place: 'wire from "a", to', ours: 'b', theirs: 'c' }],
  });
  expect(merge(ours, theirs, 'theirs', base).workflow).toEqual(theirs);
});

it("a variable of a command conflicts even if it has the name of a step's layout", () => {
  const [base, ours, theirs] = ['a', 'b', 'c'].map((style) =>
    workflowOf('start>run run>end', [step('run', 'shell', { command: 'lint', env: { style } })]),
  );
  expect(places(merge(ours, theirs, 'ours', base))).toEqual(['step "run", env, style']);
});

it('two new steps with one name are kept apart, and each is still meant where it was', () => {
  const side = (after, user) => prompted(inserted(CHAIN, after, 'new', `After ${after}`), user, '{{steps.new}}');
  const { workflow, notes } = merge(side('a', 'b'), side('d', 'e'));
  const meant = (id) =>
    workflow.nodes.find(({ name }) => nodeOf(workflow, id).data.prompt === `{{steps.${name}}}`).data.prompt;
  expect([meant('b'), meant('e')]).toEqual(['After a', 'After d']);
  expect(notes).toEqual(['Both sides have a new step named "new". One is now "new-2".']);
});

it.each([
  ['changed', (w) => prompted(w, 'c', 'Changed')],
  ['given a hook', (w) => hooked(w, hookOn('c'))],
  ['wired to', (w) => connect(w, { from: 'a', fromPort: 'output', to: 'c' })],
  ['referred to', (w) => prompted(w, 'e', 'Use {{steps.c}}')],
  ['made a result', (w) => ({ ...w, results: { verdict: '{{steps.c}}' } })],
  ['named in the instructions', (w) => ({ ...w, instructions: 'Mind {{steps.c}}' })],
])('removing a step that the other side has %s is a conflict, and keeping it keeps its wires', (_, edit) => {
  const [ours, theirs] = [removeAndHeal(CHAIN, ['c']), edit(CHAIN)];
  expect(places(merge(ours, theirs))).toEqual(['step "c"']);
  expect(order(merge(ours, theirs).workflow)).toBe('start a b d e f end');
  expect(validateWorkflow(merge(ours, theirs).workflow).map(({ code }) => code)).not.toContain('WIRE_DANGLING');
  const kept = merge(ours, theirs, 'theirs').workflow;
  const wiring = ({ connections }) => connections.map(({ from, to }) => from + to).sort();
  expect(wiring(kept)).toEqual(wiring(theirs));
});

it('a step that was only moved may be removed', () => {
  const { workflow, conflicts } = merge(removeAndHeal(CHAIN, ['c']), moveNodesBy(CHAIN, ['c'], { x: 8, y: 8 }));
  expect([order(workflow), conflicts]).toEqual(['start a b d e f end', []]);
});

it('removing a branch that the other side has wired is a conflict', () => {
  const base = workflowOf('start>if if.yes>end', [decision('if')]);
  const ours = updateNodeData(base, 'if', { branches: nodeOf(base, 'if').data.branches.slice(0, 1) });
  const theirs = connect(base, { from: 'if', fromPort: 'no', to: 'end' });
  expect(places(merge(ours, theirs, 'ours', base))).toEqual([expect.stringMatching(/^step "if", branch "no"$/i)]);
});

it("arguments merge one by one, whatever they are called, but never into another tool's call", () => {
  const data = { serverId: 's', toolName: 'one', mode: 'detailed', parameterValues: { position: 1, style: 'a' } };
  const base = workflowOf('start>call call>end', [step('call', 'mcp', data)]);
  const call = (patch) => updateNodeData(base, 'call', patch);
  const values = (patch) => call({ parameterValues: { ...data.parameterValues, ...patch } });
  expect(merge(values({ position: 2 }), values({ style: 'b' }), 'ours', base).workflow).toEqual(
    values({ position: 2, style: 'b' }),
  );
  expect(places(merge(values({ position: 2 }), values({ position: 3 }), 'ours', base))).toEqual([
    'step "call", arguments, position',
  ]);
  expect(places(merge(values({ position: 2 }), call({ toolName: 'two' }), 'ours', base))).toEqual(['step "call"']);
});

it('hooks put in two different orders conflict', () => {
  const [x, y, z] = ['x', 'y', 'z'].map((id) => hookOn('a', id));
  const base = hooked(CHAIN, x, y, z);
  expect(places(merge(hooked(CHAIN, y, x, z), hooked(CHAIN, x, z, y), 'ours', base))).toEqual(['hooks, order']);
  expect(merge(hooked(CHAIN, y, x, z), base, 'ours', base).workflow.mcpHooks).toEqual([y, x, z]);
});

it('without a base, whatever either side has is kept', () => {
  const { workflow } = mergeWorkflows({ ours: hooked(CHAIN, hookOn('a')), theirs: hooked(CHAIN, hookOn('b')) });
  expect(workflow.mcpHooks.map(({ id }) => id)).toEqual(['on-a', 'on-b']);
});

it.each(['\n', '\r\n'])('marked texts split into the same two, with %j between lines', (end) => {
  const [ours, theirs] = ['a $1 b c', 'a x b c d'].map((text) => `${text.replaceAll(' ', end)}${end}`);
  expect(splitConflict(markConflicts(ours, theirs))).toEqual({ ours, theirs });
});

it.each([3, 7, 32])('markers of %i characters are read', (size) => {
  const [ours, theirs] = ['a\nb\n', 'a\nc\n'];
  expect(splitConflict(markConflicts(ours, theirs, size))).toEqual({ ours, theirs });
});

it('reads the base that git can write, and nothing from broken markers', () => {
  expect(splitConflict('<<<<<<< HEAD\na\n||||||| old\nb\n=======\nc\n>>>>>>> other\n')).toEqual({
    ours: 'a\n',
    base: 'b\n',
    theirs: 'c\n',
  });
  expect(splitConflict('<<<<<<< HEAD\na\n=======\nc\n')).toBeUndefined();
});

it('new references follow two steps that swapped their names', () => {
  const swapped = renameNode(renameNode(renameNode(CHAIN, 'a', 'spare'), 'b', 'a'), 'a', 'b');
  const { workflow, conflicts } = merge(swapped, prompted(CHAIN, 'c', '{{steps.a}} then {{steps.b}}'));
  expect([nodeOf(workflow, 'c').data.prompt, conflicts]).toEqual(['{{steps.b}} then {{steps.a}}', []]);
});

it.each(['a', 'b'])('renaming %s, one of two steps that a merge left with one name, moves no reference', (id) => {
  const twins = { ...CHAIN, nodes: CHAIN.nodes.map((node) => (node.id === 'b' ? { ...node, name: 'a' } : node)) };
  expect(nodeOf(renameNode(prompted(twins, 'c', '{{steps.a}}'), id, 'other'), 'c').data.prompt).toBe('{{steps.a}}');
});

it('a removed step whose sub-flow the other side edited comes back with that sub-flow', () => {
  const { nodes, connections } = workflowOf('start>inner inner>end');
  const base = workflowOf('start>call call>end', [step('call', 'subAgentFlow', { subAgentFlowId: 'f' })], {
    subAgentFlows: [{ id: 'f', name: 'f', nodes, connections }],
  });
  const theirs = updateNodeData(base, 'inner', { prompt: 'Changed' }, 'f');
  const { workflow, conflicts } = merge(removeAndHeal(base, ['call']), theirs, 'theirs', base);
  expect([order(workflow), workflow.subAgentFlows, conflicts.length]).toEqual([
    'start call end',
    theirs.subAgentFlows,
    1,
  ]);
});

it('a removed for-each that the other side edited comes back with its body', () => {
  const base = workflowOf('start>loop loop.each>body body>loop loop.done>end', [step('loop', 'forEach')]);
  const theirs = updateNodeData(base, 'loop', { label: 'Each file' });
  const { workflow } = merge(removeAndHeal(base, ['loop']), theirs, 'theirs', base);
  expect(wiresOf(workflow)).toBe(wiresOf(base));
});

it('a changed limit conflicts with the removal of its loop', () => {
  const loop = BASE.connections.find(({ maxIterations }) => maxIterations);
  const ours = updateWire(BASE, loop.id, { maxIterations: 5 });
  const { workflow, conflicts } = mergeWorkflows({ base: BASE, ours, theirs: removeAndHeal(BASE, ['fix']) });
  expect(conflicts).toMatchObject([{ place: 'step "fix"' }]);
  expect(workflow.connections).toContainEqual({ ...loop, maxIterations: 5 });
});

it('a conflict on a wire names the branch that the wire leaves', () => {
  const { id } = BASE.connections.find(({ fromPort }) => fromPort === 'no');
  const [ours, theirs] = ['e', 'end'].map((to) => updateWire(BASE, id, { to }));
  expect(mergeWorkflows({ base: BASE, ours, theirs }).conflicts).toMatchObject([
    { place: 'wire from "pick" (no), to' },
  ]);
});

it('a wire that each side starts at another step is one conflict', () => {
  const { id } = CHAIN.connections.find(({ from }) => from === 'c');
  const ours = updateWire(CHAIN, id, { from: 'a', to: 'e' });
  const theirs = updateWire(CHAIN, id, { from: 'b', to: 'f' });
  expect(mergeWorkflows({ base: CHAIN, ours, theirs }).conflicts).toMatchObject([{ place: 'wire from "a"' }]);
});

const wireFrom = (workflow, from, port = 'output') =>
  workflow.connections.find((wire) => wire.from === from && wire.fromPort === port);
const insertedAt = (workflow, id, ...port) => addStep(workflow, step(id), { wireId: wireFrom(workflow, ...port).id });
const redirected = (workflow, to, ...port) => updateWire(workflow, wireFrom(workflow, ...port).id, { to });

it.each([
  ['tests', 'c', 'output', 'each'],
  ['e', 'each', 'done', 'end'],
])('removing %s joins wires at a loop, so it conflicts with removing that loop', (id, from, port, to) => {
  const sides = [removeAndHeal(BASE, [id]), removeAndHeal(BASE, ['each'])];
  const { workflow, conflicts } = merge(...sides, 'ours', BASE);
  expect(conflicts).toMatchObject([{ place: 'step "each"' }]);
  expect(wireFrom(workflow, from, port).to).toBe(to);
  expect(workflow.connections).toHaveLength(sides[0].connections.length);
});

it.each([
  ['inserted', insertedAt(BASE, 'x', 'pick', 'yes')],
  ['appended', addAfter(BASE, step('x'), { from: 'pick', fromPort: 'yes' })],
])('a step %s on a wire that the other side led elsewhere stays wired, to the chosen target', (_, ours) => {
  const theirs = redirected(BASE, 'e', 'pick', 'yes');
  for (const [side, target] of Object.entries({ ours: 'c', theirs: 'e' })) {
    const { workflow, conflicts } = merge(ours, theirs, side, BASE);
    expect(conflicts).toMatchObject([{ ours: 'c', theirs: 'e' }]);
    expect([wireFrom(workflow, 'pick', 'yes').to, wireFrom(workflow, 'x').to]).toEqual(['x', target]);
    expect(workflow.connections).toHaveLength(ours.connections.length);
  }
});

const REPLACED_FIX = removeAndHeal(insertedAt(BASE, 'x', 'fix'), ['fix']);

it('replacing the only step of a loop conflicts with removing the loop', () => {
  const theirs = removeAndHeal(BASE, ['fix']);
  expect(places(merge(REPLACED_FIX, theirs, 'ours', BASE))).toHaveLength(1);
  expect(wiresOf(merge(REPLACED_FIX, theirs, 'ours', BASE).workflow)).toBe(wiresOf(REPLACED_FIX));
  expect(wiresOf(merge(REPLACED_FIX, theirs, 'theirs', BASE).workflow)).toBe(wiresOf(theirs));
});

it('a new step whose wires are not chosen is left out, with a note', () => {
  const ours = updateWire(BASE, wireFrom(BASE, 'fix').id, { maxIterations: 2 });
  const { workflow, notes } = merge(ours, REPLACED_FIX, 'ours', BASE);
  expect(order(workflow)).toBe(order(ours));
  expect(notes).toContain('The new step "x" is left out, because the side that is kept has no wire to it.');
});

it('a new step that heads a branch of a removed decision is kept with that branch', () => {
  const { workflow } = merge(removeAndHeal(BASE, ['pick']), insertedAt(BASE, 'x', 'pick', 'yes'), 'ours', BASE);
  expect(wireFrom(workflow, 'x').to).toBe('c');
});

it('a branch that one side led into a loop gets the limit that the other side gave that loop', () => {
  const ours = updateWire(BASE, wireFrom(BASE, 'fix').id, { maxIterations: 5 });
  const theirs = redirected(addAfter(BASE, step('x'), { from: 'fix', fromPort: 'output' }), 'x', 'pick', 'no');
  const { workflow, conflicts } = merge(ours, theirs, 'ours', BASE);
  expect([conflicts, wireFrom(workflow, 'pick', 'no').to]).toEqual([[], 'x']);
  expect(workflow.connections.filter((wire) => wire.maxIterations)).toMatchObject([{ from: 'x', maxIterations: 5 }]);
});

it('a wire that one side led away from a step keeps its new target when the other side removes that step', () => {
  const { workflow, conflicts } = merge(
    redirected(BASE, 'fix', 'each', 'done'),
    removeAndHeal(BASE, ['e']),
    'ours',
    BASE,
  );
  expect([conflicts, wireFrom(workflow, 'each', 'done').to]).toEqual([[], 'fix']);
});

it('giving the name of a removed step to different steps is a conflict in the texts that use it', () => {
  const base = prompted(CHAIN, 'f', '{{steps.a}}');
  const [ours, theirs] = ['b', 'c'].map((id) => renameNode(removeAndHeal(base, ['a']), id, 'a'));
  expect(places(merge(ours, theirs, 'ours', base))).toEqual(['step "f", prompt']);
});

it.each([
  ['fix', 'tests'],
  ['d', 'pick'],
  ['b', 'pick'],
])('keeping %s keeps %s, the removed step that its wire needs, with a note', (edited, needed) => {
  const theirs = prompted(BASE, edited, 'Changed');
  const { workflow, notes } = merge(removeAndHeal(BASE, [edited, needed]), theirs, 'theirs', BASE);
  const wiring = (version) => wiresOf(version).split(' ').sort();
  expect(wiring(workflow)).toEqual(wiring(theirs));
  expect(notes).toEqual([`The step "${needed}" is kept too, because "${edited}" would lose its wire without it.`]);
});

it('a new step on a failure path that is removed is left out, with a note', () => {
  const ours = removeAndHeal(BASE, ['tests', 'fix']);
  const { workflow, notes } = merge(ours, insertedAt(BASE, 'x', 'tests', 'failure'), 'ours', BASE);
  expect(wiresOf(workflow)).toBe(wiresOf(ours));
  expect(notes).toContain('The new step "x" is left out, because the side that is kept has no wire to it.');
});

it('leaving out a new step that several wires lead to keeps those wires', () => {
  const ours = insertedAt(removeAndHeal(BASE, ['tests']), 'x', 'c');
  const { workflow } = merge(ours, insertedAt(BASE, 'y', 'tests'), 'ours', BASE);
  expect(['x', 'd', 'fix'].map((id) => wireFrom(workflow, id)?.to)).toEqual(['each', 'each', 'each']);
});

const appendedAt = (workflow, id, from, fromPort = 'output') => addAfter(workflow, step(id), { from, fromPort });

it('a wire that one side led elsewhere is not mixed with the wire of a new step that took over its id', () => {
  const ours = redirected(BASE, 'end', 'each', 'done');
  const theirs = redirected(appendedAt(BASE, 'x', 'each', 'done'), 'e', 'each', 'done');
  const { workflow, conflicts } = merge(ours, theirs, 'ours', BASE);
  expect([conflicts, wireFrom(workflow, 'each', 'done').to, wireFrom(workflow, 'x').to]).toEqual([[], 'end', 'e']);
});

it('a new step keeps its wire when the removed decision before it is kept', () => {
  const ours = removeAndHeal(appendedAt(BASE, 'x', 'pick', 'no'), ['pick']);
  const { workflow } = merge(ours, redirected(BASE, 'e', 'pick', 'yes'), 'theirs', BASE);
  expect([wireFrom(workflow, 'pick', 'no').to, wireFrom(workflow, 'x')?.to]).toEqual(['d', 'd']);
});

it.each([
  ['ours', undefined],
  ['theirs', 3],
])('of two wires from one port to one step, only that of the chosen side stays: %s', (side, limit) => {
  const ours = redirected(removeAndHeal(BASE, ['fix']), 'tests', 'each', 'done');
  const theirs = redirected(removeAndHeal(BASE, ['e']), 'fix', 'each', 'done');
  const choose = (key) => (key.includes('each done') ? side : 'ours');
  const { workflow } = mergeWorkflows({ base: BASE, ours, theirs }, choose);
  const wires = workflow.connections.filter(({ fromPort }) => fromPort === 'done');
  expect(wires.map(({ to, maxIterations }) => [to, maxIterations])).toEqual([['tests', limit]]);
});

it('a removed decision still leaves a gap if the other side has cut one of its branches', () => {
  const removed = removeAndHeal(BASE, ['pick']);
  const cut = removeWires(BASE, [wireFrom(BASE, 'pick', 'no').id]);
  // Joining the neighbours would run the remaining branch without its condition.
  for (const { workflow, conflicts } of [merge(removed, cut, 'ours', BASE), merge(cut, removed, 'ours', BASE)]) {
    expect([conflicts, wiresOf(workflow)]).toEqual([[], wiresOf(removed)]);
  }
});
