import type { Flow, FlowId, Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { closestName } from '../workflow/names.ts';
import { isFailure, portsOf, type WorkflowNode } from '../workflow/node.ts';

const MAX_LISTED = 30;

/** An error that lets an agent correct a name without another call. */
export function notAmong(what: string, wanted: string, names: string[]): UserError {
  const closest = closestName(wanted, names);
  const listed = `${names.slice(0, MAX_LISTED).join(', ')}${names.length > MAX_LISTED ? ', …' : ''}`;
  const hint = closest ? `Did you mean "${closest}"?` : names.length ? `Choose from: ${listed}.` : 'There are none.';
  return new UserError('notFound', `There is no ${what} "${wanted}". ${hint}`);
}

export function named<Item extends { id?: string; name: string }>(what: string, wanted: string, items: Item[]): Item {
  const found = items.find(({ name }) => name === wanted) ?? items.find(({ id }) => id === wanted);
  if (found) return found;
  throw notAmong(
    what,
    wanted,
    items.map(({ name }) => name),
  );
}

export const stepNamed = (flow: Flow, name: string): WorkflowNode => named('step', name, flow.nodes);

export function flowIdNamed(workflow: Workflow, name: string | undefined): FlowId {
  return name === undefined ? undefined : named('sub-flow', name, workflow.subAgentFlows ?? []).id;
}

export function portNamed(node: WorkflowNode, wanted: string | undefined): string {
  const ports = portsOf(node).map(({ id, label }) => ({ id, name: label ?? id }));
  if (wanted !== undefined) {
    const sameLabel = ports.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
    if (sameLabel.length < 2) return (sameLabel[0] ?? named(`port of "${node.name}" called`, wanted, ports)).id;
    throw new UserError('invalid', `Several ports are labelled "${wanted}". Give the port's id instead.`);
  }
  // A failure port is never the one that is meant without a word.
  const [first, second] = portsOf(node).filter((port) => !isFailure(port));
  if (!first) throw new UserError('invalid', `Nothing can follow "${node.name}". Choose a step before it.`);
  if (!second) return first.id;
  throw new UserError('invalid', `"${node.name}" branches. Give a port: ${ports.map(({ name }) => name).join(', ')}.`);
}
