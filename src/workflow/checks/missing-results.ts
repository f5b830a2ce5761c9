// Finds the uses of a step's result at a moment when a run may not have that result.
import { coveredNodeIds, nodesById } from '../flows.ts';
import { canFinishWithout, certainSteps } from '../graph/certainty.ts';
import { isFailurePath, mayHaveFailedBefore } from '../graph/failures.ts';
import { bodiesOf } from '../graph/for-each.ts';
import { canStopAt, type Graph, transitionsFrom } from '../graph/graph.ts';
import { isStepEvent, type McpHook } from '../hooks.ts';
import { casesOf, failureOf, isGroup, loopOf, outputsOf, type WorkflowNode } from '../node.ts';
import { type Finding, finding } from '../problem.ts';
import type { Variable } from '../variables.ts';
import type { FlowContext } from './context.ts';

export interface ResultUse {
  variable: Variable;
  source: WorkflowNode;
}

/** Why a result may be missing. */
type Cause = 'neverRun' | 'maybeNotRun' | 'failed' | 'stillLooping' | 'noResult';

/** Returns the use if the variable needs the result of a step in this flow. A for-each's item has a check of its own. */
export function resultUseOf({ flow, references }: FlowContext, variable: Variable): ResultUse | undefined {
  if (variable.optional || references.fieldOf(variable)?.inBody) return undefined;
  const source = references.stepOf(variable);
  return source && nodesById(flow).get(source.id) === source ? { variable, source } : undefined;
}

/** A step that fails still has a reason or an output, but it has no fields, and a for-each has no list of results. */
function needsSuccess({ variable, source }: ResultUse): boolean {
  return loopOf(source) !== undefined || outputsOf(source).some(({ name }) => name === variable.field);
}

/** Runsheet decides such a step itself, so nothing is reported for it. */
function isDecidedByRules(node: WorkflowNode): boolean {
  const cases = casesOf(node);
  return cases.length > 0 && cases.every(({ rule }) => rule);
}

// Each walk visits every step, so a file full of faults gets the exact advice only for the first few.
const MAX_WALKS = 50;

/** Returns a test of whether a run can reach `step` after `earlier`. */
function mayRunBefore(graph: Graph, reached: ReadonlySet<string>): (earlier: string, step: string) => boolean {
  const laterSteps = new Map<string, Set<string>>();
  return (earlier, step) => {
    if (!laterSteps.has(earlier) && laterSteps.size < MAX_WALKS) {
      const later = new Set(reached.has(earlier) ? transitionsFrom(graph, earlier).map(({ to }) => to) : []);
      for (const id of later) for (const { to } of transitionsFrom(graph, id)) later.add(to);
      laterSteps.set(earlier, later);
    }
    return laterSteps.get(earlier)?.has(step) ?? true;
  };
}

interface ResultChecker {
  inStep(use: ResultUse, stepId: string): Finding | undefined;
  inHook(use: ResultUse, hook: McpHook): Finding | undefined;
}

/** `uses` must include every use that the checker will be asked about. */
export function resultChecker({ flow, graph, order, reached }: FlowContext, uses: ResultUse[]): ResultChecker {
  const sourceIds = (some: ResultUse[]): Set<string> => new Set(some.map(({ source }) => source.id));
  const certain = certainSteps(graph, order, sourceIds(uses));
  const mayHaveFailed = mayHaveFailedBefore(graph, sourceIds(uses.filter(needsSuccess)));
  const mayHaveRun = mayRunBefore(graph, reached);
  const bodies = uses.some(({ source }) => loopOf(source)) ? bodiesOf(graph) : undefined;

  function beforeStep(use: ResultUse, stepId: string): Cause | undefined {
    const { id } = use.source;
    if (!certain.runsBefore(id, stepId)) return mayHaveRun(id, stepId) ? 'maybeNotRun' : 'neverRun';
    if (needsSuccess(use) && mayHaveFailed(id, stepId)) return 'failed';
    if (bodies?.get(id)?.has(stepId)) return 'stillLooping';
    return undefined;
  }

  /** A step's hooks also run when it takes its failure path, unless that leads to one of the `ignoredTargets`. */
  function afterOwnStep(use: ResultUse, ignoredTargets: ReadonlySet<string> = new Set()): Cause | undefined {
    const leaving = transitionsFrom(graph, use.source.id).filter(({ to }) => !ignoredTargets.has(to));
    return needsSuccess(use) && leaving.some((transition) => isFailurePath(graph, transition)) ? 'failed' : undefined;
  }

  function beforeGroup(use: ResultUse, members: Set<string>): Cause | undefined {
    const isEntry = (id: string): boolean => order.incoming.get(id)?.some(({ from }) => !members.has(from)) ?? true;
    const causes = [...members].filter(isEntry).map((id) => beforeStep(use, id));
    return causes.find(Boolean);
  }

  function afterGroup(use: ResultUse, members: Set<string>): Cause | undefined {
    const { id: sourceId } = use.source;
    const causes = [...members].map((id): Cause | undefined => {
      const isExit = canStop(id) || transitionsFrom(graph, id).some(({ to }) => !members.has(to));
      if (!isExit) return undefined;
      if (id === sourceId) return afterOwnStep(use, members);
      // The hook waits for all parallel paths in the group.
      if (members.has(sourceId) && certain.runsInParallel(sourceId, id)) return undefined;
      const cause = beforeStep(use, id);
      return cause === 'neverRun' && members.has(sourceId) ? 'maybeNotRun' : cause;
    });
    return causes.find(Boolean);
  }

  function canStop(stepId: string): boolean {
    const node = graph.steps.get(stepId);
    return node !== undefined && !failureOf(node) && canStopAt(graph, node);
  }

  function atWorkflowEnd(use: ResultUse): Cause | undefined {
    const { id } = use.source;
    if (canFinishWithout(graph, new Set([id]))) return reached.has(id) ? 'maybeNotRun' : 'neverRun';
    const mayEndAfterFailure =
      needsSuccess(use) && [...reached].some((last) => mayHaveFailed(id, last) && canStop(last));
    return mayEndAfterFailure ? 'failed' : undefined;
  }

  function atHook(use: ResultUse, { when: { event, nodeId = '' } }: McpHook): Cause | undefined {
    if (event === 'workflowEnd') return atWorkflowEnd(use);
    // The agent may call a tool at any step, so there is no one moment to check.
    if (!isStepEvent(event)) return undefined;
    if (isGroup(nodesById(flow).get(nodeId))) {
      const members = new Set(coveredNodeIds(flow, nodeId).filter((id) => reached.has(id)));
      return event === 'beforeStep' ? beforeGroup(use, members) : afterGroup(use, members);
    }
    if (!reached.has(nodeId)) return undefined;
    return event === 'afterStep' && nodeId === use.source.id ? afterOwnStep(use) : beforeStep(use, nodeId);
  }

  function findingFor({ variable, source }: ResultUse, cause: Cause | undefined, isHook: boolean): Finding | undefined {
    const { raw, path } = variable;
    if (cause === undefined) return undefined;
    const sometimes = cause === 'maybeNotRun' || cause === 'failed';
    const facts = { raw, path, sometimes };
    if (cause === 'failed') return finding('VARIABLE_NOT_RUN.failed', { ...facts, step: source.name });
    if (cause === 'stillLooping') return finding('VARIABLE_NOT_RUN.looping', { ...facts, step: source.name });
    if (cause === 'noResult') return finding('VARIABLE_NOT_RUN.rules', { ...facts, step: source.name });
    return finding(isHook ? 'VARIABLE_NOT_RUN.hook' : 'VARIABLE_NOT_RUN', facts);
  }

  return {
    inStep: (use, stepId) =>
      findingFor(use, isDecidedByRules(use.source) ? 'noResult' : beforeStep(use, stepId), false),
    inHook: (use, hook) => findingFor(use, isDecidedByRules(use.source) ? 'noResult' : atHook(use, hook), true),
  };
}
