// Finds the uses of a step's result at a moment when a run may not have that result.

import { coveredNodeIds, isDisabled, nodesById } from '../flows.ts';
import { canFinishWithout, certainSteps } from '../graph/certainty.ts';
import { isFailurePath, mayHaveFailedBefore } from '../graph/failures.ts';
import { bodiesOf } from '../graph/for-each.ts';
import { canStopAt, type Graph, transitionsFrom } from '../graph/graph.ts';
import { isToolEvent, type McpHook } from '../hooks.ts';
import { implicitFieldOf } from '../implicit-fields.ts';
import { callableName } from '../mcp/tools.ts';
import {
  actionOf,
  commandOf,
  failureOf,
  isDecidedByRules,
  isDirect,
  isEnd,
  isGroup,
  isStart,
  isWorkflowCall,
  loopOf,
  outputsOf,
  type WorkflowNode,
} from '../node.ts';
import { type Finding, finding } from '../problem.ts';
import { OUTCOME } from '../results.ts';
import { mayBacktrack, toolExpression } from '../tool-patterns.ts';
import type { Variable } from '../variables.ts';
import type { FlowContext } from './context.ts';

export interface ResultUse {
  variable: Variable;
  /** The step whose result the variable names. */
  producer: WorkflowNode;
}

type UsedIn = 'step' | 'hook' | 'toolHook';

/** Why a result may be missing. The `whyMissing…` functions return undefined if it is always there. */
type Cause = 'neverRun' | 'maybeNotRun' | 'failed' | 'stillLooping' | 'noResult';

/** What is known about the runs of a flow. It is computed once for all uses. */
interface FlowAnalysis extends Pick<FlowContext, 'flow' | 'graph' | 'order' | 'reached'> {
  /** What holds in every run, such as that one step runs before another. */
  inEveryRun: ReturnType<typeof certainSteps>;
  mayHaveFailed(earlier: string, step: string): boolean;
  mayHaveRun(earlier: string, step: string): boolean;
  /** The steps in each for-each's body. Undefined if no use needs them. */
  bodies: ReturnType<typeof bodiesOf> | undefined;
}

/** Returns the use if the variable needs the result of a step in this flow. A for-each's item has a check of its own. */
export function resultUseOf({ flow, references }: FlowContext, variable: Variable): ResultUse | undefined {
  if (variable.optional || references.fieldOf(variable)?.inBody) return undefined;
  const producer = references.stepOf(variable);
  if (!producer) return undefined;
  const isInThisFlow = nodesById(flow).get(producer.id) === producer;
  return isInThisFlow ? { variable, producer } : undefined;
}

/**
 * Whether the variable has a value only if its step succeeded. A step that fails still has a reason or an output, but
 * it has no fields, and a for-each has no list of results.
 */
function needsSuccess({ variable, producer }: ResultUse): boolean {
  if (isWorkflowCall(producer)) return variable.field !== undefined;
  return loopOf(producer) !== undefined || outputsOf(producer).some(({ name }) => name === variable.field);
}

function stepsAfter(graph: Graph, stepId: string): Set<string> {
  const later = new Set(transitionsFrom(graph, stepId).map(({ to }) => to));
  // The loop also visits the steps that it adds.
  for (const id of later) {
    for (const { to } of transitionsFrom(graph, id)) later.add(to);
  }
  return later;
}

// Each walk visits every step, so a file full of faults gets the exact advice only for the first few.
const MAX_WALKS = 50;

/** Returns a test of whether a run can reach `step` after `earlier`. */
function mayRunBefore(graph: Graph, reached: ReadonlySet<string>): (earlier: string, step: string) => boolean {
  const laterSteps = new Map<string, Set<string>>();
  return (earlier, step) => {
    if (!laterSteps.has(earlier) && laterSteps.size < MAX_WALKS) {
      laterSteps.set(earlier, reached.has(earlier) ? stepsAfter(graph, earlier) : new Set());
    }
    // If `earlier` was not walked because of the limit, assume that it may have run.
    return laterSteps.get(earlier)?.has(step) ?? true;
  };
}

interface ResultChecker {
  inStep(use: ResultUse, stepId: string): Finding | undefined;
  inHook(use: ResultUse, hook: McpHook): Finding | undefined;
  atEnd(use: ResultUse): Finding | undefined;
}

/** `uses` must include every use that the checker will be asked about. */
export function resultChecker({ flow, graph, order, reached }: FlowContext, uses: ResultUse[]): ResultChecker {
  const producerIds = (some: ResultUse[]): Set<string> => new Set(some.map(({ producer }) => producer.id));
  const usesForEach = uses.some(({ producer }) => loopOf(producer));
  const analysis: FlowAnalysis = {
    flow,
    graph,
    order,
    reached,
    inEveryRun: certainSteps(graph, order, producerIds(uses)),
    mayHaveFailed: mayHaveFailedBefore(graph, producerIds(uses.filter(needsSuccess))),
    mayHaveRun: mayRunBefore(graph, reached),
    bodies: usesForEach ? bodiesOf(graph) : undefined,
  };
  function check(use: ResultUse, usedIn: UsedIn, whyMissing: () => Cause | undefined): Finding | undefined {
    const cause = isDecidedByRules(use.producer) ? 'noResult' : whyMissing();
    return cause && shouldReport(flow, use, cause) ? findingFor(use, cause, usedIn) : undefined;
  }
  return {
    inStep: (use, stepId) => check(use, 'step', () => whyMissingBeforeStep(analysis, use, stepId)),
    inHook(use, hook) {
      const usedIn = isToolEvent(hook.when.event) ? 'toolHook' : 'hook';
      return check(use, usedIn, () => whyMissingAtHook(analysis, use, hook));
    },
    atEnd: (use) => check(use, 'step', () => whyMissingAtWorkflowEnd(analysis, use)),
  };
}

/**
 * Every cause is reported, except for the field `outcome`, which is "skipped" if its step has not run. A use of it is a
 * mistake only if the step can never have run by then, and the author has not disabled the step.
 */
function shouldReport(flow: FlowAnalysis['flow'], { variable, producer }: ResultUse, cause: Cause): boolean {
  const isOutcome = implicitFieldOf(producer, variable.field)?.name === OUTCOME;
  if (!isOutcome) return true;
  return cause === 'neverRun' && !isDisabled(flow, producer);
}

/** Says why the result may be missing when the step starts. Returns undefined if it is always there. */
function whyMissingBeforeStep(analysis: FlowAnalysis, use: ResultUse, stepId: string): Cause | undefined {
  const producerId = use.producer.id;
  if (!analysis.inEveryRun.runsBefore(producerId, stepId)) {
    return analysis.mayHaveRun(producerId, stepId) ? 'maybeNotRun' : 'neverRun';
  }
  if (needsSuccess(use) && analysis.mayHaveFailed(producerId, stepId)) return 'failed';
  if (analysis.bodies?.get(producerId)?.has(stepId)) return 'stillLooping';
  return undefined;
}

/**
 * Says why the result may be missing when the hook fires. Returns undefined if it is always there, and in two cases
 * that other checks report: a hook at the workflow's start, which may use no result, and a hook that never fires.
 */
function whyMissingAtHook(analysis: FlowAnalysis, use: ResultUse, hook: McpHook): Cause | undefined {
  const { flow, graph, reached } = analysis;
  const { event, nodeId = '' } = hook.when;
  if (event === 'workflowEnd') return whyMissingAtWorkflowEnd(analysis, use);
  if (isToolEvent(event)) return whyMissingAtToolCall(analysis, use, hook);
  if (event === 'workflowStart') return undefined;
  if (isGroup(nodesById(flow).get(nodeId))) {
    const members = new Set(coveredNodeIds(flow, nodeId).filter((id) => reached.has(id)));
    return event === 'beforeStep'
      ? whyMissingBeforeGroup(analysis, use, members)
      : whyMissingAfterGroup(analysis, use, members);
  }
  if (!reached.has(nodeId)) return undefined;
  if (event === 'afterStep' && nodeId === use.producer.id) return whyMissingAfterProducer(graph, use);
  return whyMissingBeforeStep(analysis, use, nodeId);
}

/**
 * Says why the result may be missing when a hook on a tool call fires. The call comes during a step, and the hook then
 * has only the results that were there when that step started.
 */
function whyMissingAtToolCall(analysis: FlowAnalysis, use: ResultUse, hook: McpHook): Cause | undefined {
  const causes = stepsThatMayCall(analysis, hook.when.tool ?? '').map(({ id }) =>
    whyMissingBeforeStep(analysis, use, id),
  );
  const cause = causes.find(Boolean);
  // The result is never there in one of these steps, but may be in another, so it is missing only sometimes.
  if (cause === 'neverRun' && causes.some((other) => other !== 'neverRun')) return 'maybeNotRun';
  return cause;
}

/** Returns the MCP steps whose tool fits the pattern. If there is none, the call may come in any step of the agent. */
function stepsThatMayCall({ order }: FlowAnalysis, pattern: string): WorkflowNode[] {
  const agentSteps = order.steps.filter(isDoneByAgent);
  const expression = toolExpression(pattern);
  // A pattern that is invalid, or could be very slow to match, is not tried, so any step of the agent may make the call.
  if (!expression || mayBacktrack(pattern)) return agentSteps;
  const matcher = new RegExp(expression);
  const callers = agentSteps.filter((node) => {
    const action = actionOf(node);
    return action?.toolName && matcher.test(callableName(action.serverId, action.toolName));
  });
  return callers.length > 0 ? callers : agentSteps;
}

function isDoneByAgent(node: WorkflowNode): boolean {
  return !(isStart(node) || isEnd(node) || commandOf(node) || isDirect(node) || isDecidedByRules(node));
}

/**
 * For a hook that fires right after the step whose result it uses. It also fires when that step takes its failure path.
 * A hook on a group fires only as the run leaves the group, so a failure path to one of `groupMembers` does not count.
 */
function whyMissingAfterProducer(
  graph: Graph,
  use: ResultUse,
  groupMembers: ReadonlySet<string> = new Set(),
): Cause | undefined {
  if (!needsSuccess(use)) return undefined;
  const leaving = transitionsFrom(graph, use.producer.id).filter(({ to }) => !groupMembers.has(to));
  return leaving.some((transition) => isFailurePath(graph, transition)) ? 'failed' : undefined;
}

/** Says why a hook that fires before a group may lack the result. It tries each step by which a run can enter. */
function whyMissingBeforeGroup(analysis: FlowAnalysis, use: ResultUse, members: Set<string>): Cause | undefined {
  function isEntry(id: string): boolean {
    const incoming = analysis.order.incoming.get(id);
    // Only the start has no incoming transition.
    return !incoming || incoming.some(({ from }) => !members.has(from));
  }
  const causes = [...members].filter(isEntry).map((id) => whyMissingBeforeStep(analysis, use, id));
  return causes.find(Boolean);
}

/** Says why a hook that fires after a group may lack the result. It tries each step by which a run can leave. */
function whyMissingAfterGroup(analysis: FlowAnalysis, use: ResultUse, members: Set<string>): Cause | undefined {
  const { graph, inEveryRun } = analysis;
  const producerId = use.producer.id;
  const isProducerInGroup = members.has(producerId);

  function isExit(id: string): boolean {
    return canEndWithoutFailing(graph, id) || transitionsFrom(graph, id).some(({ to }) => !members.has(to));
  }
  function whyMissingAtExit(id: string): Cause | undefined {
    if (id === producerId) return whyMissingAfterProducer(graph, use, members);
    // The hook waits for all parallel paths in the group, so a step on another of them has its result by then.
    if (isProducerInGroup && inEveryRun.runsInParallel(producerId, id)) return undefined;
    const cause = whyMissingBeforeStep(analysis, use, id);
    // A run that leaves by another exit may have the result.
    if (isProducerInGroup && cause === 'neverRun') return 'maybeNotRun';
    return cause;
  }
  return [...members].filter(isExit).map(whyMissingAtExit).find(Boolean);
}

/**
 * Says why the result may be missing when a run completes, which is when `workflowEnd` hooks and the workflow's own
 * results use it. A run that ends in failure does not complete, so it does not count.
 */
function whyMissingAtWorkflowEnd({ graph, reached, mayHaveFailed }: FlowAnalysis, use: ResultUse): Cause | undefined {
  const producerId = use.producer.id;
  if (canFinishWithout(graph, new Set([producerId]))) return reached.has(producerId) ? 'maybeNotRun' : 'neverRun';
  if (!needsSuccess(use)) return undefined;
  const mayCompleteAfterProducerFailed = [...reached].some(
    (last) => mayHaveFailed(producerId, last) && canEndWithoutFailing(graph, last),
  );
  return mayCompleteAfterProducerFailed ? 'failed' : undefined;
}

function canEndWithoutFailing(graph: Graph, stepId: string): boolean {
  const node = graph.steps.get(stepId);
  return node !== undefined && !failureOf(node) && canStopAt(graph, node);
}

function findingFor({ variable, producer }: ResultUse, cause: Cause, usedIn: UsedIn): Finding {
  const { raw, path } = variable;
  const sometimes = cause === 'maybeNotRun' || cause === 'failed';
  const details = { raw, path, sometimes };
  if (cause === 'failed') return finding('VARIABLE_NOT_RUN.failed', { ...details, step: producer.name });
  if (cause === 'stillLooping') return finding('VARIABLE_NOT_RUN.looping', { ...details, step: producer.name });
  if (cause === 'noResult') return finding('VARIABLE_NOT_RUN.rules', { ...details, step: producer.name });
  if (usedIn === 'toolHook') return finding('VARIABLE_NOT_RUN.tool', { ...details, step: producer.name });
  return finding(usedIn === 'hook' ? 'VARIABLE_NOT_RUN.hook' : 'VARIABLE_NOT_RUN', details);
}
