// Works out what the rest of a run depends on at each step. The search merges runs that agree on those facts.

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

/** A variable or a loop count that a run may still read, as text. */
export type Fact = (simulation: Simulation) => string;

function valueFact(variable: Variable): Fact {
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

function countFact(key: string): Fact {
  return ({ state }) => `${key}=${state.progress.loops[key] ?? 0}`;
}

/**
 * Which items of a for-each have failed so far, and how the steps of its body last ended. A rule can read the lists of
 * failed and succeeded items only after the last item, so until then this fact keeps runs with different failures apart.
 */
function itemFailureFact({ id, forEach }: RunStep): Fact {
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
  // The implicit fields of a for-each include its lists of failed and succeeded items. The plan has only the used ones.
  if (step.forEach && step.implicitFields) facts.push(itemFailureFact(step));
  if (step.runsOnce) facts.push(countFact(step.id));
  for (const target of allTargetsOf(step)) {
    const limit = target.maxIterations ?? Infinity;
    // Each count is a new state for the search, so the count of a loop with a high limit or none is ignored.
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
      // The writer is about to replace the value, so the old one matters there only if the writer also reads it.
      const isReplacedUnread = id === writer && !readers.includes(id);
      if (!isReplacedUnread) facts.get(id)?.push(fact);
    }
  }
  return facts;
}
