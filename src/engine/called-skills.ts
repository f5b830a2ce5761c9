// A Skill step may run another tracked workflow. Runsheet can see how that run ended, so it does not take the agent's word.
import { isLive } from '../workflow/run-status.ts';
import { currentItem } from './for-each.ts';
import type { RunPlan, RunStep } from './plan.ts';
import {
  type CommandKey,
  contextName,
  contextOf,
  isUndecidedPass,
  passOf,
  storeContext,
  storePass,
} from './rechecks.ts';
import { endRun, type PlannedRun, type RunDraft, stepOf } from './run.ts';
import type { Pass, Task } from './state.ts';

/** Neither field is set if the step may count as done. */
interface SkillOutcome {
  /** Why the step cannot be reported as done yet. */
  refusal?: string;
  /** Why the step has failed, whatever the agent says. */
  failure?: string;
}

/** Checks the agent's report that a Skill step is done. A completed run counts for one report only. */
export function checkSkillRun(caller: RunDraft, step: RunStep): SkillOutcome {
  const { record, progress, environment } = caller;
  const { skill, title } = step;
  const called = skill === undefined ? undefined : environment.trackedSkill?.(skill);
  if (!called) return {};
  const { plan, latestRun } = called;
  const run = latestRun?.record;
  const remedy = "or report this step with --failed --reason 'WHY'";
  if (!run || run.startedAt < record.startedAt || progress.skillRuns?.includes(run.id)) {
    return { refusal: `"${title}" is not done: /${skill} has not run for it. Run that skill, ${remedy}.` };
  }
  if (isLive(run)) return { refusal: `"${title}" is not done: /${skill} is still running. Finish it, ${remedy}.` };
  if (run.status !== 'completed') return { failure: `The run of /${skill} did not complete. ${run.reason}` };
  progress.skillRuns = [...(progress.skillRuns ?? []), run.id];
  if (!plan || !latestRun?.values)
    return { failure: `The plan or the values of /${skill} are damaged, so its checks cannot be repeated.` };
  adoptChecks(caller, step, { ...latestRun, values: latestRun.values, plan });
  return {};
}

/** The passes of the called run become passes of the Skill step, so that they go stale and are repeated like any other. */
function adoptChecks(caller: RunDraft, step: RunStep, calledRun: PlannedRun): void {
  const item = currentItem(caller, step);
  for (const pass of calledRun.progress.passes ?? []) {
    const called = pass.called ?? calledCheckOf(calledRun.plan, pass.step);
    if (!called) continue;
    const key = { step: step.id, item, check: contextName(pass) };
    const { files, writesFiles, isAction } = pass;
    storePass(caller, { ...key, called, files, writesFiles, isAction });
    storeContext(caller, step, key, contextOf(calledRun, pass).env);
  }
}

function calledCheckOf(plan: RunPlan, id: string): Pass['called'] {
  const step = stepOf(plan, id);
  if (!step?.command) return undefined;
  return { skill: plan.name, step: id, title: step.title, command: step.command, outputs: step.outputs };
}

/**
 * Completes a run, after which there are no tasks to return. If another run may have called this one, the checks and
 * their environments are kept, so that the caller can repeat them.
 */
export function completeRun(run: RunDraft): Task[] {
  // Ending a run clears its passes and its values, so they are read first.
  const { passes = [] } = run.progress;
  const { values } = run;
  endRun(run, 'completed');

  const checks = passes.filter((pass) => !pass.isAction || isUndecidedPass(pass));
  if (checks.length === 0 || !run.environment.mayHaveCaller?.()) return [];
  run.progress.passes = checks;
  for (const check of checks) {
    const { env } = contextOf({ values }, check);
    if (env) run.values[contextName(check)] = { env };
  }
  return [];
}

/** While a check of its workflow runs again, a Skill step acts as that command. Any other step is returned as it is. */
export function withCalledCheck(run: PlannedRun, step: RunStep): RunStep {
  const { rechecking } = run.progress;
  const called = rechecking?.step === step.id ? passOf(run, rechecking)?.called : undefined;
  return called ? { ...step, command: called.command, outputs: called.outputs } : step;
}

/** The failure path need not run the skill again, so its checks stay due. If one fails again, the run fails. */
export function markFailurePathTaken({ progress }: RunDraft, { step, item }: CommandKey): void {
  progress.passes = progress.passes?.map((pass) =>
    pass.step === step && pass.item === item ? { ...pass, tookFailurePath: true } : pass,
  );
}
