// Each report costs a model turn. So the agent may send a decision together with the report of the step before it,
// unless something must happen in between. This file works out when such batching is possible.
import { DONE_PORT } from '../workflow/kinds/kind.ts';
import { loopLimitAhead } from './loops.ts';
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
export const exitTowardsDecision = (step: RunStep): RunExit | undefined =>
  step.forEach ? doneExit(step) : step.exits[0];

/**
 * Lists the steps that follow an exit, in order. That is usually only the step that it leads to. If that step is the
 * for-each around `from`, the list continues with what follows the for-each. It is empty unless the exit has one target.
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
const enclosingForEachesAhead = (plan: RunPlan, from: RunStep, exit: RunExit): RunStep[] =>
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

/** Returns the decision that the plan allows to be batched with a report that takes this exit, if there is just one. */
export function batchableDecisionAfter(plan: RunPlan, from: RunStep, exit: RunExit | undefined): RunStep | undefined {
  const [only, ...others] = stepsReachedWithoutAgent(plan, from, exit).filter(canBatchDecision);
  return others.length === 0 ? only : undefined;
}

/**
 * Whether the hook must be done before the agent may report the next decision. A `beforeStep` hook must fire before its
 * step is done, and a hook that the agent does needs a report of its own. Runsheet does any other during the report.
 */
const preventsBatching = ({ agent, when }: RunMcpHook): boolean => Boolean(agent) || when.event === 'beforeStep';

/** Whether a hook between a step and a decision keeps the agent from reporting both together. */
export function hasHookBetween(hooks: RunMcpHook[], step: RunStep, decision: RunStep): boolean {
  function firesBetween(hook: RunMcpHook): boolean {
    return hook.when.event === 'workflowStart' ? step.word === 'start' : isHookOnTheWay(hook, step, decision);
  }
  return hooks.some((hook) => preventsBatching(hook) && firesBetween(hook));
}

/** Whether the decision must also wait for the report of another for-each item, or of a parallel path. */
function waitsForOtherReports(
  { record, progress }: PlannedRun,
  decision: RunStep,
  forEachesToFinish: RunStep[],
): boolean {
  const roundsWithItemsLeft = progress.rounds?.filter(({ left }) => left.length > 0) ?? [];
  const hasItemsLeft = forEachesToFinish.some(({ id }) => roundsWithItemsLeft.some(({ step }) => step === id));
  if (hasItemsLeft) return true;
  const isJoin = decision.waitsFor !== undefined;
  // An item ends only when all paths in the body have ended, so a for-each waits as a join does.
  const waitsForAllPaths = isJoin || forEachesToFinish.length > 0;
  const hasOtherCurrentSteps = record.current.length > 1;
  return waitsForAllPaths && hasOtherCurrentSteps;
}

/** The rules and for-each steps after an exit that Runsheet may pass by itself. */
const automaticStepsAfter = (plan: RunPlan, from: RunStep, exit: RunExit): RunStep[] =>
  stepsReachedWithoutAgent(plan, from, exit).filter(mayPassWithoutAgent);

interface PossibleDecision {
  decision: RunStep;
  /** The steps before it that may still send the run elsewhere: rules, and for-each steps whose list is not known yet. */
  forksOnTheWay: RunStep[];
}

/** Whether the run must wait for something else between this exit and the decision: a hook, or another report. */
function mustWaitOnTheWay(
  run: PlannedRun,
  from: RunStep,
  exit: RunExit,
  { decision, forksOnTheWay }: PossibleDecision,
): boolean {
  const { plan } = run;
  const forEachesToFinish = enclosingForEachesAhead(plan, from, exit);
  if (waitsForOtherReports(run, decision, forEachesToFinish)) return true;
  const stepsOnTheWay = [from, ...forEachesToFinish, ...forksOnTheWay];
  return stepsOnTheWay.some((step) => hasHookBetween(plan.hooks, step, decision));
}

/**
 * Returns the decision that the next report can carry if it takes this exit, unless a loop's limit, another report or a
 * hook comes first.
 */
export function possibleNextDecision(
  run: PlannedRun,
  from: RunStep,
  exit: RunExit | undefined,
): PossibleDecision | undefined {
  const { plan } = run;
  const decision = batchableDecisionAfter(plan, from, exit);
  if (!exit || !decision) return undefined;
  if (loopLimitAhead(run, from, exit)) return undefined;

  const laterForks = automaticStepsAfter(plan, from, exit);
  // A reported for-each is a fork too: the decision comes next only if its list is empty.
  const possible = { decision, forksOnTheWay: from.forEach ? [from, ...laterForks] : laterForks };
  return mustWaitOnTheWay(run, from, exit, possible) ? undefined : possible;
}

/** Like `possibleNextDecision`, but only if the decision is certain to come next. */
export function certainNextDecision(run: PlannedRun, from: RunStep, exit: RunExit | undefined): RunStep | undefined {
  const ahead = possibleNextDecision(run, from, exit);
  return ahead?.forksOnTheWay.length === 0 ? ahead.decision : undefined;
}

/** Whether a queued task fires a hook that keeps the agent from reporting the next decision early. */
function isHookInTheWay(plan: RunPlan, task: Task): boolean {
  const hook = task.do === 'hook' ? mcpHookOf(plan, task.hookId) : undefined;
  return hook !== undefined && preventsBatching(hook);
}

/** Whether the verdict on this hook is all that the run needs from the agent before it continues to the next step. */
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

/** The decision after a step whose wires the run has followed, if the tasks are about to begin it. */
function queuedDecisionAfter(plan: RunPlan, step: RunStep, tasks: Task[]): RunStep | undefined {
  const decision = stepsAhead(plan, step, step.exits[0]).find(canBatchDecision);
  const isQueued = tasks.some((task) => task.do === 'begin' && task.nodeId === decision?.id);
  return isQueued ? decision : undefined;
}

/** The decision that is certain to follow a step that has ended, if the tasks are about to follow its wires. */
function decisionAfterQueuedLeave(run: PlannedRun, step: RunStep, tasks: Task[]): RunStep | undefined {
  const isLeaveQueued = tasks.some((task) => task.do === 'leave' && task.nodeId === step.id);
  if (!isLeaveQueued) return undefined;
  // The hooks on this step and on the workflow's start have fired or are queued, so they are not still to come.
  const laterHooks = run.plan.hooks.filter(({ when }) => when.nodeId !== step.id && when.event !== 'workflowStart');
  return certainNextDecision({ ...run, plan: { ...run.plan, hooks: laterHooks } }, step, step.exits[0]);
}

/** Returns the decision that comes right after the verdict on this hook, so that both can go in one report. */
export function decisionAfterVerdict(run: PlannedRun, waiting: WaitingHook): RunStep | undefined {
  // The waiting hook is the first task of its queue.
  const tasksAfterHook = waiting.queue.tasks.slice(1);
  const lastStep = lastStepWithKnownExit(run);
  if (!lastStep || !isLastReportBeforeNextStep(run, waiting, tasksAfterHook)) return undefined;
  const queuedDecision = queuedDecisionAfter(run.plan, lastStep, tasksAfterHook);
  return queuedDecision ?? decisionAfterQueuedLeave(run, lastStep, tasksAfterHook);
}
