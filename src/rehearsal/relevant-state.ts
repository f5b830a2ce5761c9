// Works out which state the rest of a run depends on. The search for scenarios merges runs that agree on it.

import { failedIndexes, outcomeName } from '../engine/outcomes.ts';
import { allTargetsOf, loopKey, type RunStep } from '../engine/plan.ts';
import { stepOf, stepsOf } from '../engine/run.ts';
import { enabledHooks, textsOfHook } from '../workflow/hooks.ts';
import { groupBy, mapJsonText, textsVisitedBy } from '../workflow/values.ts';
import { findVariables, type Variable } from '../workflow/variables.ts';
import { distanceFinder, type PreparedWorkflow } from './prepare.ts';
import { rulesOfStep, variablesOfRule } from './rule-values.ts';
import type { Simulation } from './simulation.ts';

/** A loop with a higher limit is not followed to that limit. */
const MAX_LOOP_ROUNDS = 200;

/** Gives one part of a run's state as text, such as `inputs.city="Oslo"` or a loop's count. */
export type StateGetter = (simulation: Simulation) => string;

function valueGetter(variable: Variable): StateGetter {
  // The lookup of a required variable throws if it has no value. An optional one would look like an empty text.
  const required = { ...variable, optional: false };
  return ({ lookup }) => {
    try {
      return `${variable.path}=${JSON.stringify(lookup(required))}`;
    } catch {
      return `${variable.path} is missing`;
    }
  };
}

function countGetter(key: string): StateGetter {
  return ({ state }) => `${key}=${state.progress.loops[key] ?? 0}`;
}

/**
 * Which items of a for-each have failed so far, and how the steps of its body last ended. A rule can read the lists of
 * failed and succeeded items only after the last item, so until then this text keeps runs with different failures apart.
 */
function itemFailuresGetter({ id, forEach }: RunStep): StateGetter {
  return ({ run }) => {
    const outcomes = stepsOf(run.plan, forEach?.body).map(({ name }) => run.values[outcomeName(name)]);
    return JSON.stringify([failedIndexes(run, id), outcomes]);
  };
}

/** Returns the variables that Runsheet itself reads at a step. */
function variablesReadAt(step: RunStep): Variable[] {
  const argumentTexts = textsVisitedBy((visit) => mapJsonText(step.direct?.call.arguments ?? {}, visit));
  const texts = [step.forEach?.list ?? '', ...Object.values(step.command?.env ?? {}), ...argumentTexts];
  return [...texts.flatMap(findVariables), ...rulesOfStep(step).flatMap(variablesOfRule)];
}

/** Lists each use of an input or a result with the step at which it is read. */
function variableReads({ workflow, plan }: PreparedWorkflow): { variable: Variable; stepId: string }[] {
  const reads = plan.steps.flatMap((step) => variablesReadAt(step).map((variable) => ({ variable, stepId: step.id })));
  for (const hook of enabledHooks(workflow)) {
    const ownStep = stepOf(plan, hook.when.nodeId);
    // A hook on a tool, on a group or on the end is treated as if it could run at any step.
    const steps = ownStep ? [ownStep] : plan.steps;
    for (const variable of textsOfHook(hook).flatMap(findVariables)) {
      for (const { id } of steps) reads.push({ variable, stepId: id });
    }
  }
  // The search tries values only for inputs and results, and not for attachments or built-ins like `{{git.branch}}`.
  return reads.filter(({ variable }) => variable.scope === 'inputs' || variable.scope === 'steps');
}

/** A part of a run's state, with the ids of the steps that use it. */
interface StateUse {
  getState: StateGetter;
  readAt: string[];
  overwrittenAt?: string;
}

/** One entry for each variable that a step or a hook reads. */
function variableUses(prepared: PreparedWorkflow): StateUse[] {
  const { plan, stepIds } = prepared;
  const uses: StateUse[] = [];
  for (const reads of groupBy(variableReads(prepared), ({ variable }) => variable.path).values()) {
    const variable = reads[0]?.variable;
    if (!variable) continue;
    const source = variable.scope === 'steps' ? stepOf(plan, stepIds.get(variable.name)) : undefined;
    // A for-each sets its variables item by item, and not just once when it begins, so it does not overwrite them.
    const overwrittenAt = source?.forEach ? undefined : source?.id;
    uses.push({ getState: valueGetter(variable), readAt: reads.map(({ stepId }) => stepId), overwrittenAt });
  }
  return uses;
}

/** The counts and item failures that the engine reads at a step. */
function progressUses(step: RunStep): StateUse[] {
  const getters: StateGetter[] = [];
  // The plan lists an implicit field, such as a for-each's list of failed items, only if the workflow reads it.
  const areItemFailuresRead = step.forEach && step.implicitFields;
  if (areItemFailuresRead) getters.push(itemFailuresGetter(step));
  if (step.runsOnce) getters.push(countGetter(step.id));
  for (const target of allTargetsOf(step)) {
    const limit = target.maxIterations ?? Infinity;
    // Each count is one more state to explore, so the count of a loop with a high limit or none is ignored.
    if (limit <= MAX_LOOP_ROUNDS) getters.push(countGetter(loopKey(target)));
  }
  return getters.map((getState) => ({ getState, readAt: [step.id] }));
}

/** Returns, by step id, a getter for each value and count that a run may still read from that step on. */
export function relevantStateByStep(prepared: PreparedWorkflow): Map<string, StateGetter[]> {
  const { plan } = prepared;
  const distancesTo = distanceFinder(plan);
  const gettersByStep = new Map<string, StateGetter[]>(plan.steps.map(({ id }) => [id, []]));
  const uses = [...variableUses(prepared), ...plan.steps.flatMap(progressUses)];
  for (const { getState, readAt, overwrittenAt } of uses) {
    const stepsLeadingToRead = distancesTo(readAt, { notThrough: overwrittenAt }).keys();
    for (const id of stepsLeadingToRead) {
      const isOverwrittenUnread = id === overwrittenAt && !readAt.includes(id);
      if (!isOverwrittenUnread) gettersByStep.get(id)?.push(getState);
    }
  }
  return gettersByStep;
}
