// Makes the nodes and wires that a repair adds. A later step gives the wires their ids and the nodes their places.
import type { Connection, Flow } from '../workflow/document.ts';
import { INPUT_PORT } from '../workflow/kinds/kind.ts';
import { nameClaimer } from '../workflow/names.ts';
import type { WorkflowNode } from '../workflow/node.ts';

export const newWire = (from: string, fromPort: string, to: string): Connection => ({
  id: '',
  from,
  to,
  fromPort,
  toPort: INPUT_PORT,
});

export type NodeFields = Pick<WorkflowNode, 'id' | 'name' | 'position'>;

/** Returns a function that makes the id, name and placeholder position of a new node. Its id is its name. */
export function nodeFieldsMaker(flow: Flow): (wanted: string) => NodeFields {
  const idsAndNames = flow.nodes.flatMap(({ id, name }) => [id, name]);
  // A wire may name a node that is missing. A new node with that id would get the wire.
  const wireEnds = flow.connections.flatMap(({ from, to }) => [from, to]);
  const claim = nameClaimer([...idsAndNames, ...wireEnds]);
  return (wanted) => {
    const name = claim(wanted);
    return { id: name, name, position: { x: 0, y: 0 } };
  };
}
