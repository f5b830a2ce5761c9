// A Skill step may run another tracked workflow. Runsheet can see how that run ended, so it does not take the agent's word.
import { isLive } from '../workflow/run-status.ts';
import { currentItem } from './for-each.ts';
import { canRecur } from './loops.ts';
import { isAction, type RunPlan, type RunStep } from './plan.ts';
import type { Pass } from './progress.ts';
import {
  canGoStale,
  forgetPass,
  passDetailsName,
  passDetailsOf,
  passOf,
  saveResultForSkipping,
  storeEnvAndItem,
  storePass,
} from './rechecks.ts';
import { type CalledSkill, endRun, type PlannedRun, type RunDraft, stepOf } from './run.ts';
import { withStepIds } from './step-ids.ts';

/** No field is set if the step ends as the agent has reported. */
export interface SkillOutcome {
  /** Why the step cannot be reported as done yet. */
  refusal?: string;
  /** Why the step has failed, whatever the agent says. */
  failure?: string;
  /** Why the whole run fails here, although the step may have a failure path. */
  runFailure?: string;
  /** The called run has completed, and has done an action. */
  hasActed?: boolean;
}

/** Undefined unless the step runs another tracked workflow. */
function calledSkillOf({ environment }: RunDraft, { skill }: RunStep): CalledSkill | undefined {
  return skill === undefined ? undefined : environment.trackedSkill?.(skill);
}

/** Whether the step runs a tracked workflow that has an action, itself or through its own Skill steps. */
export function callsSkillWithAction(run: RunDraft, step: RunStep): boolean {
  const skills = new Set(step.skill === undefined ? [] : [step.skill]);
  // The loop also visits the skills that it adds.
  for (const skill of skills) {
    const calledSteps = run.environment.trackedSkill?.(skill)?.plan?.steps ?? [];
    if (calledSteps.some(isAction)) return true;
    for (const calledStep of calledSteps) {
      if (calledStep.skill !== undefined) skills.add(calledStep.skill);
    }
  }
  return false;
}

/**
 * Returns the called skill's latest run, if it may count for this report. It may not if it started before the caller
 * did, or if it has already counted for an earlier report.
 */
function unclaimedRun(caller: RunDraft, { latestRun }: CalledSkill): CalledSkill['latestRun'] {
  if (!latestRun) return undefined;
  const { id, startedAt } = latestRun.record;
  const startedBeforeCaller = startedAt < caller.record.startedAt;
  const hasAlreadyCounted = caller.progress.skillRuns?.includes(id);
  return startedBeforeCaller || hasAlreadyCounted ? undefined : latestRun;
}

/**
 * Checks the agent's report that a Skill step is done, against the run of the workflow that it called. A completed run
 * counts for one report only, and the caller takes over its checks.
 */
export function checkSkillRun(caller: RunDraft, step: RunStep): SkillOutcome {
  const { progress } = caller;
  const { skill, title } = step;
  const called = calledSkillOf(caller, step);
  // A skill that is not tracked has no run to look at, so the agent's report stands.
  if (!called) return {};

  const calledRun = unclaimedRun(caller, called);
  const remedy = "or report this step with --failed --reason 'WHY'";
  if (!calledRun) {
    return { refusal: `"${title}" is not done: /${skill} has not run for it. Run that skill, ${remedy}.` };
  }
  const { record, values } = calledRun;
  if (isLive(record)) return { refusal: `"${title}" is not done: /${skill} is still running. Finish it, ${remedy}.` };
  if (record.status !== 'completed') {
    // The step fails in any case. The whole run fails too if the step's failure path would repeat an action.
    return { ...checkFailedSkillRun(caller, step), failure: `The run of /${skill} did not complete. ${record.reason}` };
  }

  progress.skillRuns = [...(progress.skillRuns ?? []), record.id];
  const { plan } = called;
  if (!plan || !values) {
    return { failure: `The plan or the values of /${skill} are damaged, so its checks cannot be repeated.` };
  }
  adoptChecks(caller, step, { ...calledRun, values, plan });
  return { hasActed: calledRun.progress.hasActed };
}

/**
 * Decides whether a failed Skill step must fail the whole run. It must if the called run did an action and failed a
 * recheck, and the step's failure path leads back to the step. Taking that path would start the skill again and repeat
 * the action. Otherwise the result is empty, and the step fails in the usual way.
 */
export function checkFailedSkillRun(caller: RunDraft, step: RunStep): SkillOutcome {
  const called = calledSkillOf(caller, step);
  const calledRun = called && unclaimedRun(caller, called);
  if (calledRun?.record.status !== 'failed' || !calledRun.progress.hasActed) return {};
  const hasFailedRecheck = calledRun.record.steps.some(({ recheck, failed }) => recheck && failed);
  const comesBack = step.failure !== undefined && canRecur(caller, step, [step.failure]);
  if (!hasFailedRecheck || !comesBack) return {};
  const cause = `The run of /${step.skill} has failed after an action, which must not be repeated. ${calledRun.record.reason}`;
  return { runFailure: `${cause} Do not start /${step.skill} again. Continue that run, and then this one.` };
}

/**
 * Records a Skill step as an action that has passed, if the workflow that it ran did an action. If a failed check later
 * sends the run over this step again, the step is skipped and gives the same `result`.
 */
export function recordSkillAction(run: RunDraft, step: RunStep, { hasActed }: SkillOutcome, result: unknown): void {
  const key = { step: step.id, item: currentItem(run, step) };
  // An earlier visit to the step may have left a pass, which no longer applies.
  forgetPass(run, key);
  if (!hasActed) return;
  run.progress.hasActed = true;
  storePass(run, { ...key, isAction: true });
  if (result !== undefined) saveResultForSkipping(run, key, result);
}

/** The passes of the called run become passes of the Skill step, so that they go stale and are repeated like any other. */
function adoptChecks(caller: RunDraft, step: RunStep, calledRun: PlannedRun): void {
  const item = currentItem(caller, step);
  for (const pass of calledRun.progress.passes ?? []) {
    // The called run may itself have taken this check over, from a Skill step of its own.
    const calledCheck = pass.called ?? calledCheckOf(calledRun.plan, pass.step);
    // Only a command can be repeated, so the pass of any other step is left out.
    if (!calledCheck) continue;
    // One Skill step has many called checks, so `check` gets a name that is unique within the called run.
    const key = { step: step.id, item, check: passDetailsName(pass) };
    const { files, writesFiles, isAction } = pass;
    storePass(caller, { ...key, called: calledCheck, files, writesFiles, isAction });
    const { env } = passDetailsOf(calledRun, pass);
    storeEnvAndItem(caller, step, key, env);
  }
}

/** What a calling run needs to repeat this command of `plan`. Undefined if the step is not a command. */
function calledCheckOf(plan: RunPlan, id: string): Pass['called'] {
  const step = stepOf(plan, id);
  if (!step?.command) return undefined;
  const { title, command, outputs } = step;
  return { skill: plan.name, step: id, title, command, envByStepId: withStepIds(plan, command.env), outputs };
}

/**
 * Completes a run. If another run may have called this one, the checks and their environments are kept, so that the
 * caller can repeat them.
 */
export function completeRun(run: RunDraft): void {
  // Ending a run clears its passes and its values, so they are read first.
  const { passes = [] } = run.progress;
  const { values } = run;
  endRun(run, 'completed');

  const checks = passes.filter(canGoStale);
  if (checks.length === 0 || !run.environment.mayHaveCaller?.()) return;
  run.progress.passes = checks;
  for (const check of checks) {
    const { env } = passDetailsOf({ values }, check);
    if (env) run.values[passDetailsName(check)] = { env };
  }
}

/** While a check of its workflow runs again, a Skill step acts as that command. Any other step is returned as it is. */
export function withRecheckCommand(run: PlannedRun, step: RunStep): RunStep {
  const { rechecking } = run.progress;
  const called = rechecking?.step === step.id ? passOf(run, rechecking)?.called : undefined;
  return called ? { ...step, command: called.command, outputs: called.outputs } : step;
}
