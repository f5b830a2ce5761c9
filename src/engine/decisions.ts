// Each report costs a model turn. So the agent may send a decision together with the report of the step before it,
// unless something must happen in between. This file works out when such batching is possible.
import { DONE_PORT } from '../workflow/kinds/kind.ts';
import { limitAhead } from './loops.ts';
import {
  canBatchDecision,
  isDecidedByRules,
  isHookOnTheWay,
  type RunExit,
  type RunMcpHook,
  type RunPlan,
  type RunStep,
} from './plan.ts';
import { mcpHookOf, type PlannedRun, stepOf, type WaitingHook, waitingHooks } from './run.ts';
import type { Task } from './tasks.ts';

const doneExit = ({ exits }: RunStep): RunExit | undefined => exits.find(({ port }) => port === DONE_PORT);

/** The exit whose decision can be batched with the step's report. For a for-each, it is the exit for an empty list. */
export const batchingExit = (step: RunStep): RunExit | undefined => (step.forEach ? doneExit(step) : step.exits[0]);

/**
 * Lists the steps that follow an exit, in order. That is usually only the step that it leads to. If that step is the
 * for-each around `from`, the list goes on with what follows the for-each. It is empty unless the exit has one target.
 */
function stepsAhead(plan: RunPlan, from: RunStep, exit: RunExit | undefined): RunStep[] {
  if (exit?.to.length !== 1) return [];
  const next = stepOf(plan, exit.to[0]?.step);
  if (!next) return [];
  const isEnclosingForEach = next.forEach?.body.includes(from.id);
  return isEnclosingForEach ? [next, ...stepsAhead(plan, next, doneExit(next))] : [next];
}

/** The step that an exit leads to, looking past each for-each whose item ends there. */
const furthestStepAhead = (plan: RunPlan, from: RunStep, exit: RunExit | undefined): RunStep | undefined =>
  stepsAhead(plan, from, exit).at(-1);

/** The for-each steps that must finish before the run comes to `furthestStepAhead`. */
const forEachesAhead = (plan: RunPlan, from: RunStep, exit: RunExit): RunStep[] =>
  stepsAhead(plan, from, exit).slice(0, -1);

/** Whether Runsheet may pass the step without the agent: by a rule, or because a list in a variable is empty. */
const mayPassWithoutAgent = (step: RunStep): boolean => isDecidedByRules(step) || step.forEach?.list !== undefined;

/** The exits that Runsheet may take without the agent. */
function automaticExits(step: RunStep): RunExit[] {
  if (!mayPassWithoutAgent(step)) return [];
  return isDecidedByRules(step) ? step.exits : step.exits.filter(({ port }) => port === DONE_PORT);
}

/** The steps that the run may reach from an exit before it needs the agent again. */
function stepsReachedWithoutAgent(plan: RunPlan, from: RunStep, exit: RunExit | undefined): RunStep[] {
  const first = furthestStepAhead(plan, from, exit);
  if (!first) return [];
  const reached = new Set([first]);
  // The loop also visits the steps that it adds.
  for (const step of reached) {
    for (const automaticExit of automaticExits(step)) {
      const next = furthestStepAhead(plan, step, automaticExit);
      if (next) reached.add(next);
    }
  }
  return [...reached];
}

/** Returns the decision that can be batched with a report that takes this exit, if there is exactly one. */
export function decisionAfter(plan: RunPlan, from: RunStep, exit: RunExit | undefined): RunStep | undefined {
  const [only, ...others] = stepsReachedWithoutAgent(plan, from, exit).filter(canBatchDecision);
  return others.length === 0 ? only : undefined;
}

/** Whether a hook between a step and a decision keeps the agent from reporting both together. */
export function hasHookBetween(hooks: RunMcpHook[], step: RunStep, decision: RunStep): boolean {
  return hooks.some((hook) => {
    const { event } = hook.when;
    // A hook after the step is in the way only if the agent has to do it. Runsheet does the others during the report.
    if (event !== 'beforeStep' && !hook.agent) return false;
    if (event === 'workflowStart') return step.word === 'start';
    return isHookOnTheWay(hook, step, decision);
  });
}

/**
 * Whether more than the next report must come before the decision. After a for-each or a join, it waits for the report
 * of the last item or the last parallel path.
 */
function waitsForOtherReports(
  { record, progress }: PlannedRun,
  decision: RunStep,
  forEachesToFinish: RunStep[],
): boolean {
  const roundsWithItemsLeft = progress.rounds?.filter(({ left }) => left.length > 0) ?? [];
  const hasItemsLeft = forEachesToFinish.some(({ id }) => roundsWithItemsLeft.some(({ step }) => step === id));
  const waitsForAllPaths = decision.waitsFor !== undefined || forEachesToFinish.length > 0;
  const hasOtherCurrentSteps = record.current.length > 1;
  return hasItemsLeft || (waitsForAllPaths && hasOtherCurrentSteps);
}

/**
 * Returns the decision that may come right after the next report, if that report takes this exit. `dependsOn` lists the
 * rules and for-each steps that may still send the run elsewhere. Returns undefined if there is no single such decision,
 * or if a loop's limit, another report or a hook comes before it.
 */
export function decisionAhead(
  run: PlannedRun,
  from: RunStep,
  exit: RunExit | undefined,
): { decision: RunStep; dependsOn: RunStep[] } | undefined {
  const { plan } = run;
  const decision = decisionAfter(plan, from, exit);
  if (!exit || !decision || limitAhead(run, from, exit)) return undefined;
  const forEachesToFinish = forEachesAhead(plan, from, exit);
  if (waitsForOtherReports(run, decision, forEachesToFinish)) return undefined;

  const automaticSteps = stepsReachedWithoutAgent(plan, from, exit).filter(mayPassWithoutAgent);
  const passedSteps = [from, ...forEachesToFinish, ...automaticSteps];
  if (passedSteps.some((step) => hasHookBetween(plan.hooks, step, decision))) return undefined;
  // If the report is of a for-each, its own list also decides which way the run goes.
  return { decision, dependsOn: from.forEach ? [from, ...automaticSteps] : automaticSteps };
}

/** Like `decisionAhead`, but only if the decision is certain to come next. */
export function decisionDue(run: PlannedRun, from: RunStep, exit: RunExit | undefined): RunStep | undefined {
  const ahead = decisionAhead(run, from, exit);
  return ahead?.dependsOn.length === 0 ? ahead.decision : undefined;
}

/**
 * Whether a queued task fires a hook that keeps the agent from reporting the next decision early. A `beforeStep` hook
 * must fire before its step is done, and a hook that the agent does needs a report of its own.
 */
function isHookInTheWay(plan: RunPlan, task: Task): boolean {
  const hook = task.do === 'hook' ? mcpHookOf(plan, task.hookId) : undefined;
  if (!hook) return false;
  return Boolean(hook.agent) || hook.when.event === 'beforeStep';
}

/** Whether the verdict on this hook is all that the run needs from the agent before it goes on to the next step. */
function isLastReportBeforeNextStep(run: PlannedRun, { queue }: WaitingHook, tasksAfterHook: Task[]): boolean {
  // A hook on a tool call does not lead on to the next step.
  if (queue.tool) return false;
  const waitsOnlyForThisHook = run.record.current.length === 0 && waitingHooks(run).length === 1;
  return waitsOnlyForThisHook && !tasksAfterHook.some((task) => isHookInTheWay(run.plan, task));
}

/** The step that ended last, if it is clear which way the run goes from there: it succeeded, and has only one exit. */
function lastStepWithKnownExit({ plan, record }: PlannedRun): RunStep | undefined {
  const lastEntry = record.steps.at(-1);
  const lastStep = stepOf(plan, lastEntry?.nodeId);
  return !lastEntry?.failed && lastStep?.exits.length === 1 ? lastStep : undefined;
}

/**
 * The run without the hooks that have fired, or are queued, once `step` has ended: those on the step itself, and those
 * on the workflow's start. `decisionDue` looks only at the plan, so it would take them to be still to come.
 */
function withoutHooksUpTo(run: PlannedRun, step: RunStep): PlannedRun {
  const hooks = run.plan.hooks.filter(({ when }) => when.nodeId !== step.id && when.event !== 'workflowStart');
  return { ...run, plan: { ...run.plan, hooks } };
}

/** Returns the decision that comes right after the verdict on this hook, so that both can go in one report. */
export function decisionDueAfter(run: PlannedRun, waiting: WaitingHook): RunStep | undefined {
  // The waiting hook is the first task of its queue.
  const tasksAfterHook = waiting.queue.tasks.slice(1);
  const lastStep = lastStepWithKnownExit(run);
  if (!lastStep || !isLastReportBeforeNextStep(run, waiting, tasksAfterHook)) return undefined;
  const [exit] = lastStep.exits;

  // The run may have followed the last step's wires already. Then the decision only waits to begin.
  const decision = stepsAhead(run.plan, lastStep, exit).find(canBatchDecision);
  const isDecisionQueued = tasksAfterHook.some((task) => task.do === 'begin' && task.nodeId === decision?.id);
  if (isDecisionQueued) return decision;

  // Or it follows them after the verdict, so the plan must say where they lead.
  const leavesAfterVerdict = tasksAfterHook.some((task) => task.do === 'leave' && task.nodeId === lastStep.id);
  return leavesAfterVerdict ? decisionDue(withoutHooksUpTo(run, lastStep), lastStep, exit) : undefined;
}
