import { allTargetsOf, type RunPlan } from '../engine/plan.ts';
import { runPlanOf } from '../export/hooks/run-plan.ts';
import { type Plan, planFlow } from '../export/plan.ts';
import type { CalledWorkflows } from '../workflow/calls/called.ts';
import { expandCalls } from '../workflow/calls/expand.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { isKnown, isStart, isStep, titleOf } from '../workflow/node.ts';
import { withForeignAsText } from '../workflow/references.ts';
import { groupBy } from '../workflow/values.ts';

/** The names of the calls whose steps are rehearsed. Any other call is answered as one step. */
export type ExpandedCalls = string[] | 'all';

/** A workflow with its plans. One of these serves any number of simulated runs. */
export interface PreparedWorkflow {
  /** With the steps of the expanded calls in place. */
  workflow: Workflow;
  original: Workflow;
  called: CalledWorkflows;
  expandedCalls: ExpandedCalls;
  /** The plan from which an export is written. */
  exportPlan: Plan;
  /** The plan that the engine follows. */
  plan: RunPlan;
  /** Step ids by step name, including those of disabled steps. */
  stepIds: Map<string, string>;
}

/** Accepts a workflow with errors, so that a draft can be rehearsed. Throws only if the engine could not follow it. */
export function prepareWorkflow(
  original: Workflow,
  called: CalledWorkflows = {},
  expandedCalls: ExpandedCalls = [],
): PreparedWorkflow {
  const shouldExpand = (name: string): boolean => expandedCalls === 'all' || expandedCalls.includes(name);
  const expanded = expandCalls(original, called, shouldExpand);
  // As in an export, a `${{…}}` that refers to nothing in the workflow is plain text.
  const workflow = withForeignAsText(expanded);
  if (!workflow.nodes.some(isStart)) throw new UserError('invalid', 'The workflow has no start. Add one.');
  const unknown = workflow.nodes.find((node) => !isKnown(node) && !node.disabled);
  if (unknown) {
    throw new UserError('invalid', `"${titleOf(unknown)}" is of an unknown kind. Replace, disable or delete it.`);
  }
  const mainFlowId = undefined;
  const exportPlan = planFlow(workflow, mainFlowId);
  const attachmentPaths = Object.fromEntries(workflow.attachments?.map(({ name, path }) => [name, path]) ?? []);
  // A rehearsal stops at every step, as a run with tracking does.
  const plan = runPlanOf({ ...workflow, tracking: true }, exportPlan, workflow.name, attachmentPaths);
  const stepIds = new Map(workflow.nodes.filter(isStep).map(({ name, id }) => [name, id]));
  return { workflow, original, called, expandedCalls, exportPlan, plan, stepIds };
}

/** The calls that a name leads through: `a` and `a/b` for `a/b/c`. */
function callsInName(name: string): string[] {
  return Array.from(name.matchAll(/\//g), ({ index }) => name.slice(0, index));
}

/** Caches the results of `preparedForNames`, by the list of expanded calls. */
const variants = new WeakMap<PreparedWorkflow, Map<string, PreparedWorkflow>>();

/**
 * Prepares the workflow again so that it has the steps or hooks with these names. The name `release/test` needs the
 * call `release` to be replaced by the steps that it calls. A call that no name mentions stays one step.
 */
export function preparedForNames(prepared: PreparedWorkflow, names: string[]): PreparedWorkflow {
  const expandedCalls = [...new Set(names.flatMap(callsInName))].sort();
  const key = JSON.stringify(expandedCalls);
  const hasSameCallsExpanded = key === JSON.stringify(prepared.expandedCalls);
  const hasNoCalls = Object.keys(prepared.called).length === 0;
  if (hasSameCallsExpanded || hasNoCalls) return prepared;
  const known = variants.get(prepared) ?? new Map<string, PreparedWorkflow>();
  const variant = known.get(key) ?? prepareWorkflow(prepared.original, prepared.called, expandedCalls);
  known.set(key, variant);
  variants.set(prepared, known);
  return variant;
}

/**
 * Returns a function that finds the steps which lead to one of `goals`, each with its distance in wires.
 * The paths may start at the step `notThrough`, but do not pass through it.
 */
export function distanceFinder(
  plan: RunPlan,
): (goals: string[], options?: { notThrough?: string }) => Map<string, number> {
  const wires = plan.steps.flatMap((from) => allTargetsOf(from).map((target) => ({ from: from.id, to: target.step })));
  const wiresInto = groupBy(wires, ({ to }) => to);
  return (goals, { notThrough } = {}) => {
    const distances = new Map(goals.map((id) => [id, 0]));
    // The search goes backwards along the wires, and the loop also visits the steps that it adds.
    for (const [id, distance] of distances) {
      // A path that ends at a step does not pass through it, so the search always continues from a goal.
      const isGoal = distance === 0;
      if (id === notThrough && !isGoal) continue;
      for (const { from } of wiresInto.get(id) ?? []) {
        if (!distances.has(from)) distances.set(from, distance + 1);
      }
    }
    return distances;
  };
}
