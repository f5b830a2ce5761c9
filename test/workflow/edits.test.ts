import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { addAfter, addBefore, addStep } from '../../src/workflow/edits/add-step.ts';
import { alignNodes } from '../../src/workflow/edits/align.ts';
import { groupNodes, moveNodesBy } from '../../src/workflow/edits/arrange.ts';
import { extractSubFlow } from '../../src/workflow/edits/extract.ts';
import { copyFragment, pasteFragment } from '../../src/workflow/edits/fragments.ts';
import { addNodes, createNode, ensureSubFlow, removeNodes } from '../../src/workflow/edits/nodes.ts';
import { connect, removeAndHeal, updateWire } from '../../src/workflow/edits/wires.ts';
import { UserError } from '../../src/workflow/errors.ts';
import { allFlows, nodeOf } from '../../src/workflow/flows.ts';
import { rectOf } from '../../src/workflow/geometry.ts';
import { KIND_NAMES } from '../../src/workflow/kinds/index.ts';
import { portsOf, takesInput } from '../../src/workflow/node.ts';
import { assertWorkflow } from '../../src/workflow/shape.ts';
import { decision, overlapping, step, wiresOf, workflowOf } from '../support/workflows.ts';

describe('deleting and healing', () => {
  it.each([
    ['a run of steps', 'start>a a>b b>end', ['a', 'b'], 'start>end'],
    ['a fan-out', 'start>a a>b a>c', ['a'], 'start>b start>c'],
    ['a decision, which leaves a gap', 'start>if if.yes>a if.no>b', ['if'], ''],
    ['a step in a loop', 'start>a a>if if.no>b b>a', ['b'], 'a>if if.no>a start>a'],
    ['a loop that would close on one step', 'start>if if.no>a a>if', ['a'], 'start>if'],
  ])('%s', (_title, wires, removed, healed) => {
    expect(wiresOf(removeAndHeal(workflowOf(wires, [decision('if')]), removed))).toBe(healed);
  });
});

it('a step added after a fan-out takes over all of its wires', () => {
  const added = addAfter(workflowOf('start>a start>b'), step('x'), { from: 'start', fromPort: 'output' });
  expect(wiresOf(added)).toBe('start>x x>a x>b');
});

it('a loop keeps its limit when a step is put on its wire', () => {
  const loop = updateWire(workflowOf('start>a a>if if.no>a', [decision('if')]), 'c2', { maxIterations: 3 });
  const { connections } = addStep(loop, step('fix'), { wireId: 'c2' });
  expect(connections.filter(({ maxIterations }) => maxIterations)).toMatchObject([{ from: 'fix', to: 'a' }]);
});

it('the end moves ahead of a new branch', () => {
  const workflow = workflowOf('start>if if.yes>end', [decision('if')]);
  const added = addStep(workflow, step('fix'), { from: 'if', fromPort: 'no' });
  const [end, fix] = ['end', 'fix'].map((id) => rectOf(added, nodeOf(added, id)));
  expect(end.x).toBeGreaterThan(fix.x + fix.width);
});

it.each([
  ['start', [0, 0, 0]],
  ['end', [1088, 1000, 1000]],
  ['spread', [0, 456, 1000]],
])('aligning to %s takes account of widths', (to, expected) => {
  const workflow = workflowOf('start>a a>b', [step('b', 'prompt', {}, { position: { x: 1000, y: 5 } })]);
  const { nodes } = alignNodes(workflow, new Set(['start', 'a', 'b']), { axis: 'x', to });
  expect(nodes.map(({ position }) => position.x)).toEqual(expected);
});

it('pasted steps refer to each other, and the originals keep their references', () => {
  const workflow = workflowOf('start>a a>b', [step('b', 'prompt', { prompt: '{{steps.a}} {{steps.start}}' })]);
  const { nodes } = pasteFragment(workflow, copyFragment(workflow, new Set(['a', 'b'])), { x: 0, y: 0 });
  expect(['b', 'b-2'].map((step) => nodes.find(({ name }) => name === step).data.prompt)).toEqual([
    '{{steps.a}} {{steps.start}}',
    '{{steps.a-2}} {{steps.start}}',
  ]);
});

describe('extracting a sub-flow', () => {
  it('hands later references to the step that runs it', () => {
    const workflow = workflowOf('start>a a>b b>end', [step('b', 'prompt', { prompt: '{{steps.a}}' })]);
    expect(nodeOf(extractSubFlow(workflow, new Set(['a'])), 'b').data.prompt).toBe('{{steps.a-flow}}');
  });

  it("hands the references in the workflow's results and instructions to that step too", () => {
    const texts = (variable) => ({ results: { summary: variable }, instructions: `Keep to ${variable}` });
    const workflow = workflowOf('start>a a>end', [], texts('{{steps.a}}'));
    expect(extractSubFlow(workflow, new Set(['a']))).toMatchObject(texts('{{steps.a-flow}}'));
  });

  it.each([
    [{ results: { summary: '{{steps.a}}' } }, 'The result "summary" uses {{steps.a}}'],
    [{ instructions: 'Keep to {{steps.a}}' }, 'The instructions use {{steps.a}}'],
  ])('refuses to hide a result that %j uses', (settings, reason) => {
    const workflow = workflowOf('start>a a>b b>end', [], settings);
    expect(() => extractSubFlow(workflow, new Set(['a', 'b']))).toThrow(reason);
  });

  it('refuses a loop whose limit Runsheet would no longer enforce', () => {
    const drawn = workflowOf('start>a a>if if.no>a if.yes>b b>end', [decision('if')], { tracking: true });
    const workflow = updateWire(drawn, 'c2', { maxIterations: 3 });
    expect(() => extractSubFlow(workflow, new Set(['a', 'if']))).toThrow('stops the run at its limit');
  });

  it.each([
    ['start>a start>b a>end b>end', ['a', 'b'], 'one way in'],
    ['start>if if.yes>a if.no>b', ['if'], 'one way out'],
    ['start>a a>end', ['a', 'end'], 'Leave it out'],
  ])('refuses %s around %j', (wires, ids, reason) => {
    expect(() => extractSubFlow(workflowOf(wires, [decision('if')]), new Set(ids))).toThrow(reason);
  });
});

it("a removed group's members stay where they are", () => {
  const workflow = workflowOf('start>a a>b');
  const ungrouped = removeNodes(groupNodes(workflow, new Set(['a', 'b']), 'g'), ['g']);
  expect(ungrouped.nodes).toEqual(workflow.nodes);
});

function deepFreeze(value) {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

const ORIGIN = { x: 0, y: 0 };
const portOf = (node, n) => portsOf(node)[n % portsOf(node).length]?.id ?? 'output';
/** `a` and `b` are nodes of the flow, `fresh` is a new one, and `n` is a number to choose with. */
const ADDING = [
  (workflow, { a, fresh }) => addStep(workflow, fresh, { at: rectOf(workflow, a) }),
  (workflow, { a, fresh, n }) => addAfter(workflow, fresh, { from: a.id, fromPort: portOf(a, n) }),
  (workflow, { a, fresh }) => addBefore(workflow, fresh, a),
  (workflow, { a, b }) => pasteFragment(workflow, copyFragment(workflow, new Set([a.id, b.id])), ORIGIN),
];
const OTHERS = [
  (workflow, { a, b, n }) => connect(workflow, { from: a.id, fromPort: portOf(a, n), to: b.id }),
  (workflow, { a }) => (workflow.nodes.length > 2 ? removeAndHeal(workflow, [a.id]) : workflow),
  (workflow, { a, b, fresh }) => groupNodes(workflow, new Set([a.id, b.id]), fresh.id),
  (workflow, { a, n }) => moveNodesBy(workflow, [a.id], { x: n, y: -n }),
  (workflow, { a, b }) => extractSubFlow(workflow, new Set([a.id, b.id])),
];

function afterRandomEdits(edits, check) {
  const move = fc.tuple(fc.constantFrom(...edits), fc.constantFrom(...KIND_NAMES), fc.nat(), fc.nat(), fc.nat(400));
  const property = fc.property(fc.array(move, { maxLength: 25, size: 'max' }), (moves) => {
    let workflow = workflowOf('start>a a>if if.yes>end if.no>a', [decision('if')]);
    for (const [edit, kind, first, second, n] of moves) {
      const [a, b] = [first, second].map((index) => workflow.nodes[index % workflow.nodes.length]);
      try {
        workflow = edit(deepFreeze(workflow), { a, b, n, fresh: createNode(kind, ORIGIN) });
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
      }
    }
    check(workflow);
  });
  fc.assert(property, { seed: 8, numRuns: 200 });
}

it('any edits leave their input alone, and give a sound document', () => {
  afterRandomEdits([...ADDING, ...OTHERS], (workflow) => {
    assertWorkflow(workflow);
    for (const { flow } of allFlows(workflow)) {
      const byId = new Map(flow.nodes.map((node) => [node.id, node]));
      expect(byId.size).toBe(flow.nodes.length);
      expect(new Set(flow.nodes.map(({ name }) => name)).size).toBe(flow.nodes.length);
      expect(flow.nodes.filter(({ parentId }) => parentId && byId.get(parentId)?.type !== 'group')).toEqual([]);
      const wires = wiresOf(flow).split(' ');
      expect(new Set(wires).size).toBe(wires.length);
      for (const { from, fromPort, to } of flow.connections) {
        expect(portsOf(byId.get(from)).map(({ id }) => id)).toContain(fromPort);
        expect(takesInput(byId.get(to))).toBe(true);
      }
    }
  });
});

it('new steps never land on others', () => {
  afterRandomEdits(ADDING, (workflow) => expect(overlapping(workflow)).toEqual([]));
});

it('a new sub-flow step gets one blank flow, and another kind of step none', () => {
  const [caller, prompt] = ['subAgentFlow', 'prompt'].map((kind) => createNode(kind, { x: 0, y: 0 }));
  const added = addNodes(workflowOf('start>end'), [caller, prompt]);
  expect(ensureSubFlow(added, prompt.id, undefined)).toBe(added);
  const result = ensureSubFlow(added, caller.id, undefined, 'review');
  const { subAgentFlowId } = result.nodes.find(({ id }) => id === caller.id).data;
  expect(result.subAgentFlows).toMatchObject([{ id: subAgentFlowId, name: 'review' }]);
  expect(result.subAgentFlows[0].nodes.map(({ type }) => type)).toEqual(['start', 'end']);
  expect(ensureSubFlow(result, caller.id, undefined)).toBe(result);
});
