// Makes the nodes and wires of a workflow that is converted from another format.
import { INPUT_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import type { Fields } from './report.ts';

/** The node's name is also its id. */
export const newNode = (type: string, name: string, data: Fields): Fields => ({ id: name, type, name, data });

export function withStartAndEnd(steps: Fields[]): Fields[] {
  return [newNode('start', 'start', { label: 'Start' }), ...steps, newNode('end', 'end', { label: 'End' })];
}

export function wire(from: string, to: string, fromPort = OUTPUT_PORT): Fields {
  return { from, to, fromPort, toPort: INPUT_PORT };
}

/** Wires each node to the next one. */
export function wiresAlong(chain: Fields[]): Fields[] {
  const wires: Fields[] = [];
  for (const [index, node] of chain.entries()) {
    const next = chain[index + 1];
    if (next) wires.push(wire(String(node.id), String(next.id)));
  }
  return wires;
}
