// Works out what the rest of a run depends on at each step. The search takes two runs that agree on it as the same.

import { failedIndexes, outcomeName } from '../engine/outcomes.ts';
import { allTargetsOf, loopKey, type RunStep } from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import { enabledHooks, textsOfHook } from '../workflow/hooks.ts';
import { groupBy, mapJsonText } from '../workflow/values.ts';
import { findVariables, type Variable } from '../workflow/variables.ts';
import { distanceFinder, type PreparedWorkflow } from './prepare.ts';
import { rulesOfStep, variablesOfRule } from './rule-values.ts';
import type { Simulation } from './simulation.ts';

/** A loop with a higher limit is not followed to that limit. */
const MAX_LOOP_ROUNDS = 200;

/** A variable or a loop count that a run may still read, as text. */
export type Fact = (simulation: Simulation) => string;

function valueFact(variable: Variable): Fact {
  return ({ lookup }) => {
    try {
      return `${variable.path}=${JSON.stringify(lookup({ ...variable, optional: false }))}`;
    } catch {
      return `${variable.path} is missing`;
    }
  };
}

function countFact(key: string): Fact {
  return ({ state }) => `${key}=${state.progress.loops[key] ?? 0}`;
}

/**
 * Returns the fact of which items of a for-each have failed so far, with the outcomes of the current item's steps. The
 * lists of failed and succeeded items are made from these values, but only after the last item.
 */
function itemFailureFact({ id, forEach }: RunStep): Fact {
  return ({ run }) => {
    const outcomes = forEach?.body.map((member) => run.values[outcomeName(stepOf(run.plan, member)?.name ?? '')]);
    return JSON.stringify([failedIndexes(run, id), outcomes]);
  };
}

/** Returns the variables that Runsheet itself reads at a step. */
function variablesReadAt(step: RunStep): Variable[] {
  const texts = [step.forEach?.list ?? '', ...Object.values(step.command?.env ?? {})];
  // This only collects the texts in the arguments, and changes none.
  mapJsonText(step.direct?.call.arguments ?? {}, (text) => {
    texts.push(text);
    return text;
  });
  return [...texts.flatMap(findVariables), ...rulesOfStep(step).flatMap(variablesOfRule)];
}

/** Lists each use of a variable with the step at which it is read. */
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
  return reads.filter(({ variable }) => variable.scope === 'inputs' || variable.scope === 'steps');
}

/** A fact with the ids of the steps that read it, and of the step that sets it anew, if one does. */
interface FactUse {
  fact: Fact;
  readers: string[];
  writer?: string;
}

/** One fact for each variable that a step or a hook reads. */
function variableFacts(prepared: PreparedWorkflow): FactUse[] {
  const { plan, stepIds } = prepared;
  const uses: FactUse[] = [];
  for (const reads of groupBy(variableReads(prepared), ({ variable }) => variable.path).values()) {
    const variable = reads[0]?.variable;
    if (!variable) continue;
    const source = variable.scope === 'steps' ? stepOf(plan, stepIds.get(variable.name)) : undefined;
    // A for-each sets its variables item by item, and not just once when it begins, so it does not count as a writer.
    const writer = source?.forEach ? undefined : source?.id;
    uses.push({ fact: valueFact(variable), readers: reads.map(({ stepId }) => stepId), writer });
  }
  return uses;
}

/** The counts and item failures that the engine reads at a step. */
function progressFacts(step: RunStep): FactUse[] {
  const facts: Fact[] = [];
  if (step.forEach && step.implicitFields) facts.push(itemFailureFact(step));
  if (step.runsOnce) facts.push(countFact(step.id));
  for (const target of allTargetsOf(step)) {
    const limit = target.maxIterations ?? Infinity;
    if (limit <= MAX_LOOP_ROUNDS) facts.push(countFact(loopKey(target)));
  }
  return facts.map((fact) => ({ fact, readers: [step.id] }));
}

/** Returns, by step id, the facts on which the rest of a run depends. Ignoring all others keeps the search small. */
export function factsByStep(prepared: PreparedWorkflow): Map<string, Fact[]> {
  const { plan } = prepared;
  const distancesTo = distanceFinder(plan);
  const facts = new Map<string, Fact[]>(plan.steps.map(({ id }) => [id, []]));
  const uses = [...variableFacts(prepared), ...plan.steps.flatMap(progressFacts)];
  for (const { fact, readers, writer } of uses) {
    const stepsLeadingToReader = distancesTo(readers, writer).keys();
    for (const id of stepsLeadingToReader) {
      // The writer is about to replace the value, so the old one does not matter there.
      if (id !== writer || readers.includes(id)) facts.get(id)?.push(fact);
    }
  }
  return facts;
}
