import { readWorkflow } from '../../src/import/index.ts';
import { allFlows, nodesById } from '../../src/workflow/flows.ts';
import { portsOf, takesInput } from '../../src/workflow/node.ts';

/** A node as CC Workflow Studio saves it. */
export function oldNode(id, type, data = {}, envelope = {}) {
  return { id, type, name: id, position: { x: 0, y: 0 }, data, ...envelope };
}

/** An older file from wires such as `start.out>a.in`. A name that `nodes` does not define is a prompt, start or end. */
export function oldFile(wires, nodes = [], rest = {}) {
  const named = new Set();
  const connections = (wires.match(/\S+/g) ?? []).map((wire, index) => {
    const [[from, fromPort = 'output'], [to, toPort = 'input']] = wire.split('>').map((end) => end.split('.'));
    named.add(from).add(to);
    return { id: `c${index}`, from, to, fromPort, toPort };
  });
  const implied = [...named]
    .filter((id) => id !== 'ghost' && !nodes.some((node) => node.id === id))
    .map((id) => (id === 'start' || id === 'end' ? oldNode(id, id) : oldNode(id, 'prompt', { prompt: `Do ${id}.` })));
  const spread = (node, index) =>
    node.position?.x === 0 && node.position.y === 0 ? { ...node, position: { x: index * 300, y: 0 } } : node;
  return { id: 'w', name: 'sample', version: '1.0.0', nodes: [...nodes, ...implied].map(spread), connections, ...rest };
}

/** Reads a document, with shortcuts to what tests look at. */
export function open(document) {
  const result = readWorkflow(JSON.stringify(document));
  const { nodes, connections } = result.workflow;
  const node = (id) => nodes.find((candidate) => candidate.id === id);
  const portName = ({ from, fromPort }) =>
    (node(from) && portsOf(node(from)).find(({ id }) => id === fromPort)?.label) ?? fromPort;
  return {
    ...result,
    node,
    codes: result.repairs.map(({ code }) => code),
    /** Each wire as `from.Port label>to`. */
    routes: connections.map((wire) => `${wire.from}.${portName(wire)}>${wire.to}`),
  };
}

/** The wires that a canvas could not draw. */
export function looseWires(workflow) {
  return allFlows(workflow).flatMap(({ flow }) =>
    flow.connections.filter(({ from, fromPort, to, toPort }) => {
      const [source, target] = [nodesById(flow).get(from), nodesById(flow).get(to)];
      const leaves = source && portsOf(source).some(({ id }) => id === fromPort);
      return !(leaves && target && takesInput(target) && toPort === 'input');
    }),
  );
}

/** Every string in a JSON value. */
export function textsIn(value, found = new Set()) {
  if (typeof value === 'string') found.add(value);
  else if (value && typeof value === 'object') for (const item of Object.values(value)) textsIn(item, found);
  return found;
}
