import type { SubFlow } from '../document.ts';
import { nodesById } from '../flows.ts';
import { bodiesOf } from '../graph/for-each.ts';
import { type Graph, transitionsByPort, transitionsFrom } from '../graph/graph.ts';
import { enabledHooks, type McpHook, textsOfHook } from '../hooks.ts';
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
    const fault = reached.has(node.id) ? bodyFault(context, node, body) : undefined;
    if (fault) yield onNode(node, fault);
  }
  yield* checkItemUses(context, bodies);
}

const leadsTo = (graph: Graph, from: string, to: string): boolean =>
  transitionsFrom(graph, from).some((transition) => transition.to === to);

/** Says what is wrong with how the body of the for-each `node` is wired. Returns undefined if nothing is. */
function bodyFault({ graph }: FlowContext, node: WorkflowNode, body: ReadonlySet<string>): Finding | undefined {
  const fromEachPort = transitionsByPort(graph, node.id).get(EACH_PORT) ?? [];
  const entries = fromEachPort.filter(({ to }) => to !== node.id);
  if (entries.length === 0) return finding('BODY_UNWIRED');
  if (!entries.every(({ to }) => body.has(to))) return finding('BODY_UNWIRED.shared');
  const leadsBack = [...body].some((id) => leadsTo(graph, id, node.id));
  if (!leadsBack) return finding('BODY_UNWIRED.back');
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
function* checkItemUses(context: FlowContext, bodies: Bodies): Iterable<Problem> {
  const { workflow, flow, flowId, reached, references, order } = context;

  /** Checks texts that are used when the step `stepId` runs. */
  function usesOutsideBody(texts: string[], stepId: string, { stepOf, fieldOf } = references): Finding[] {
    const misplaced = usesIn(texts).filter((variable) => {
      const loop = stepOf(variable);
      const needsItem = fieldOf(variable)?.inBody && !variable.optional;
      if (!loop || !needsItem) return false;
      const isLoopInThisFlow = nodesById(flow).get(loop.id) === loop;
      return isLoopInThisFlow && !bodies.get(loop.id)?.has(stepId);
    });
    return misplaced.map(({ raw }) => finding('ITEM_OUTSIDE_BODY', { raw }));
  }

  function problemsOfHook(hook: McpHook): Problem[] {
    const { nodeId = '' } = hook.when;
    if (!reached.has(nodeId)) return [];
    const findings = usesOutsideBody(textsOfHook(hook), nodeId);
    return findings.map((found) => placed(found, `Hook "${hook.name}"`, { hookId: hook.id, nodeId }));
  }

  /** A sub-flow's uses are reported on each step that runs it. */
  function problemsOfSubFlow(subFlow: SubFlow): Problem[] {
    const texts = subFlow.nodes.flatMap(textsOf);
    const inSubFlow = referencesIn(workflow, subFlow);
    const callers = order.steps.filter((node) => subFlowIdOf(node) === subFlow.id);
    return callers.flatMap((caller) =>
      usesOutsideBody(texts, caller.id, inSubFlow).map((found) => onNode(caller, found)),
    );
  }

  for (const node of order.steps) {
    for (const found of usesOutsideBody(textsOf(node), node.id)) yield onNode(node, found);
  }
  if (flowId !== undefined) return;
  yield* enabledHooks(workflow).flatMap(problemsOfHook);
  yield* (workflow.subAgentFlows ?? []).flatMap(problemsOfSubFlow);
}
