import type { Flow, FlowId, Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { closestName } from '../workflow/names.ts';
import { isFailure, portsOf, type WorkflowNode } from '../workflow/node.ts';

const MAX_LISTED = 30;

/** An error that lets an agent correct a name without another call. */
export function notFoundError(what: string, wanted: string, names: string[]): UserError {
  return new UserError('notFound', `There is no ${what} "${wanted}". ${suggestionFor(wanted, names)}`);
}

function suggestionFor(wanted: string, names: string[]): string {
  const closest = closestName(wanted, names);
  if (closest) return `Did you mean "${closest}"?`;
  if (names.length === 0) return 'There are none.';
  const listed = names.slice(0, MAX_LISTED);
  if (names.length > MAX_LISTED) listed.push('…');
  return `Choose from: ${listed.join(', ')}.`;
}

/** Finds an item by its name, or else by its id. `what` says in an error what kind of thing it is. */
export function findByName<Item extends { id?: string; name: string }>(
  what: string,
  wanted: string,
  items: Item[],
): Item {
  const found = items.find(({ name }) => name === wanted) ?? items.find(({ id }) => id === wanted);
  if (found) return found;
  const names = items.map(({ name }) => name);
  throw notFoundError(what, wanted, names);
}

export const stepNamed = (flow: Flow, name: string): WorkflowNode => findByName('step', name, flow.nodes);

export function flowIdNamed(workflow: Workflow, name: string | undefined): FlowId {
  return name === undefined ? undefined : findByName('sub-flow', name, workflow.subAgentFlows ?? []).id;
}

/** The id of the port with this label or id. With neither, the step must have exactly one port to continue from. */
export function portNamed(node: WorkflowNode, wanted: string | undefined): string {
  const ports = portsOf(node).map(({ id, label }) => ({ id, name: label ?? id }));
  if (wanted !== undefined) {
    const sameLabel = ports.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
    if (sameLabel.length > 1) {
      throw new UserError('invalid', `Several ports are labelled "${wanted}". Give the port's id instead.`);
    }
    const port = sameLabel[0] ?? findByName(`port of "${node.name}" called`, wanted, ports);
    return port.id;
  }
  // A failure port is never the default.
  const [first, second] = portsOf(node).filter((port) => !isFailure(port));
  if (!first) throw new UserError('invalid', `Nothing can follow "${node.name}". Choose a step before it.`);
  if (!second) return first.id;
  throw new UserError('invalid', `"${node.name}" branches. Give a port: ${ports.map(({ name }) => name).join(', ')}.`);
}
