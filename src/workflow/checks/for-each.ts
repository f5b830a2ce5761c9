import { nodesById } from '../flows.ts';
import { bodiesOf } from '../graph/for-each.ts';
import { type Graph, transitionsByPort, transitionsFrom } from '../graph/graph.ts';
import { textsOfHook } from '../hooks.ts';
import { EACH_PORT } from '../kinds/kind.ts';
import { isStep, loopOf, startsAgent, subFlowIdOf, textsOf, type WorkflowNode } from '../node.ts';
import { type Finding, finding, type Problem, placed } from '../problem.ts';
import { referencesIn } from '../references.ts';
import { wholeVariable } from '../variables.ts';
import { type FlowContext, onNode } from './context.ts';
import { usesIn } from './variables.ts';

type Bodies = ReadonlyMap<string, ReadonlySet<string>>;

export function* checkForEach(context: FlowContext): Iterable<Problem> {
  const { graph, references, reached } = context;
  if (!context.flow.nodes.some(loopOf)) return;
  const bodies = bodiesOf(graph);
  for (const node of graph.steps.values()) {
    const body = bodies.get(node.id);
    if (!body) continue;
    const items = wholeVariable(loopOf(node)?.items.trim());
    const type = items && references.fieldOf(items)?.type;
    if (type && type !== 'list') yield onNode(node, finding('ITEMS_NOT_A_LIST', { raw: items.raw, type }));
    const fault = reached.has(node.id) && bodyFault(context, node, body);
    if (fault) yield onNode(node, fault);
  }
  yield* checkItemUses(context, bodies);
}

const leadsTo = (graph: Graph, from: string, to: string): boolean =>
  transitionsFrom(graph, from).some((transition) => transition.to === to);

function bodyFault({ graph }: FlowContext, node: WorkflowNode, body: ReadonlySet<string>): Finding | undefined {
  const entries = (transitionsByPort(graph, node.id).get(EACH_PORT) ?? []).filter(({ to }) => to !== node.id);
  if (entries.length === 0) return finding('BODY_UNWIRED');
  if (!entries.every(({ to }) => body.has(to))) return finding('BODY_UNWIRED.shared');
  if (![...body].some((id) => leadsTo(graph, id, node.id))) return finding('BODY_UNWIRED.back');
  if (!loopOf(node)?.parallel) return undefined;
  // Items can run at once only if the body is a single step that starts an agent.
  const [first, ...others] = [...body].flatMap((id) => graph.steps.get(id) ?? []).filter(isStep);
  const isOneAgent = first && startsAgent(first) && others.length === 0 && entries.length === 1;
  return isOneAgent ? undefined : finding('BODY_NOT_PARALLEL');
}

/**
 * Reports uses of a for-each's item outside its body. Hooks on the body's steps, and a sub-flow that only the body
 * runs, count as inside.
 */
function* checkItemUses(
  { workflow, flow, flowId, reached, references, order }: FlowContext,
  bodies: Bodies,
): Iterable<Problem> {
  function* usesOutsideBody(texts: string[], stepIds: string[], { stepOf, fieldOf } = references): Iterable<Finding> {
    for (const variable of usesIn(texts)) {
      const loop = stepOf(variable);
      const isRequiredItem = fieldOf(variable)?.inBody && !variable.optional;
      if (!loop || !isRequiredItem || nodesById(flow).get(loop.id) !== loop) continue;
      const isInBody = stepIds.every((id) => bodies.get(loop.id)?.has(id));
      if (!isInBody) yield finding('ITEM_OUTSIDE_BODY', { raw: variable.raw });
    }
  }
  for (const node of order.steps)
    for (const found of usesOutsideBody(textsOf(node), [node.id])) yield onNode(node, found);
  if (flowId !== undefined) return;
  for (const hook of workflow.mcpHooks ?? []) {
    const { nodeId = '' } = hook.when;
    if (!hook.enabled || !reached.has(nodeId)) continue;
    for (const found of usesOutsideBody(textsOfHook(hook), [nodeId])) {
      yield placed(found, `Hook "${hook.name}"`, { hookId: hook.id, nodeId });
    }
  }
  for (const subFlow of workflow.subAgentFlows ?? []) {
    const inSubFlow = referencesIn(workflow, subFlow);
    for (const caller of order.steps.filter((node) => subFlowIdOf(node) === subFlow.id)) {
      for (const found of usesOutsideBody(subFlow.nodes.flatMap(textsOf), [caller.id], inSubFlow))
        yield onNode(caller, found);
    }
  }
}
