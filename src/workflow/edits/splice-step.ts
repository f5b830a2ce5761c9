import type { Connection, FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { flowOf } from '../flows.ts';
import { kindOf, portsOf, type WorkflowNode } from '../node.ts';
import { addStep, fitsOnWire } from './add-step.ts';
import { updateWire, type WireEnds } from './wires.ts';

function addOnFirst(workflow: Workflow, node: WorkflowNode, wire: Connection, flowId: FlowId): Workflow {
  if (fitsOnWire(node)) return addStep(workflow, node, { wireId: wire.id }, flowId);
  throw new UserError(
    'invalid',
    `A step of the kind "${kindOf(node).title}" cannot stand between two others. Disconnect them first.`,
  );
}

/** Adds a step after a port. Whatever followed the port now follows the new step. */
export function addAfter(
  workflow: Workflow,
  node: WorkflowNode,
  { from, fromPort }: Omit<WireEnds, 'to'>,
  flowId?: FlowId,
): Workflow {
  const { connections } = flowOf(workflow, flowId);
  const [first, ...others] = connections.filter((wire) => wire.from === from && wire.fromPort === fromPort);
  if (!first) return addStep(workflow, node, { from, fromPort }, flowId);
  const onward = { from: node.id, fromPort: portsOf(node)[0]?.id };
  return others.reduce(
    (result, { id }) => updateWire(result, id, onward, flowId),
    addOnFirst(workflow, node, first, flowId),
  );
}

/** Adds a step before another. Whatever led there now leads to the new step. */
export function addBefore(workflow: Workflow, node: WorkflowNode, to: WorkflowNode, flowId?: FlowId): Workflow {
  const [first, ...others] = flowOf(workflow, flowId).connections.filter((wire) => wire.to === to.id);
  if (!first) throw new UserError('invalid', `Nothing leads to "${to.name}". Add the step after another one instead.`);
  return others.reduce(
    (result, { id }) => updateWire(result, id, { to: node.id }, flowId),
    addOnFirst(workflow, node, first, flowId),
  );
}
