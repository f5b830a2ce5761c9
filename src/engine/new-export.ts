// A run follows the latest export, which may have added or changed a gate that the run has already gone past. A check
// then runs again. Any other gate stays in `progress.changedGates`, and keeps the run from acting or completing.
import { UserError } from '../workflow/errors.ts';
import { canonicalJson, groupBy, isSameJson, patched } from '../workflow/values.ts';
import { filledEnvOf, markCommandDue } from './commands.ts';
import { hasCommandRun, hookOfGate, isHookBehind } from './gates-behind.ts';
import { outcomeName } from './outcomes.ts';
import type { RunCommand, RunMcpHook, RunPlan, RunStep } from './plan.ts';
import type { Pass } from './progress.ts';
import { commandEnvName, forgetPass, itemWhenPassed, passDetailsName, passDetailsOf, storePass } from './rechecks.ts';
import { type RunDraft, stepOf } from './run.ts';
import { withStepIds } from './step-ids.ts';
import { including } from './steps.ts';

/** Brings what the run knows of its gates in line with their present settings. */
export function followExport(run: RunDraft): void {
  const { plan, progress } = run;
  progress.unpassed = progress.unpassed?.filter(({ step }) => stepOf(plan, step)?.command?.required);
  const ownPasses = progress.passes?.filter(({ called }) => !called) ?? [];
  for (const pass of ownPasses) applyRecheckSetting(run, pass, stepOf(plan, pass.step)?.command);
  progress.changedGates = progress.changedGates?.filter((id) => !takeUpChangedGate(run, id));
  followCalledSkills(run);
}

/** Applies what the author has chosen since the command passed: whether it is a check, an action or neither. */
function applyRecheckSetting(run: RunDraft, pass: Pass, command: RunCommand | undefined): void {
  if (!command) return;
  if (command.recheck === false) {
    if (pass.isAction && pass.files === undefined) return;
    run.progress.hasActed = true;
    // An action's pass must not go stale, so it loses its digest.
    storePass(run, { ...pass, isAction: true, files: undefined });
  } else if (!command.required) {
    forgetPass(run, pass);
  } else if (command.recheck && pass.isAction) {
    // Only actions are skipped. A pass that has a digest stays fresh until files change.
    const isEdited = pass.files === undefined || undefined;
    storePass(run, { ...pass, isAction: undefined, skipsNext: undefined, isEdited });
  }
}

/** Returns whether the run is sure to meet the gate in its new form. */
function takeUpChangedGate(run: RunDraft, id: string): boolean {
  const hook = hookOfGate(run.plan, id);
  if (hook) return !isHookBehind(run, hook) || willFireAgain(run, hook);
  const step = stepOf(run.plan, id);
  if (!step?.command) return true;
  if (step.command.recheck) return repeatCheck(run, step, step.command);
  // An action is never repeated because of an edit.
  return !hasCommandRun(run, step) || willRunAgain(run, step);
}

const isDue = ({ record }: RunDraft, { id }: RunStep): boolean => record.current.includes(id);

const hasFailed = ({ values }: RunDraft, { name }: RunStep): boolean => values[outcomeName(name)] === 'failed';

const isInForEach = ({ plan }: RunDraft, id = ''): boolean =>
  plan.steps.some(({ forEach }) => forEach?.body.includes(id));

/** In a for-each, a later item does not make up for the earlier ones. But the user may fix a hook that has failed. */
function willFireAgain(run: RunDraft, { id, when }: RunMcpHook): boolean {
  const tasks = run.progress.queues.flatMap((queue) => queue.tasks);
  const isQueued = tasks.some((task) => task.do === 'hook' && task.hookId === id);
  const hasJustFailed = run.record.hooks.findLast(({ hookId }) => hookId === id)?.status === 'failed';
  return isQueued && (hasJustFailed || !isInForEach(run, when.nodeId));
}

/** As with a hook, only a failure lets a command in a for-each change between two items. */
function willRunAgain(run: RunDraft, step: RunStep): boolean {
  const mustStillPass = run.progress.unpassed?.some((failure) => failure.step === step.id);
  const hasStoppedRun = run.record.failedAt === step.id && hasFailed(run, step);
  if (mustStillPass || hasStoppedRun) return true;
  return isDue(run, step) && !isInForEach(run, step.id);
}

/** Has a changed check run again wherever it has run. Returns false if that is not possible. */
function repeatCheck(run: RunDraft, step: RunStep, command: RunCommand): boolean {
  const hasPass = run.progress.passes?.some((pass) => pass.step === step.id);
  const wasOptional = !hasPass && !willRunAgain(run, step) && hasCommandRun(run, step);
  if (wasOptional) {
    // The items of a command that was not required are not kept, so the run cannot return to them.
    if (isInForEach(run, step.id)) return false;
    // As after a failed recheck, the run does not take the failure path a second time.
    storePass(run, { step: step.id, item: '', tookFailurePath: hasFailed(run, step) || undefined });
  }
  try {
    for (const pass of run.progress.passes ?? []) {
      if (pass.step === step.id) makeStaleWithNewEnv(run, pass, command);
    }
    if (isDue(run, step)) orderAgain(run, step, command);
    return true;
  } catch (error) {
    // The new environment has a variable that has no value in this run.
    if (error instanceof UserError) return false;
    throw error;
  }
}

function makeStaleWithNewEnv(run: RunDraft, pass: Pass, command: RunCommand): void {
  const env = filledEnvOf({ ...run, values: { ...run.values, ...itemWhenPassed(run, pass)?.values } }, command);
  run.values = { ...run.values, [passDetailsName(pass)]: { ...passDetailsOf(run, pass), env } };
  storePass(run, { step: pass.step, item: pass.item, tookFailurePath: pass.tookFailurePath, isEdited: true });
}

/** The old command may be running now. It gets a new number, so that the old outcome is ignored. */
function orderAgain(run: RunDraft, step: RunStep, command: RunCommand): void {
  const { rechecking } = run.progress;
  const env = rechecking?.step === step.id ? passDetailsOf(run, rechecking).env : filledEnvOf(run, command);
  run.values = patched(run.values, { [commandEnvName(step.id)]: env });
  markCommandDue(run, step);
}

/** The pass of a check that a Skill step ran has its own copy of the command, which is compared with the skill's plan. */
function followCalledSkills(run: RunDraft): void {
  for (const [skill, passes] of groupBy(run.progress.passes ?? [], ({ called }) => called?.skill)) {
    const skillPlan = skill === undefined ? undefined : run.environment.trackedSkill?.(skill)?.plan;
    if (!skillPlan) continue;
    for (const pass of passes) renewCalledCheck(run, pass, skillPlan);
  }
}

function renewCalledCheck(run: RunDraft, pass: Pass, skillPlan: RunPlan): void {
  const { called } = pass;
  const command = stepOf(skillPlan, called?.step)?.command;
  if (!called || !command || isSameJson(command, called.command)) return;
  const oldEnv = called.envByStepId ?? withStepIds(skillPlan, called.command.env);
  const hasNewEnv = canonicalJson(withStepIds(skillPlan, command.env)) !== canonicalJson(oldEnv);
  if (command.required && hasNewEnv) {
    // The skill's run is over, so its variables cannot be filled in again.
    run.progress.changedGates = including(run.progress.changedGates ?? [], pass.step);
    return;
  }
  // A new timeout, or a new name of a step in the environment, leaves the pass fresh.
  const isEdited = command.command !== called.command.command || command.cwd !== called.command.cwd;
  const staleness = command.recheck && isEdited ? { files: undefined, isEdited } : {};
  const renewed = { ...pass, ...staleness, called: { ...called, command } };
  storePass(run, renewed);
  applyRecheckSetting(run, renewed, command);
}
