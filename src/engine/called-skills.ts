// A Skill step may run another tracked workflow. Runsheet can see how that run ended, so it does not take the agent's word.
import { isLive } from '../workflow/run-status.ts';
import type { RunStep } from './plan.ts';
import { recordSkillPass } from './rechecks.ts';
import type { RunDraft } from './run.ts';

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
  const { latestRun: run } = called;
  const remedy = "or report this step with --failed --reason 'WHY'";
  if (!run || run.startedAt < record.startedAt || progress.skillRuns?.includes(run.id)) {
    return { refusal: `"${title}" is not done: /${skill} has not run for it. Run that skill, ${remedy}.` };
  }
  if (isLive(run)) return { refusal: `"${title}" is not done: /${skill} is still running. Finish it, ${remedy}.` };
  if (run.status !== 'completed') return { failure: `The run of /${skill} did not complete. ${run.reason}` };
  progress.skillRuns = [...(progress.skillRuns ?? []), run.id];
  if (called.checkedFiles) recordSkillPass(caller, step, called.checkedFiles);
  return {};
}
