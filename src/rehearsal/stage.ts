import { exitsOf, type RunPlan } from '../engine/plan.ts';
import { runPlanOf } from '../export/hooks/run-plan.ts';
import { type Plan, planFlow } from '../export/plan.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { isKnown, isStart, isStep, titleOf } from '../workflow/node.ts';
import { withForeignAsText } from '../workflow/references.ts';
import { groupBy } from '../workflow/values.ts';

/** A workflow made ready to be walked, any number of times. */
export interface Stage {
  workflow: Workflow;
  flow: Plan;
  plan: RunPlan;
  /** By the names that a scenario uses. A disabled step is among them. */
  stepIds: Map<string, string>;
}

/** Takes a workflow as it stands, errors and all. It throws only if there is nothing that the engine could follow. */
export function stageOf(written: Workflow): Stage {
  const workflow = withForeignAsText(written);
  if (!workflow.nodes.some(isStart)) throw new UserError('invalid', 'The workflow has no start. Add one.');
  const unknown = workflow.nodes.find((node) => !isKnown(node) && !node.disabled);
  if (unknown) {
    throw new UserError('invalid', `"${titleOf(unknown)}" is of an unknown kind. Replace, disable or delete it.`);
  }
  const flow = planFlow(workflow, undefined);
  const files = Object.fromEntries(workflow.attachments?.map(({ name, path }) => [name, path]) ?? []);
  const stepIds = new Map(workflow.nodes.filter(isStep).map(({ name, id }) => [name, id]));
  return { workflow, flow, plan: runPlanOf(workflow, flow, workflow.name, files), stepIds };
}

/** By step: the fewest wires from it to one of `goals`. */
export function distancesTo({ steps }: RunPlan, goals: string[]): Map<string, number> {
  const wires = steps.flatMap((from) => exitsOf(from).flatMap(({ to }) => to.map(({ step }) => ({ from, step }))));
  const into = groupBy(wires, ({ step }) => step);
  const distances = new Map(goals.map((id) => [id, 0]));
  for (const [id, distance] of distances) {
    for (const { from } of into.get(id) ?? []) if (!distances.has(from.id)) distances.set(from.id, distance + 1);
  }
  return distances;
}
