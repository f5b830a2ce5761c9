import { type Flow, type FlowId, SCHEMA_VERSION, type Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { callersBySubFlow, flowOf } from '../flows.ts';
import { asNewItem } from '../identity.ts';
import { INPUT_PORT, OUTPUT_PORT } from '../kinds/kind.ts';
import { nameClaimer, newId } from '../names.ts';
import type { WorkflowNode } from '../node.ts';
import { withoutPosition } from '../placement.ts';
import { mapKeeping, patched } from '../values.ts';

/** Edits give new nodes a position in any case. With `autoLayout`, it is dropped here. */
function nodesToStore({ autoLayout }: Workflow, nodes: WorkflowNode[]): WorkflowNode[] {
  return autoLayout ? mapKeeping(nodes, withoutPosition) : nodes;
}

/** Replaces a flow's nodes or wires. Edits never mutate, and unchanged objects keep their identity. */
export function editFlow(workflow: Workflow, flowId: FlowId, change: (flow: Flow) => Partial<Flow>): Workflow {
  const flow = flowOf(workflow, flowId);
  const { nodes: changed = flow.nodes, connections = flow.connections } = change(flow);
  const nodes = nodesToStore(workflow, changed);
  if (nodes === flow.nodes && connections === flow.connections) return workflow;
  if (flowId === undefined) return { ...workflow, nodes, connections };
  const subAgentFlows = workflow.subAgentFlows?.map((sub) => (sub === flow ? { ...sub, nodes, connections } : sub));
  return { ...workflow, subAgentFlows };
}

/** Leaves room for a first step between the start and the end. */
const BLANK_END_X = 456;

function blankFlow(): Flow {
  const [from, to] = [newId('start'), newId('end')];
  return {
    nodes: [
      { id: from, type: 'start', name: 'start', position: { x: 0, y: 0 }, data: { label: 'Start' } },
      { id: to, type: 'end', name: 'end', position: { x: BLANK_END_X, y: 0 }, data: { label: 'End' } },
    ],
    connections: [{ id: newId('wire'), from, to, fromPort: OUTPUT_PORT, toPort: INPUT_PORT }],
  };
}

export function blankWorkflow(name: string, now: string): Workflow {
  const header = {
    schemaVersion: SCHEMA_VERSION,
    id: newId('workflow'),
    name,
    description: '',
    version: '1.0.0',
  } as const;
  return { ...header, ...blankFlow(), createdAt: now, updatedAt: now };
}

export function addSubFlow(workflow: Workflow, id: string, name: string, flow: Flow = blankFlow()): Workflow {
  const others = workflow.subAgentFlows ?? [];
  const claim = nameClaimer(others.map((other) => other.name));
  const added = { id, name: claim(name), ...flow, nodes: nodesToStore(workflow, flow.nodes) };
  return { ...workflow, subAgentFlows: [...others, added] };
}

export function updateSubFlow(workflow: Workflow, flowId: string, patch: { name: string }): Workflow {
  const subAgentFlows = workflow.subAgentFlows?.map((flow) => (flow.id === flowId ? { ...flow, ...patch } : flow));
  return { ...workflow, subAgentFlows };
}

/** Removes a sub-flow. Throws if a step still runs it. */
export function removeSubFlow(workflow: Workflow, flowId: string): Workflow {
  const [caller] = callersBySubFlow(workflow).get(flowId) ?? [];
  if (caller) throw new UserError('invalid', `"${caller.name}" runs this sub-flow. Delete that step to remove both.`);
  return withoutSubFlows(workflow, new Set([flowId]));
}

export function withoutSubFlows(workflow: Workflow, flowIds: ReadonlySet<string>): Workflow {
  const others = workflow.subAgentFlows?.filter(({ id }) => !flowIds.has(id));
  return patched(workflow, { subAgentFlows: others?.length ? others : undefined });
}

/** Adds a required input named `wanted`, with a number added if that name is taken. */
export function addInput(workflow: Workflow, wanted: string): Workflow {
  const inputs = workflow.inputs ?? [];
  const claim = nameClaimer(inputs.map((input) => input.name));
  const name = claim(wanted);
  return { ...workflow, inputs: [...inputs, asNewItem({ name, required: true })] };
}
