import type { Flow } from '../document.ts';
import { nodesById } from '../flows.ts';
import { bodiesOf } from '../graph/for-each.ts';
import { type Graph, transitionsByPort, transitionsFrom } from '../graph/graph.ts';
import { enabledHooks, textsOfHook } from '../hooks.ts';
import { EACH_PORT } from '../kinds/kind.ts';
import { isStep, loopOf, startsAgent, subFlowIdOf, textsOf, type WorkflowNode } from '../node.ts';
import { type Finding, finding, type Problem, withPlace } from '../problem.ts';
import { type References, referencesIn } from '../references.ts';
import { wholeVariable } from '../variables.ts';
import { type FlowContext, onNode } from './context.ts';
import { usesIn } from './variables.ts';

type Bodies = ReadonlyMap<string, ReadonlySet<string>>;

/** Checks the list and the body of each for-each in a flow, and that its item is used only inside that body. */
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
    // A for-each that no run reaches is already reported as unreachable.
    const fault = reached.has(node.id) ? bodyFault(context, node, body) : undefined;
    if (fault) yield onNode(node, fault);
  }
  yield* checkItemUsesInSteps(context, bodies);
  // Hooks, sub-flows and results can use only the item of a for-each in the main flow.
  const isMainFlow = context.flowId === undefined;
  if (isMainFlow) {
    yield* checkItemUsesInHooks(context, bodies);
    yield* checkItemUsesInSubFlows(context, bodies);
    yield* checkItemUsesInResults(context, bodies);
  }
}

const leadsTo = (graph: Graph, from: string, to: string): boolean =>
  transitionsFrom(graph, from).some((transition) => transition.to === to);

/** Says what is wrong with how the body of the for-each `node` is wired. Returns undefined if nothing is. */
function bodyFault({ graph }: FlowContext, node: WorkflowNode, body: ReadonlySet<string>): Finding | undefined {
  const fromEachPort = transitionsByPort(graph, node.id).get(EACH_PORT) ?? [];
  // A transition straight back to the for-each runs no step, as when the whole body is disabled.
  const entries = fromEachPort.filter(({ to }) => to !== node.id);
  if (entries.length === 0) return finding('BODY_UNWIRED');
  if (!entries.every(({ to }) => body.has(to))) return finding('BODY_UNWIRED.shared');
  const leadsBack = [...body].some((id) => leadsTo(graph, id, node.id));
  if (!leadsBack) return finding('BODY_UNWIRED.back');
  if (!loopOf(node)?.parallel) return undefined;
  // Items can run at once only if the body is a single step that starts an agent, with a single way into it.
  const [first, ...others] = [...body].flatMap((id) => graph.steps.get(id) ?? []).filter(isStep);
  const isOneAgent = first && startsAgent(first) && others.length === 0 && entries.length === 1;
  return isOneAgent ? undefined : finding('BODY_NOT_PARALLEL');
}

/** Texts that are used when the step `stepId` runs, and what their variables refer to. */
interface TextsAtStep {
  texts: string[];
  /** Undefined at the workflow's end. */
  stepId?: string;
  references: References;
}

/** Reports each use of the item of one of the flow's for-each steps, if the step is outside that for-each's body. */
function usesOutsideBody(flow: Flow, bodies: Bodies, { texts, stepId, references }: TextsAtStep): Finding[] {
  const misplaced = usesIn(texts).filter((variable) => {
    const loop = references.stepOf(variable);
    // An optional variable, written with `?`, is simply empty outside the body.
    const needsItem = references.fieldOf(variable)?.inBody && !variable.optional;
    if (!loop || !needsItem) return false;
    // A for-each of another flow is checked with that flow.
    const isLoopInThisFlow = nodesById(flow).get(loop.id) === loop;
    const isInBody = stepId !== undefined && bodies.get(loop.id)?.has(stepId);
    return isLoopInThisFlow && !isInBody;
  });
  const code = stepId === undefined ? 'ITEM_OUTSIDE_BODY.atEnd' : 'ITEM_OUTSIDE_BODY';
  return misplaced.map(({ raw }) => finding(code, { raw }));
}

function* checkItemUsesInSteps({ flow, order, references }: FlowContext, bodies: Bodies): Iterable<Problem> {
  for (const node of order.steps) {
    const findings = usesOutsideBody(flow, bodies, { texts: textsOf(node), stepId: node.id, references });
    for (const found of findings) yield onNode(node, found);
  }
}

/**
 * A hook may use the item if its step is in the body. This checks the hooks on a step that a run can reach, and those
 * at the workflow's end, when every for-each is over.
 */
function* checkItemUsesInHooks(context: FlowContext, bodies: Bodies): Iterable<Problem> {
  const { workflow, flow, reached, references } = context;
  for (const hook of enabledHooks(workflow)) {
    const { event, nodeId } = hook.when;
    const isAtEnd = event === 'workflowEnd';
    if (!isAtEnd && !reached.has(nodeId ?? '')) continue;
    const stepId = isAtEnd ? undefined : nodeId;
    const findings = usesOutsideBody(flow, bodies, { texts: textsOfHook(hook), stepId, references });
    for (const found of findings) yield withPlace(found, `Hook "${hook.name}"`, { hookId: hook.id, nodeId });
  }
}

/** A sub-flow may use the item if only the body runs it. A use is reported on each caller outside the body. */
function* checkItemUsesInSubFlows({ workflow, flow, order }: FlowContext, bodies: Bodies): Iterable<Problem> {
  for (const subFlow of workflow.subAgentFlows ?? []) {
    const texts = subFlow.nodes.flatMap(textsOf);
    const references = referencesIn(workflow, subFlow);
    const callers = order.steps.filter((node) => subFlowIdOf(node) === subFlow.id);
    for (const caller of callers) {
      const findings = usesOutsideBody(flow, bodies, { texts, stepId: caller.id, references });
      for (const found of findings) yield onNode(caller, found);
    }
  }
}

function* checkItemUsesInResults({ workflow, flow, references }: FlowContext, bodies: Bodies): Iterable<Problem> {
  for (const [resultName, text] of Object.entries(workflow.results ?? {})) {
    const findings = usesOutsideBody(flow, bodies, { texts: [text], references });
    for (const found of findings) yield withPlace({ ...found, resultName }, `Result "${resultName}"`);
  }
}
