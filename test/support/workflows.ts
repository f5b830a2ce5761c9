import { overlaps, rectOf } from '../../src/workflow/geometry.ts';
import { KINDS } from '../../src/workflow/kinds/index.ts';
import { placed } from '../../src/workflow/layout.ts';

/** A node whose id and name are both `name`. */
export function step(name, type = 'prompt', data = {}, envelope = {}) {
  const filled = type === 'prompt' ? { prompt: `Do ${name}.` } : {};
  return {
    id: name,
    type,
    name,
    position: { x: 0, y: 0 },
    data: { ...KINDS[type]?.defaults(), ...filled, ...data },
    ...envelope,
  };
}

/** An if/else whose ports are `yes` and `no`. */
export function decision(name) {
  const branches = ['yes', 'no'].map((id) => ({ id, label: id, condition: `The answer is ${id}` }));
  return step(name, 'ifElse', { branches });
}

/**
 * A workflow from wires such as `start>a`, or `check.yes>b` to name a port.
 * A name that `nodes` does not define is a prompt step, or a start or end if it is called so.
 */
export function workflowOf(wires, nodes = [], rest = {}) {
  const defined = new Map(nodes.map((node) => [node.id, node]));
  const byId = new Map();
  const connections = (wires.match(/\S+/g) ?? []).map((wire, index) => {
    const [source, to] = wire.split('>');
    const [from, fromPort = 'output'] = source.split('.');
    for (const id of [from, to]) byId.set(id, defined.get(id) ?? step(id, /^(start|end)/.exec(id)?.[1]));
    return { id: `c${index}`, from, to, fromPort, toPort: 'input' };
  });
  const at = '2026-01-01T00:00:00.000Z';
  return {
    schemaVersion: '1.5.0',
    id: 'sample',
    name: 'sample',
    description: 'A sample workflow',
    version: '1.0.0',
    nodes: [...new Map([...byId, ...defined]).values()].map((node, index) =>
      node.position.x || node.position.y ? node : { ...node, position: { x: index * 320, y: 0 } },
    ),
    connections,
    createdAt: at,
    updatedAt: at,
    ...rest,
  };
}

/** A flow's wires by step name, in the notation of `workflowOf`, sorted. */
export function wiresOf({ nodes, connections }) {
  const names = new Map(nodes.map(({ id, name }) => [id, name]));
  const wires = connections.map(
    ({ from, fromPort, to }) => `${names.get(from)}${fromPort === 'output' ? '' : `.${fromPort}`}>${names.get(to)}`,
  );
  return wires.sort().join(' ');
}

/** The rectangles of the cards that cover another. */
export function overlapping(given) {
  const flow = placed(given);
  const rects = flow.nodes.filter(({ type }) => type !== 'group').map((node) => rectOf(flow, node));
  return rects.filter((rect) => rects.some((other) => other !== rect && overlaps(rect, other)));
}

/** A required hook after a step or group. Its id is its name. */
export function hookOn(nodeId, name, message = 'Done') {
  const action = { serverId: 'everything', mode: 'detailed', toolName: 'echo', parameterValues: { message } };
  return { id: name, name, enabled: true, required: true, when: { event: 'afterStep', nodeId }, action };
}

/** The workflow with more fields on some wires, by their ids. */
export function marked(workflow, fields) {
  return { ...workflow, connections: workflow.connections.map((wire) => ({ ...wire, ...fields[wire.id] })) };
}
