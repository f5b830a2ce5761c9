import type { Workflow } from '../../workflow/document.ts';
import { allFlows } from '../../workflow/flows.ts';
import { enabledHooks, textsOfHook } from '../../workflow/hooks.ts';
import { implicitFieldOf } from '../../workflow/implicit-fields.ts';
import {
  casesOf,
  commandOf,
  failureOf,
  isDecidedByRules,
  isDecision,
  isDirect,
  isStep,
  loopOf,
  onlyIfOf,
  resolvedCallOf,
  textsOf,
  textsOfWork,
  type WorkflowNode,
} from '../../workflow/node.ts';
import { CHOSEN } from '../../workflow/results.ts';
import { partsOf, type Rule, textsOfRule } from '../../workflow/rules.ts';
import { groupBy } from '../../workflow/values.ts';
import { findVariables, type Variable, wholeVariable } from '../../workflow/variables.ts';
import { jumpsFrom, type Plan, type PlannedStep } from '../plan.ts';
import type { ResultUses } from './result-forms.ts';

export interface UsedResults {
  /** The ids of the steps whose results Runsheet itself fills in somewhere. */
  resultsForRunsheet: Set<string>;
  /** The ids of the steps whose results are used in a text that the agent reads. */
  resultsForAgent: Set<string>;
  usesByRunsheet: ResultUses;
  /** The paths of the variables that Runsheet or the agent uses. */
  allVariablePaths: Set<string>;
}

/**
 * Finds which steps' results are used, and by whom. `usedByRunsheet` holds the variables that Runsheet itself fills in.
 */
export function usedResultsOf(workflow: Workflow, plan: Plan, usedByRunsheet: Variable[]): UsedResults {
  const nodes = plan.steps.map(({ node }) => node);
  const usedByAgent = variablesOfAgent(workflow, plan);
  const usesByRunsheet: ResultUses = {
    variables: withoutOutcomes(usedByRunsheet, plan),
    rules: nodes.flatMap(appliedRules).flatMap(partsOf),
    lists: nodes.flatMap((node) => listVariableOf(node) ?? []),
  };
  // Some texts, such as the results of a called workflow, count neither as Runsheet's nor as the agent's.
  const allVariables = [...usedByRunsheet, ...usedByAgent, ...nodes.flatMap(textsOf).flatMap(findVariables)];
  return {
    usesByRunsheet,
    resultsForRunsheet: idsOfStepsUsedBy(usesByRunsheet.variables, plan),
    resultsForAgent: idsOfStepsUsedBy(withoutOutcomes(usedByAgent, plan), plan),
    allVariablePaths: new Set(allVariables.map(({ path }) => path)),
  };
}

/** A decision's rules by port. It is empty unless the rules decide the step. */
export function rulesOf(node: WorkflowNode): Map<string, Rule | undefined> {
  if (!isDecidedByRules(node)) return new Map();
  return new Map(casesOf(node).map(({ id, rule }) => [id, rule]));
}

/** The rules that Runsheet applies at a step: that of its `onlyIf`, and those of its branches. */
const appliedRules = (node: WorkflowNode): (Rule | undefined)[] => [onlyIfOf(node)?.rule, ...rulesOf(node).values()];

export const listVariableOf = (node: WorkflowNode): Variable | undefined => wholeVariable(loopOf(node)?.items.trim());

/** Whether this step begins or ends a call to another workflow. */
export function isEdgeOfCall(node: WorkflowNode): boolean {
  const { body, returns } = resolvedCallOf(node) ?? {};
  return body !== undefined || returns !== undefined;
}

/** Runsheet does all other steps itself. */
export const isDoneByAgent = (node: WorkflowNode): boolean =>
  !isEdgeOfCall(node) && !commandOf(node) && !isDirect(node) && !listVariableOf(node) && !isDecidedByRules(node);

/** The variables that Runsheet itself must fill in: those of hooks, commands, direct calls, rules, lists and ends. */
export function variablesOfRunsheet(workflow: Workflow, { steps }: Plan): Variable[] {
  const ofSteps = steps.flatMap(({ node }) => {
    const isFilledByRunsheet = commandOf(node) || isDirect(node) || listVariableOf(node) || failureOf(node);
    return [...(isFilledByRunsheet ? textsOfWork(node) : []), ...appliedRules(node).flatMap(textsOfRule)];
  });
  return [...enabledHooks(workflow).flatMap(textsOfHook), ...ofSteps].flatMap(findVariables);
}

/** A for-each's item and index are not its result. On any other step, fields with those names are part of the result. */
const isItemOrIndexOf = (node: WorkflowNode, { field = '' }: Variable): boolean =>
  loopOf(node) !== undefined && /^(?:item|index)\b/.test(field);

/**
 * The steps in a for-each's body whose result can be an item's last. They lead back to the for-each, either directly or
 * through decisions. Returns none if the given step is not a for-each.
 */
function lastStepsOfForEachBody(forEach: PlannedStep, stepsById: Map<string, PlannedStep>): PlannedStep[] {
  if (!forEach.body) return [];
  const bodySteps = [...forEach.body].flatMap((id) => stepsById.get(id) ?? []);
  const lastToFirst = bodySteps.sort((a, b) => b.number - a.number);
  const lastSteps: PlannedStep[] = [];
  // This holds the numbers of the for-each, and of the decisions found so far that lead back to it.
  const endsOfItem = new Set([forEach.number]);
  for (const step of lastToFirst) {
    const jumps = jumpsFrom(step);
    if (!jumps.some(({ to }) => endsOfItem.has(to))) continue;
    if (isDecision(step.node)) endsOfItem.add(step.number);
    else lastSteps.push(step);
  }
  return lastSteps;
}

/** The step at which each call to a workflow ends. It is stored under its own id, and under that of the calling step. */
function findEndsOfCalledWorkflows(steps: PlannedStep[]): Map<string, PlannedStep> {
  const ends = new Map<string, PlannedStep>();
  for (const step of steps) {
    const returns = resolvedCallOf(step.node)?.returns;
    if (returns) ends.set(step.node.id, step).set(returns.callId, step);
  }
  return ends;
}

/**
 * The ids of the steps whose results the variables use. Some results are made from others, whose steps then count too:
 * a for-each collects the last result of its body, and a called workflow returns results of its own steps.
 */
function idsOfStepsUsedBy(variables: Variable[], { steps }: Plan): Set<string> {
  const stepsById = new Map(steps.map((step) => [step.node.id, step]));
  // A workflow with errors can be planned too, so two steps may have the same name.
  const stepsByName = groupBy(
    steps.filter(({ node }) => isStep(node)),
    ({ node }) => node.name,
  );
  const endsOfCalledWorkflows = findEndsOfCalledWorkflows(steps);

  function stepsUsedBy(variable: Variable): PlannedStep[] {
    if (variable.scope !== 'steps') return [];
    const named = stepsByName.get(variable.name) ?? [];
    // `{{steps.NAME.item}}` and `{{steps.NAME.index}}` name a for-each without using its result.
    return named.filter(({ node }) => !isItemOrIndexOf(node, variable));
  }

  // The loop also visits the steps that it adds.
  const usedSteps = new Set(variables.flatMap(stepsUsedBy));
  for (const usedStep of usedSteps) {
    const endOfCalledWorkflow = endsOfCalledWorkflows.get(usedStep.node.id);
    const returnedTexts = endOfCalledWorkflow ? textsOf(endOfCalledWorkflow.node) : [];
    for (const step of returnedTexts.flatMap(findVariables).flatMap(stepsUsedBy)) usedSteps.add(step);
    for (const step of lastStepsOfForEachBody(usedStep, stepsById)) usedSteps.add(step);
  }
  return new Set([...usedSteps].map(({ node }) => node.id));
}

/** The variables in the texts that the agent reads, in every flow. */
function variablesOfAgent(workflow: Workflow, { steps }: Plan): Variable[] {
  // Runsheet does only steps of the main flow, which are the plan's. All steps of a sub-flow are the agent's.
  const doneByRunsheet = new Set<WorkflowNode>(steps.map(({ node }) => node).filter((node) => !isDoneByAgent(node)));
  const agentNodes = allFlows(workflow).flatMap(({ flow }) => flow.nodes.filter((node) => !doneByRunsheet.has(node)));
  // The agent judges the condition of an `onlyIf` even if Runsheet does the step.
  const conditions = steps.flatMap(({ node }) => onlyIfOf(node)?.condition ?? []);
  return [...agentNodes.flatMap(textsOfWork), ...conditions].flatMap(findVariables);
}

/**
 * Drops variables such as `{{steps.test.outcome}}`, which Runsheet can fill in without the step's result. `chosen`
 * stays, because the options that the user chose are taken from that result.
 */
function withoutOutcomes(variables: Variable[], { steps }: Plan): Variable[] {
  const nodesByName = new Map(steps.map(({ node }) => [node.name, node]));
  return variables.filter(({ scope, name, field }) => {
    const node = scope === 'steps' ? nodesByName.get(name) : undefined;
    return !node || field === CHOSEN || !implicitFieldOf(node, field);
  });
}
