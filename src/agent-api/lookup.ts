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

export function subFlowNamed(workflow: Workflow, name: string): { id: string } {
  return findByName('sub-flow', name, workflow.subAgentFlows ?? []);
}

/** With no name, it is the main flow. */
export function flowIdNamed(workflow: Workflow, name: string | undefined): FlowId {
  return name === undefined ? undefined : subFlowNamed(workflow, name).id;
}

function namedPortsOf(node: WorkflowNode): { id: string; name: string }[] {
  return portsOf(node).map(({ id, label }) => ({ id, name: label ?? id }));
}

/** The id of the step's only port, apart from its failure port. Throws if it has none or several. */
function defaultPortOf(node: WorkflowNode): string {
  const [port, ...otherPorts] = portsOf(node).filter((candidate) => !isFailure(candidate));
  if (!port) throw new UserError('invalid', `Nothing can follow "${node.name}". Choose a step before it.`);
  if (otherPorts.length === 0) return port.id;
  const names = namedPortsOf(node).map(({ name }) => name);
  throw new UserError('invalid', `"${node.name}" branches. Give a port: ${names.join(', ')}.`);
}

/** The id of the port with this label or id, or of the step's default port if none is given. */
export function portNamed(node: WorkflowNode, wanted: string | undefined): string {
  if (wanted === undefined) return defaultPortOf(node);
  const ports = namedPortsOf(node);
  const sameLabel = ports.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  if (sameLabel.length > 1) {
    throw new UserError('invalid', `Several ports are labelled "${wanted}". Give the port's id instead.`);
  }
  const port = sameLabel[0] ?? findByName(`port of "${node.name}" called`, wanted, ports);
  return port.id;
}
