// Decides which steps the agent must report, unless the author has asked for all of them.
import { hasCondition, isAutomatic, isEnd, isHookOnTheWay, type RunPlan, type RunStep } from '../../engine/plan.ts';
import { stepOf } from '../../engine/run.ts';
import { onlyTargetOf, parallelItemSteps } from './run-routes.ts';

/** Whether Runsheet needs a report of this step itself, whatever comes after it. */
function isReportedItself(step: RunStep): boolean {
  const { needsOutput, failure, skill, asksUser, agentCall } = step;
  return isAutomatic(step) || hasCondition(step) || Boolean(needsOutput || failure || skill || asksUser || agentCall);
}

/** The step that follows, if there is only one and Runsheet has no loop to count on the way to it. */
function onlyStepAfter(plan: RunPlan, step: RunStep): RunStep | undefined {
  const target = onlyTargetOf(step);
  if (!target) return undefined;
  const { loops: goesBack, maxIterations, whenExhausted, wayOutAt: limitedStepAhead } = target;
  const dependsOnLoopCount = goesBack || maxIterations !== undefined || whenExhausted || limitedStepAhead;
  return dependsOnLoopCount ? undefined : stepOf(plan, target.step);
}

/** Whether Runsheet must act, or know where the run is, before the agent begins this step. */
function needsReportBefore(step: RunStep): boolean {
  const isJoin = step.waitsFor !== undefined || step.runsOnce === true;
  // A Side session step asks no question, but ends the agent's turn while the user works in another session. The guard
  // allows that only if it knows that the run is at this step.
  const isSideSession = step.asksUser === true && step.question === undefined;
  const hasRule = step.onlyIf?.rule !== undefined;
  return isEnd(step) || isJoin || isSideSession || hasRule || isAutomatic(step) || step.forEach !== undefined;
}

/**
 * Whether Runsheet may have to delay or skip a Skill step, and so needs a report before it. The skill may contain an
 * action, such as a deploy, which must not run while a check is out of date or has failed.
 */
function mayHoldBackSkill({ steps }: RunPlan, step: RunStep): boolean {
  if (!step.skill) return false;
  // The skill of another Skill step may contain checks too.
  const mayFollowOtherChecks = steps.some((other) => other.command?.required || (other.skill && other !== step));
  // If one of the skill's own checks fails later, the failure path may lead back here, and must not repeat the action.
  const mayFollowOwnChecks = step.failure !== undefined;
  return mayFollowOtherChecks || mayFollowOwnChecks;
}

/** Marks as `unreported` each step after which Runsheet has nothing to do or decide. */
export function withoutNeedlessReports(plan: RunPlan): RunPlan {
  // The steps that a parallel for-each starts are always reported, because each report says which item it is for.
  const parallelSteps = parallelItemSteps(plan);

  function isNeedless(step: RunStep): boolean {
    const isStart = step === plan.steps[0];
    if (isStart || isReportedItself(step) || parallelSteps.has(step.id)) return false;
    const next = onlyStepAfter(plan, step);
    if (!next || needsReportBefore(next) || mayHoldBackSkill(plan, next)) return false;
    // The agent may skip the sections of an opened skill, but not a step that the user added. So a report is needed
    // wherever one kind follows the other.
    if (step.unordered !== next.unordered) return false;
    return !plan.hooks.some((hook) => isHookOnTheWay(hook, step, next));
  }

  // An unreported step has no report that could include the next decision, so `carries` is cleared.
  const steps = plan.steps.map((step) => (isNeedless(step) ? { ...step, unreported: true, carries: undefined } : step));
  return { ...plan, steps };
}
