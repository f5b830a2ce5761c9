import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { labelPositionOf, segmentsOf } from '../../src/editor/scene/route.ts';
import { captionOf, routeOf, sceneOf } from '../../src/editor/scene/scene.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { listTemplates } from '../../src/storage/templates.ts';
import { addStep } from '../../src/workflow/edits/add-step.ts';
import { groupNodes } from '../../src/workflow/edits/arrange.ts';
import { withManualLayout } from '../../src/workflow/edits/auto-layout.ts';
import { createNode } from '../../src/workflow/edits/nodes.ts';
import { removeAndHeal } from '../../src/workflow/edits/wires.ts';
import { allFlows } from '../../src/workflow/flows.ts';
import { CARD, grow, overlaps, portOffset } from '../../src/workflow/geometry.ts';
import { laidOut } from '../../src/workflow/layout.ts';
import { isDecor, isStep, portsOf } from '../../src/workflow/node.ts';
import { REPO } from '../support/sandbox.ts';
import { tangle } from '../support/tangle.ts';
import { decision, overlapping, step, workflowOf } from '../support/workflows.ts';

const nameOf = ({ from, port, to }) => `${from.node.name}.${port}>${to.node.name}`;
const dot = (x, y) => grow({ x, y, width: 0, height: 0 }, 6);

function portsOfBox({ node, rect }) {
  const outputs = portsOf(node).map(({ id }) => dot(rect.x + rect.width, rect.y + portOffset(node, id)));
  return [dot(rect.x, rect.y + CARD.head / 2), ...outputs];
}

/** What would mislead a reader of the picture, and how often wires cross. */
function inspect(flow) {
  const scene = sceneOf(flow);
  const cards = [...scene.boxes.values()].filter(({ node }) => !isDecor(node));
  const wires = scene.links.map((link) => ({ link, stretches: segmentsOf(routeOf(scene, link)) }));
  const faults = [];
  let crossings = 0;
  for (const [index, { link, stretches }] of wires.entries()) {
    const ownPorts = [stretches[0], stretches.at(-1)];
    for (const card of cards) {
      const isOwn = card === link.from || card === link.to;
      const parts = isOwn ? stretches.filter((stretch) => !ownPorts.includes(stretch)) : stretches;
      if (stretches.some((stretch) => overlaps(stretch, card.rect)))
        faults.push(`${nameOf(link)} passes through ${card.node.name}`);
      else if (portsOfBox(card).some((port) => parts.some((stretch) => overlaps(stretch, port))))
        faults.push(`${nameOf(link)} touches a port of ${card.node.name}`);
    }
    for (const other of wires.slice(0, index).filter((wire) => wire.link.to !== link.to)) {
      const sharePort = other.link.from === link.from && other.link.port === link.port;
      for (const a of stretches) {
        for (const b of other.stretches) {
          if (sharePort && (a === stretches[0] || b === other.stretches[0])) continue;
          if ((a.height === 0) !== (b.height === 0)) crossings += Number(overlaps(a, b));
          else if (overlaps(a.height === 0 ? grow(a, 0, 4) : grow(a, 4, 0), b))
            faults.push(`${nameOf(link)} lies on ${nameOf(other.link)}`);
        }
      }
    }
  }
  return { faults, crossings };
}

const flowsIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) =>
      allFlows(readWorkflow(readFileSync(join(folder, name))).workflow).map(({ flow, flowId }) => [
        `${name} ${flowId ?? ''}`,
        flow,
      ]),
    );

const crossingsAfterTidy = (flows) => flows.reduce((sum, [, flow]) => sum + inspect(laidOut(flow)).crossings, 0);

describe.each([
  ['the templates', join(REPO, 'public/templates'), 0],
  ['real workflows', process.env.RUNSHEET_CORPUS, 16],
])('in %s', (_, folder, mostCrossings) => {
  it.skipIf(!folder)('no wire passes through a card or a port, or lies on another, before or after Tidy', () => {
    const faults = flowsIn(folder).flatMap(([name, flow]) => [
      ...inspect(flow).faults.map((fault) => `${name}: ${fault}`),
      ...inspect(laidOut(flow)).faults.map((fault) => `${name}, tidied: ${fault}`),
    ]);
    expect(faults).toEqual([]);
  });

  it.skipIf(!folder)('after Tidy, no card hides the label of a wire', () => {
    const hidden = flowsIn(folder).flatMap(([name, flow]) => {
      const scene = sceneOf(laidOut(flow));
      const cards = [...scene.boxes.values()].filter(({ node }) => !isDecor(node));
      const isHidden = (link) => {
        const label = grow({ ...labelPositionOf(routeOf(scene, link)), width: 0, height: 0 }, 36, 6);
        return cards.some(({ rect }) => overlaps(rect, label));
      };
      return scene.links.filter((link) => captionOf(link) && isHidden(link)).map((link) => `${name} ${nameOf(link)}`);
    });
    expect(hidden).toEqual([]);
  });

  it.skipIf(!folder)(`Tidy leaves at most ${mostCrossings} crossings in all`, () => {
    expect(crossingsAfterTidy(flowsIn(folder))).toBeLessThanOrEqual(mostCrossings);
  });
});

it('in any tidy flow no wire misleads, loops included', () => {
  fc.assert(
    fc.property(tangle, (workflow) => void expect(inspect(laidOut(workflow)).faults).toEqual([])),
    { seed: 8, numRuns: 100 },
  );
});

it('Tidy stacks the steps of a switch in the order of its ports, so that no wires cross', () => {
  const names = ['a', 'b', 'c', 'd'];
  const branches = names.map((id) => ({ id, label: id, condition: id }));
  const wires = names.toReversed().map((name) => `route.${name}>${name} ${name}>end`);
  const flow = laidOut(workflowOf(`start>route ${wires.join(' ')}`, [step('route', 'switch', { branches })]));
  const stacked = flow.nodes.filter(({ id }) => names.includes(id)).sort((a, b) => a.position.y - b.position.y);
  expect(stacked.map(({ id }) => id)).toEqual(names);
  expect(inspect(flow)).toEqual({ faults: [], crossings: 0 });
});

it('Tidy folds a long flow into rows that can be read, and not inside a loop', () => {
  const names = ['start', ...'abcdefghijklmn', 'end'];
  const chain = names.slice(1).map((name, index) => `${names[index]}>${name}`);
  const flow = laidOut(workflowOf(`${chain.join(' ')} g>d f>e`));
  const rowOf = (name) => flow.nodes.find(({ id }) => id === name).position.y;
  expect(sceneOf(flow).bounds.width).toBeLessThan(2000);
  expect(names.map(rowOf)).toEqual(names.map(rowOf).sort((a, b) => a - b));
  expect(new Set([...'defg'].map(rowOf)).size).toBe(1);
  expect(inspect(flow)).toEqual({ faults: [], crossings: 0 });
});

it('Tidy puts an end that is not wired yet after the last step', () => {
  const { nodes } = laidOut(workflowOf('start>a a>b', [step('end', 'end')]));
  expect(nodes.toSorted((a, b) => a.position.x - b.position.x).map(({ id }) => id)).toEqual(['start', 'a', 'b', 'end']);
});

it('a wire that passes over a group keeps off its title', () => {
  const at = (name, x, y) => step(name, 'prompt', {}, { position: { x, y } });
  const frame = { position: { x: 300, y: 0 }, style: { width: 400, height: 200 } };
  const scene = sceneOf(workflowOf('a>b', [at('a', 0, 0), at('b', 800, 0), step('group', 'group', {}, frame)]));
  const title = { x: 316, y: 10, width: 368, height: 20 };
  expect(segmentsOf(routeOf(scene, scene.links[0])).filter((stretch) => overlaps(stretch, title))).toEqual([]);
});

it('a wire from the row above enters a group from the side, not through its title', () => {
  const chain = workflowOf('start>a a>b b>c c>d d>e e>f f>g g>end');
  const scene = sceneOf(laidOut(groupNodes(chain, new Set('efg'), 'group')));
  const title = { ...scene.boxes.get('group').rect, height: 30 };
  expect(title.x).toBe(0);
  const segments = scene.links.flatMap((link) => segmentsOf(routeOf(scene, link)));
  expect(segments.filter((segment) => overlaps(segment, title))).toEqual([]);
});

it('the wires of a switch with 40 cases neither cross nor mislead', () => {
  const names = Array.from({ length: 40 }, (_, index) => `case${index}`);
  const branches = names.map((id) => ({ id, label: id, condition: id }));
  const wires = names.map((name) => `route.${name}>${name} ${name}>end`);
  const flow = laidOut(workflowOf(`start>route ${wires.join(' ')}`, [step('route', 'switch', { branches })]));
  expect(inspect(flow)).toEqual({ faults: [], crossings: 0 });
});

it('wires that pass many rows on their way to one step do not mislead', () => {
  const names = Array.from({ length: 120 }, (_, index) => `s${index}`);
  const exits = ['s3', 's4', 's20', 's41'];
  const wires = names.map((name, index) => {
    const next = names[index + 1] ?? 'end';
    return exits.includes(name) ? `${name}.yes>${next} ${name}.no>end` : `${name}>${next}`;
  });
  const flow = laidOut(workflowOf(`start>s0 ${wires.join(' ')}`, exits.map(decision)));
  expect(sceneOf(flow).bounds.height).toBeGreaterThan(1500);
  expect(inspect(flow).faults).toEqual([]);
});

it('a wire that returns to an earlier step says so, and one to the next row does not', () => {
  const wires = 'start>each each.each>a a>each each.done>b b>c c>d d>e e>if if.no>e if.yes>end';
  const { links } = sceneOf(laidOut(workflowOf(wires, [step('each', 'forEach'), decision('if')])));
  const captions = links.filter(captionOf).map((link) => `${nameOf(link)}: ${captionOf(link)}`);
  expect(captions).toEqual(['a.output>each: next item', 'if.no>e: repeat']);
});

it('the inspection finds a wire that cannot avoid a card', () => {
  const at = (name, x) => step(name, 'prompt', {}, { position: { x, y: 0 } });
  expect(inspect(workflowOf('a>b c>d', [at('a', 0), at('b', 600), at('c', 100), at('d', 900)])).faults).toContain(
    'a.output>b passes through c',
  );
});

describe.each([
  ['with automatic layout', (workflow) => workflow],
  ['arranged by hand', withManualLayout],
])('in a template %s', (_, prepare) => {
  const insert = fc.record({ kind: fc.constantFrom('prompt', 'mcp', 'ifElse', 'shell', 'forEach'), at: fc.nat() });
  const edits = fc.array(fc.oneof(insert, insert, fc.record({ at: fc.nat() })), { minLength: 1, maxLength: 8 });

  function edited(workflow, { kind, at }) {
    const { connections, nodes } = workflow;
    if (kind) {
      const wire = connections[at % connections.length];
      return wire ? addStep(workflow, createNode(kind, { x: 0, y: 0 }), { wireId: wire.id }) : workflow;
    }
    const steps = nodes.filter(isStep);
    return steps.length > 0 ? removeAndHeal(workflow, [steps[at % steps.length].id]) : workflow;
  }

  it('random inserts and deletes leave no overlap, and no wire through a card', () => {
    fc.assert(
      fc.property(fc.constantFrom(...listTemplates()), edits, ({ workflow }, list) => {
        const result = list.reduce(edited, prepare(workflow));
        expect(overlapping(result)).toEqual([]);
        expect(inspect(result).faults.filter((fault) => fault.includes('passes through'))).toEqual([]);
        expect(result.nodes.filter(({ position }) => position)).toEqual(result.autoLayout ? [] : result.nodes);
      }),
      { seed: 32, numRuns: 60 },
    );
  });
});

it('the templates can be wrapped to the width of a phone, with no misleading wire', () => {
  for (const { id, workflow } of listTemplates()) {
    const flow = laidOut(workflow, 875);
    expect(sceneOf(flow).bounds.width, id).toBeLessThanOrEqual(875);
    expect(overlapping(flow), id).toEqual([]);
    expect(inspect(flow).faults, id).toEqual([]);
  }
});
