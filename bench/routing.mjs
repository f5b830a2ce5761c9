// Lays a flow out and routes all of its wires, as saving a picture does. The canvas routes only those near the screen.
import { join } from 'node:path';
import { runnerImport } from 'vite';

const ROUNDS = 5;
// One drawing of a small flow takes a millisecond, which is less than a garbage collection that may fall into it.
const MIN_SAMPLE_MS = 500;

const node = (id, type, data = {}) => ({ id, name: id, type, data });
const wire = (from, to, fromPort = 'output') => ({ id: `${from}-${fromPort}`, from, fromPort, to, toPort: 'input' });
const prompt = (id) => node(id, 'prompt', { prompt: `Do ${id}.` });
const gate = (id) => node(id, 'shell', { command: 'npm test', required: true });
const idsOf = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}-${index}`);

/** Each case has one step, and all of them lead to the end. */
function switchOf(count) {
  const ids = idsOf('case', count);
  const branches = ids.map((id) => ({ id, label: id, condition: id }));
  return {
    nodes: [node('start', 'start'), node('pick', 'switch', { branches }), ...ids.map(prompt), node('end', 'end')],
    connections: [wire('start', 'pick'), ...ids.flatMap((id) => [wire('pick', id, id), wire(id, 'end')])],
  };
}

/** A chain in which each step is followed by a gate. `failurePath` returns what a failed gate leads to. */
function gatesOf(gateCount, failurePath, sharedNodes = []) {
  const nodes = [node('start', 'start'), node('end', 'end'), ...sharedNodes];
  const connections = [];
  let previous = 'start';
  for (const id of idsOf('gate', gateCount)) {
    const failure = failurePath(id);
    nodes.push(prompt(`work-${id}`), gate(id), ...failure.nodes);
    connections.push(wire(previous, `work-${id}`), wire(`work-${id}`, id), ...failure.connections);
    previous = id;
  }
  return { nodes, connections: [...connections, wire(previous, 'end')] };
}

const repairAndRepeat = (id) => ({
  nodes: [prompt(`repair-${id}`)],
  connections: [wire(id, `repair-${id}`, 'failure'), { ...wire(`repair-${id}`, id), maxIterations: 3 }],
});
const giveUp = (id) => ({ nodes: [], connections: [wire(id, 'failed', 'failure')] });

export const SHAPES = [
  ['switch', [20, 200], switchOf],
  ['repairs', [200, 2000], (steps) => gatesOf(Math.round(steps / 3), repairAndRepeat)],
  ['exits', [200, 2000], (steps) => gatesOf(steps / 2, giveUp, [node('failed', 'end', { outcome: 'failure' })])],
];

export async function measureRouting(record) {
  const { module: scenes } = await runnerImport(join(import.meta.dirname, '../src/editor/scene/scene.ts'));

  function cpuMsToDraw(flow) {
    const before = process.cpuUsage();
    const scene = scenes.sceneOf(flow);
    for (const link of scene.links) scenes.routeOf(scene, link);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  }

  function meanCpuMsToDraw(newFlow) {
    let total = 0;
    let drawings = 0;
    while (total < MIN_SAMPLE_MS) {
      total += cpuMsToDraw(newFlow());
      drawings++;
    }
    return total / drawings;
  }

  for (const [name, sizes, flowOf] of SHAPES) {
    // A cold run is mostly compiling, which would flatter the ratio.
    meanCpuMsToDraw(() => flowOf(sizes[1]));
    for (let round = 0; round < ROUNDS; round++) {
      for (const size of sizes) record(`${name} ${size}`, { ms: meanCpuMsToDraw(() => flowOf(size)) });
    }
  }
}
