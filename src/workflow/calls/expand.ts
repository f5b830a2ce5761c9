// Puts the steps of called workflows in place, so that planning, exports and trust see one ordinary workflow.
import type { Attachment, Connection, Flow, Workflow } from '../document.ts';
import { isDisabled } from '../flows.ts';
import { enabledHooks, isToolEvent, type McpHook } from '../hooks.ts';
import { INPUT_PORT, OUTPUT_PORT } from '../kinds/kind.ts';
import { inCall, nameClaimer } from '../names.ts';
import { isStart, isSuccessEnd, type NodeOf, portsOf, type WorkflowNode } from '../node.ts';
import { withForeignAsText } from '../references.ts';
import { groupBy } from '../values.ts';
import { type CalledWorkflows, calledWorkflow, enabledCalls } from './called.ts';
import { secretTextsOf } from './inputs.ts';
import { prefixedFor } from './prefix.ts';
import { withCallResults } from './results.ts';
import { obstacleToExpansion } from './size.ts';

type Call = NodeOf<'workflow'>;

/** Whether to expand the call with this name, which is `OUTER/INNER` for a call in a called workflow. */
type CallFilter = (name: string) => boolean;

/**
 * A call keeps its id, its name, its hooks and its failure path, and leads to the called steps, named `CALL/STEP`.
 * Those end at the step `CALL/end`, which takes over the call's other wires. A call that cannot be expanded stays one
 * step, and the validator says why. The result is never saved.
 */
export function expandCalls(workflow: Workflow, called: CalledWorkflows, isWanted: CallFilter = () => true): Workflow {
  if (enabledCalls(workflow).length === 0) return workflow;
  if (obstacleToExpansion(workflow, called)) return withCallResults(workflow, called);
  return expandRecursively(workflow, called, isWanted);
}

function expandRecursively(original: Workflow, called: CalledWorkflows, isWanted: CallFilter): Workflow {
  // Whether a `${{…}}` is ours depends on the names in its own workflow, so that is settled before others are added.
  const workflow = withForeignAsText(withCallResults(original, called));
  const attachments = [...(workflow.attachments ?? [])];
  const expansions = new Map<string, Expansion>();
  for (const call of enabledCalls(workflow)) {
    const callee = calledWorkflow(called, call.data.workflow);
    if (!callee || !isWanted(call.name)) continue;
    const isWantedInCallee: CallFilter = (name) => isWanted(inCall(call.name, name));
    const expandedCallee = expandRecursively(callee, called, isWantedInCallee);
    // `attachments` grows with each call, so a file that several of the workflows attach is added only once.
    const prefixed = prefixedFor(call, expandedCallee, attachments);
    attachments.push(...(prefixed.attachments ?? []));
    expansions.set(call.id, expansionOf(call, prefixed));
  }
  return expansions.size === 0 ? workflow : withExpansions(workflow, expansions, attachments);
}

/** Replaces each call with its expansion. `expansions` are by the call's id. */
function withExpansions(workflow: Workflow, expansions: Map<string, Expansion>, attachments: Attachment[]): Workflow {
  const parts = [...expansions.values()];
  const all = [workflow, ...parts.map(({ callee }) => callee)];
  // What followed a call must now follow the called steps, so its wire starts at their end. A failure wire stays.
  const callerWires = workflow.connections.map((wire) => {
    const expansion = wire.fromPort === OUTPUT_PORT ? expansions.get(wire.from) : undefined;
    return expansion ? { ...wire, from: expansion.endId } : wire;
  });
  return {
    ...workflow,
    nodes: workflow.nodes.flatMap((node) => expansions.get(node.id)?.nodes ?? node),
    connections: [...callerWires, ...parts.flatMap(({ connections }) => connections)],
    mcpHooks: [...(workflow.mcpHooks ?? []), ...parts.flatMap(({ hooks }) => hooks)],
    attachments: attachments.length > 0 ? attachments : undefined,
    subAgentFlows: all.flatMap(({ subAgentFlows = [] }) => subAgentFlows),
    freeVariables: all.flatMap(({ freeVariables = [] }) => freeVariables),
    notSecrets: all.flatMap(({ notSecrets = [] }) => notSecrets),
    tracking: all.some(({ tracking }) => tracking),
  };
}

/** What replaces one call. */
interface Expansion extends Flow {
  callee: Workflow;
  hooks: McpHook[];
  /** The id of the step at which the called steps end. */
  endId: string;
}

/** The call stands in for the callee's Start, and one new step for its Ends. `callee` has the call's prefix already. */
function expansionOf(call: Call, callee: Workflow): Expansion {
  const startIds = new Set(callee.nodes.filter(isStart).map(({ id }) => id));
  const droppedEndIds = idsOfEndsWithoutHook(callee);
  const body = callee.nodes
    .filter(({ id }) => !startIds.has(id) && !droppedEndIds.has(id))
    .map((node) => (isSuccessEnd(node) ? stepForHookedEnd(node) : node));

  const end = endOf(call, callee, body);
  const hooks = enabledHooks(callee).map((hook) => ({ ...hook, when: triggerInCall(hook, startIds, call, end) }));
  const begin = beginningOf(call, callee, body, hooks);

  const wires = callee.connections.map((wire) => ({
    ...wire,
    from: startIds.has(wire.from) ? call.id : wire.from,
    to: droppedEndIds.has(wire.to) ? end.id : wire.to,
  }));
  const addedWires = wiresFromOpenPorts({ nodes: [begin, ...body], connections: wires }, end.id);
  return { callee, nodes: [begin, ...body, end], connections: [...wires, ...addedWires], hooks, endId: end.id };
}

function idsOfEndsWithoutHook(callee: Workflow): Set<string> {
  const hookedIds = new Set(enabledHooks(callee).map(({ when }) => when.nodeId));
  const ends = callee.nodes.filter((node) => isSuccessEnd(node) && !hookedIds.has(node.id));
  return new Set(ends.map(({ id }) => id));
}

/** Turns the call into the step that leads to the called steps in `body`. */
function beginningOf(call: Call, callee: Workflow, body: WorkflowNode[], hooks: McpHook[]): Call {
  const resolved = {
    fields: call.data.resolved?.fields ?? [],
    body: body.map(({ id }) => id),
    hookIds: hooks.map(({ id }) => id),
    instructions: callee.instructions,
    secretInputs: secretTextsOf(call.data.inputs),
  };
  // The call is kept without its `inputs`, because their texts have been filled into the called steps.
  return { ...call, data: { label: call.data.label, workflow: call.data.workflow, resolved } };
}

/**
 * Turns a called workflow's End that has a hook into an empty step. An End would stop the caller's run, and without any
 * step the hook could not fire.
 */
function stepForHookedEnd(end: WorkflowNode): WorkflowNode {
  return { ...end, type: 'prompt', data: { prompt: 'Do nothing in this step.' } };
}

/** Creates the step `CALL/end`, at which the called steps in `body` end and the call gets its results. */
function endOf(call: Call, callee: Workflow, body: WorkflowNode[]): Call {
  const returns = { callId: call.id, results: callee.results ?? {} };
  const claimId = nameClaimer(body.map(({ id }) => id));
  const claimName = nameClaimer(body.map(({ name }) => name));
  return {
    id: claimId(inCall(call.id, 'end')),
    name: claimName(inCall(call.name, 'end')),
    type: 'workflow',
    position: call.position,
    parentId: call.parentId,
    data: { workflow: call.data.workflow, resolved: { fields: [], returns } },
  };
}

/** The trigger that a called workflow's hook has in the caller. Its start becomes `call`, and its end becomes `end`. */
function triggerInCall({ when }: McpHook, startIds: Set<string>, call: Call, end: Call): McpHook['when'] {
  // A hook on a tool is tied to no step, so it needs no new trigger.
  if (isToolEvent(when.event)) return when;
  if (when.event === 'workflowEnd') return { event: 'afterStep', nodeId: end.id };
  const isAtStart = when.event === 'workflowStart' || startIds.has(when.nodeId ?? '');
  return isAtStart ? { event: 'beforeStep', nodeId: call.id } : when;
}

/**
 * Returns a wire to `endId` from each ordinary port that has none. On its own, a workflow ends at such a port. When it
 * is called, the run must continue in the caller.
 */
function wiresFromOpenPorts(flow: Flow, endId: string): Connection[] {
  const wiresFrom = groupBy(flow.connections, ({ from }) => from);
  return flow.nodes.flatMap((node) => {
    const wired = new Set(wiresFrom.get(node.id)?.map(({ fromPort }) => fromPort));
    const exits = portsOf(node).filter(({ role }) => role === 'next' || role === 'choice');
    // A run leaves a disabled step by its first port that has a wire. A new wire on an earlier port would change that
    // path, so a disabled step that already has a wire gets no more.
    if (isDisabled(flow, node) && exits.some(({ id }) => wired.has(id))) return [];
    return exits
      .filter(({ id }) => !wired.has(id))
      .map(({ id }) => ({ id: `${node.id}>${id}`, from: node.id, fromPort: id, to: endId, toPort: INPUT_PORT }));
  });
}
