// Decides which steps the agent must report, unless the author has asked for all of them.
import { hasCondition, isAutomatic, type RunMcpHook, type RunPlan, type RunStep } from '../../engine/plan.ts';
import { stepOf } from '../../engine/run.ts';

/** Whether Runsheet needs a report of this step itself, whatever comes after it. */
function isReportedItself(step: RunStep): boolean {
  const { needsOutput, failure, skill, asksUser, agentCall } = step;
  return isAutomatic(step) || hasCondition(step) || Boolean(needsOutput || failure || skill || asksUser || agentCall);
}

/** The step that follows, if there is only one and Runsheet has no loop to count on the way to it. */
function onlyStepAfter(plan: RunPlan, { exits }: RunStep): RunStep | undefined {
  const [target, ...others] = exits.flatMap(({ to }) => to);
  if (!target || exits.length > 1 || others.length > 0) return undefined;
  const isCounted = target.loops || target.maxIterations !== undefined || target.whenExhausted || target.wayOutAt;
  return isCounted ? undefined : stepOf(plan, target.step);
}

/** Whether Runsheet must act, or know where the run is, before the agent begins this step. */
function needsReportBefore(step: RunStep): boolean {
  const isEnd = step.exits.length === 0;
  const isJoin = step.waitsFor !== undefined || step.runsOnce === true;
  // The agent ends its turn for a side session, and the guard must know why.
  const isSideSession = step.asksUser === true && step.question === undefined;
  const hasRule = step.onlyIf?.rule !== undefined;
  return isEnd || isJoin || isSideSession || hasRule || isAutomatic(step) || step.forEach !== undefined;
}

/** A skill may contain an action. Runsheet delays it while a check is out of date, and skips it after a failed recheck. */
function mayHoldBackSkill({ steps }: RunPlan, step: RunStep): boolean {
  if (!step.skill) return false;
  // A Skill step brings the checks of its workflow into the run.
  const hasOtherChecks = steps.some((other) => other.command?.required || (other.skill && other !== step));
  return hasOtherChecks || step.failure !== undefined;
}

function firesBetween({ when: { event, nodeId } }: RunMcpHook, step: RunStep, next: RunStep): boolean {
  if (nodeId === undefined) return false;
  if (nodeId === step.id) return event === 'afterStep';
  if (nodeId === next.id) return event === 'beforeStep';
  if (step.group === next.group) return false;
  return nodeId === next.group || (nodeId === step.group && event === 'afterStep');
}

/** Marks as `unreported` each step after which Runsheet has nothing to do or decide. */
export function withoutNeedlessReports(plan: RunPlan): RunPlan {
  // The report of such a step says which item it is for.
  const parallelSteps = new Set(
    plan.steps.flatMap(({ forEach, exits }) => (forEach?.parallel ? exits[0]?.to.map(({ step }) => step) : [])),
  );

  function isNeedless(step: RunStep): boolean {
    if (step === plan.steps[0] || isReportedItself(step) || parallelSteps.has(step.id)) return false;
    const next = onlyStepAfter(plan, step);
    if (!next || needsReportBefore(next) || mayHoldBackSkill(plan, next)) return false;
    // The text of an opened skill may leave its own steps out, but never one that the user has added.
    if (step.unordered !== next.unordered) return false;
    return !plan.hooks.some((hook) => firesBetween(hook, step, next));
  }

  // The decision after an unreported step is reported under its own name.
  const steps = plan.steps.map((step) => (isNeedless(step) ? { ...step, unreported: true, carries: undefined } : step));
  return { ...plan, steps };
}
