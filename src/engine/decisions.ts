// Each report costs a model turn. So the agent may send a decision together with the report of the step before it,
// unless something must happen in between. This file works out when such batching is possible.
import { DONE_PORT } from '../workflow/kinds/kind.ts';
import { limitAhead } from './loops.ts';
import {
  canBatchDecision,
  isDecidedByRules,
  type RunExit,
  type RunMcpHook,
  type RunPlan,
  type RunStep,
} from './plan.ts';
import { mcpHookOf, type PlannedRun, stepOf, type WaitingHook, waitingHooks } from './run.ts';

const doneExit = ({ exits }: RunStep): RunExit | undefined => exits.find(({ port }) => port === DONE_PORT);

/** The exit whose decision can be batched with the step's report. For a for-each, it is the exit for an empty list. */
export const batchingExit = (step: RunStep): RunExit | undefined => (step.forEach ? doneExit(step) : step.exits[0]);

/**
 * Returns the step that an exit leads to, or nothing if it leads to several. If that step is the enclosing for-each,
 * the list continues with the step after the for-each.
 */
function stepsAhead(plan: RunPlan, from: RunStep, exit: RunExit | undefined): RunStep[] {
  if (exit?.to.length !== 1) return [];
  const next = stepOf(plan, exit.to[0]?.step);
  if (!next) return [];
  const endsItem = next.forEach?.body.includes(from.id);
  return endsItem ? [next, ...stepsAhead(plan, next, doneExit(next))] : [next];
}

/** The exits that Runsheet may take without the agent: by a rule, or because a list is empty. */
function automaticExits(step: RunStep): (RunExit | undefined)[] {
  if (isDecidedByRules(step)) return step.exits;
  if (step.forEach?.list !== undefined) return [doneExit(step)];
  return [];
}

/** The steps that the run may reach from an exit before it needs the agent again. */
function stepsReachedWithoutAgent(plan: RunPlan, from: RunStep, exit: RunExit | undefined): RunStep[] {
  const reached = new Set(stepsAhead(plan, from, exit).slice(-1));
  // The loop also visits the steps that it adds.
  for (const step of reached) {
    for (const automaticExit of automaticExits(step)) {
      const next = stepsAhead(plan, step, automaticExit).at(-1);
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
  // A hook on a group fires only when the run enters or leaves that group.
  const changesGroup = step.group !== decision.group;
  return hooks.some(({ when: { event, nodeId }, agent }) => {
    const isOnStepOrGroup = ({ id, group }: RunStep): boolean => nodeId === id || (changesGroup && nodeId === group);
    if (event === 'beforeStep') return isOnStepOrGroup(decision);
    // A hook after the step is in the way only if the agent has to do it. Runsheet does the others during the report.
    if (!agent) return false;
    if (event === 'afterStep') return isOnStepOrGroup(step);
    return event === 'workflowStart' && step.word === 'start';
  });
}

/**
 * Returns the decision that may come right after the next report, if that report takes this exit. `dependsOn` lists the
 * rules and for-each steps that may still send the run elsewhere.
 */
export function decisionAhead(
  run: PlannedRun,
  from: RunStep,
  exit: RunExit | undefined,
): { decision: RunStep; dependsOn: RunStep[] } | undefined {
  const { plan, record, progress } = run;
  const decision = decisionAfter(plan, from, exit);
  if (!exit || !decision || limitAhead(run, from, exit)) return undefined;

  // A decision after a for-each or a join comes only after the report of the last item or the last parallel path.
  const forEachesToFinish = stepsAhead(plan, from, exit).slice(0, -1);
  const hasItemsLeft = progress.rounds?.some(
    ({ step, left }) => left.length > 0 && forEachesToFinish.some(({ id }) => id === step),
  );
  const waitsForOtherPaths = decision.waitsFor !== undefined || forEachesToFinish.length > 0;
  if (hasItemsLeft || (waitsForOtherPaths && record.current.length > 1)) return undefined;

  const automatic = stepsReachedWithoutAgent(plan, from, exit).filter((step) => automaticExits(step).length > 0);
  const passedSteps = [from, ...forEachesToFinish, ...automatic];
  if (passedSteps.some((step) => hasHookBetween(plan.hooks, step, decision))) return undefined;
  return { decision, dependsOn: from.forEach ? [from, ...automatic] : automatic };
}

/** Like `decisionAhead`, but only if the decision is certain to come next. */
export function decisionDue(run: PlannedRun, from: RunStep, exit: RunExit | undefined): RunStep | undefined {
  const ahead = decisionAhead(run, from, exit);
  return ahead?.dependsOn.length === 0 ? ahead.decision : undefined;
}

/** Returns the decision that comes right after the verdict on this hook, so that both can go in one report. */
export function decisionDueAfter(run: PlannedRun, { queue }: WaitingHook): RunStep | undefined {
  const { plan, record } = run;
  const { nodeId, failed } = record.steps.at(-1) ?? {};
  const lastStep = stepOf(plan, nodeId);
  if (!lastStep || failed || lastStep.exits.length !== 1) return undefined;

  const waitsOnlyForThisHook = record.current.length === 0 && waitingHooks(run).length === 1 && !queue.tool;
  const laterTasks = queue.tasks.slice(1);
  const anotherHookFollows = laterTasks.some((task) => {
    const hook = task.do === 'hook' ? mcpHookOf(plan, task.hookId) : undefined;
    return hook?.agent || hook?.when.event === 'beforeStep';
  });
  if (!waitsOnlyForThisHook || anotherHookFollows) return undefined;

  const [exit] = lastStep.exits;
  const decision = stepsAhead(plan, lastStep, exit).find(canBatchDecision);
  // If the run has already left the last step, the task that begins the decision is queued behind the hook.
  const isDecisionQueued = laterTasks.some((task) => task.do === 'begin' && task.nodeId === decision?.id);
  if (isDecisionQueued) return decision;

  // Otherwise the hook must be one that fires before the run leaves the last step.
  const isLeaving = laterTasks.some((task) => task.do === 'leave' && task.nodeId === lastStep.id);
  if (!isLeaving) return undefined;
  // After this verdict, the agent has no hook left to do on the last step or on the workflow's start. Those hooks are
  // left out of the plan here, because `decisionDue` would take them to be in the way of the decision.
  const hooks = plan.hooks.filter(({ when }) => when.nodeId !== lastStep.id && when.event !== 'workflowStart');
  return decisionDue({ ...run, plan: { ...plan, hooks } }, lastStep, exit);
}
