import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sceneOf } from '../../src/editor/scene/scene.ts';
import { groupNodes } from '../../src/workflow/edits/arrange.ts';
import { updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { overlaps, rectOf } from '../../src/workflow/geometry.ts';
import { laidOut } from '../../src/workflow/layout.ts';
import { tangle } from '../support/tangle.ts';
import { decision, overlapping, step, workflowOf } from '../support/workflows.ts';

const forAll = (check) => fc.assert(fc.property(tangle, check), { seed: 8, numRuns: 100 });

it('a layout overlaps nothing, and a group frames its members and no others', () => {
  forAll((workflow) => {
    const flow = laidOut(groupNodes(workflow, new Set(['s0', 's1']), 'group'));
    const frame = rectOf(
      flow,
      flow.nodes.find(({ id }) => id === 'group'),
    );
    expect(overlapping(flow)).toEqual([]);
    const framed = flow.nodes.filter((node) => overlaps(rectOf(flow, node), frame));
    expect(framed.map(({ id }) => id).sort()).toEqual(['group', 's0', 's1']);
  });
});

it('typing keeps the scene, and a new port does not', () => {
  const workflow = workflowOf('start>a a>if', [decision('if')]);
  const scene = sceneOf(workflow);
  expect(sceneOf(updateNodeData(workflow, 'a', { prompt: 'More' }))).toBe(scene);
  expect(sceneOf(updateNodeData(workflow, 'if', { branches: [] }))).not.toBe(scene);
});

it('cards that are too close are drawn narrower, and keep their place', () => {
  const row = ['a', 'b', 'c'].map((name, index) => step(name, 'prompt', {}, { position: { x: index * 200, y: 1 } }));
  const rects = [...sceneOf(workflowOf('a>b b>c', row)).boxes.values()].map(({ rect }) => rect);
  expect(rects.map(({ x, width }) => [x, width])).toEqual([
    [0, 168],
    [200, 168],
    [400, 208],
  ]);
});
