import fc from 'fast-check';
import { expect, it } from 'vitest';
import { layOutFlow } from '../../src/editor/scene/layout/layout.ts';
import { routeOf, sceneOf } from '../../src/editor/scene/scene.ts';
import { groupNodes } from '../../src/workflow/edits/arrange.ts';
import { updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { contains, overlaps, rectOf } from '../../src/workflow/geometry.ts';
import { decision, overlapping, step, workflowOf } from '../support/workflows.ts';

/** A chain in which some steps also branch to any other, earlier ones included. */
const tangle = fc.array(fc.option(fc.nat(), { freq: 2 }), { minLength: 2, maxLength: 14 }).map((jumps) => {
  const name = (index) => (index < jumps.length ? `s${index}` : 'end');
  const wires = jumps.map((jump, index) => {
    if (jump === null) return `${name(index)}>${name(index + 1)}`;
    const target = (index + 1 + (jump % jumps.length)) % (jumps.length + 1);
    return `${name(index)}.yes>${name(index + 1)} ${name(index)}.no>${name(target)}`;
  });
  const decisions = jumps.flatMap((jump, index) => (jump === null ? [] : decision(name(index))));
  return workflowOf(`start>s0 ${wires.join(' ')}`, decisions);
});

function tidied(flow) {
  const rects = layOutFlow(flow);
  const nodes = flow.nodes.map((node) => {
    const { x, y, ...style } = rects.get(node.id);
    return { ...node, position: { x, y }, ...(node.type === 'group' && { style }) };
  });
  return { ...flow, nodes };
}

const forAll = (check) => fc.assert(fc.property(tangle, check), { seed: 8, numRuns: 100 });

it('a layout overlaps nothing, and a group frames its members and no others', () => {
  forAll((workflow) => {
    const flow = tidied(groupNodes(workflow, new Set(['s0', 's1']), 'group'));
    const frame = rectOf(flow, flow.nodes.at(-1));
    expect(overlapping(flow)).toEqual([]);
    const framed = flow.nodes.filter((node) => overlaps(rectOf(flow, node), frame));
    expect(framed.map(({ id }) => id)).toEqual(['s0', 's1', 'group']);
  });
});

it('in a tidy flow no wire crosses a card, loops included', () => {
  forAll((workflow) => {
    const scene = sceneOf(tidied(workflow));
    for (const link of scene.links) {
      const inner = routeOf(scene, link).points.slice(1, -1);
      const crossed = [...scene.boxes.values()].filter(({ rect }) => inner.some((point) => contains(rect, point)));
      expect(crossed.map(({ id }) => `${link.from.id}>${link.to.id} crosses ${id}`)).toEqual([]);
    }
  });
});

it('typing keeps the scene, and a new port does not', () => {
  const workflow = workflowOf('start>a a>if', [decision('if')]);
  const scene = sceneOf(workflow);
  expect(sceneOf(updateNodeData(workflow, 'a', { prompt: 'More' }))).toBe(scene);
  expect(sceneOf(updateNodeData(workflow, 'if', { branches: [] }))).not.toBe(scene);
});

it('cards that stand too close are drawn narrower, and keep their place', () => {
  const row = ['a', 'b', 'c'].map((name, index) => step(name, 'prompt', {}, { position: { x: index * 200, y: 1 } }));
  const rects = [...sceneOf(workflowOf('a>b b>c', row)).boxes.values()].map(({ rect }) => rect);
  expect(rects.map(({ x, width }) => [x, width])).toEqual([
    [0, 168],
    [200, 168],
    [400, 208],
  ]);
});
