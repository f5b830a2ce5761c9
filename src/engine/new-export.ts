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
import { outermostForEachAround, type RunDraft, stepOf } from './run.ts';
import { withStepIds } from './step-ids.ts';
import { including } from './steps.ts';

type CalledCheck = NonNullable<Pass['called']>;

/** Updates the run's stored failures and passes to fit the gates as they are in the latest export. */
export function followExport(run: RunDraft): void {
  forgetFailuresOfOptionalCommands(run);
  reclassifyOwnPasses(run);
  applyChangedGates(run);
  updateCalledChecks(run);
}

function forgetFailuresOfOptionalCommands({ plan, progress }: RunDraft): void {
  const failures = progress.unpassed;
  progress.unpassed = failures?.filter(({ step }) => stepOf(plan, step)?.command?.required);
}

function reclassifyOwnPasses(run: RunDraft): void {
  const ownPasses = run.progress.passes?.filter(({ called }) => !called) ?? [];
  for (const pass of ownPasses) {
    const command = stepOf(run.plan, pass.step)?.command;
    if (command) reclassifyPass(run, pass, command);
  }
}

/** Since the command passed, its author may have made it an action, optional or a check. Its pass then changes too. */
function reclassifyPass(run: RunDraft, pass: Pass, { recheck, required }: RunCommand): void {
  const isNowAction = recheck === false;
  const isNowCheck = recheck === true;
  if (isNowAction) convertToActionPass(run, pass);
  else if (!required) forgetPass(run, pass);
  else if (isNowCheck && pass.isAction) convertToCheckPass(run, pass);
}

/** An action's pass has no digest of the files, because it never goes stale. */
function convertToActionPass(run: RunDraft, pass: Pass): void {
  const isConverted = pass.isAction && pass.files === undefined;
  if (isConverted) return;
  run.progress.hasActed = true;
  storePass(run, { ...pass, isAction: true, files: undefined });
}

/** Unlike an action, a check is never skipped when the run comes to it again. */
function convertToCheckPass(run: RunDraft, pass: Pass): void {
  // With no digest of the files, the pass is stale at once. `isEdited` records that the export is the cause.
  const becomesStale = pass.files === undefined;
  storePass(run, { ...pass, isAction: undefined, skipsNext: undefined, isEdited: becomesStale || undefined });
}

/** A gate that cannot be applied stays listed as changed, which fails the run before it acts or completes. */
function applyChangedGates(run: RunDraft): void {
  const { progress } = run;
  if (!progress.changedGates) return;
  const missedGates: string[] = [];
  for (const gateId of progress.changedGates) {
    const isApplied = tryToApplyChangedGate(run, gateId);
    if (!isApplied) missedGates.push(gateId);
  }
  progress.changedGates = missedGates;
}

/** Returns false if the run would miss the gate's new form. A changed check is scheduled to run again. */
function tryToApplyChangedGate(run: RunDraft, gateId: string): boolean {
  const hook = hookOfGate(run.plan, gateId);
  if (hook) return !isNewHookMissed(run, hook);
  const step = stepOf(run.plan, gateId);
  if (!step?.command) return true;
  if (step.command.recheck) return tryToScheduleRecheck(run, step, step.command);
  // Any other command may be a deploy, so it is never repeated because of an edit.
  return !isNewCommandMissed(run, step);
}

const isDue = ({ record }: RunDraft, { id }: RunStep): boolean => record.current.includes(id);

const hasFailed = ({ values }: RunDraft, { name }: RunStep): boolean => values[outcomeName(name)] === 'failed';

const isInForEach = ({ plan }: RunDraft, id = ''): boolean => outermostForEachAround(plan, id) !== undefined;

/** Whether the run has gone past a place where the hook, as it is now, should have fired. */
function isNewHookMissed(run: RunDraft, hook: RunMcpHook): boolean {
  if (!isHookBehind(run, hook)) return false;
  const tasks = run.progress.queues.flatMap((queue) => queue.tasks);
  const isQueued = tasks.some((task) => task.do === 'hook' && task.hookId === hook.id);
  if (!isQueued) return true;
  // The user may correct a hook that has failed and then retry, even in the middle of a for-each.
  const hasJustFailed = run.record.hooks.findLast(({ hookId }) => hookId === hook.id)?.status === 'failed';
  if (hasJustFailed) return false;
  // The queued hook fires for the current item only, so the earlier items of a for-each would miss it.
  return isInForEach(run, hook.when.nodeId);
}

/** Whether the command has run in its old form, and the run would go on without running the new one in its place. */
function isNewCommandMissed(run: RunDraft, step: RunStep): boolean {
  if (!hasCommandRun(run, step)) return false;
  // The user may correct a command that has failed, even in the middle of a for-each. It runs again in any case.
  const mustStillPass = run.progress.unpassed?.some((failure) => failure.step === step.id);
  const hasStoppedRun = run.record.failedAt === step.id && hasFailed(run, step);
  if (mustStillPass || hasStoppedRun) return false;
  if (!isDue(run, step)) return true;
  // The due command runs for the current item only, so the earlier items of a for-each would miss it.
  return isInForEach(run, step.id);
}

/** Has a changed check run again wherever it has run. Returns false if that is not possible. */
function tryToScheduleRecheck(run: RunDraft, step: RunStep, command: RunCommand): boolean {
  const hasPass = run.progress.passes?.some((pass) => pass.step === step.id);
  // A run keeps no pass of an optional command.
  const ranWhileOptional = !hasPass && isNewCommandMissed(run, step);
  if (ranWhileOptional) {
    // Nor does it keep the for-each items on which that command ran, so it cannot return to them.
    if (isInForEach(run, step.id)) return false;
    addStalePass(run, step);
  }
  try {
    const passes = run.progress.passes?.filter((pass) => pass.step === step.id) ?? [];
    for (const pass of passes) {
      refillEnvOfPass(run, pass, command);
      markStaleByEdit(run, pass);
    }
    if (isDue(run, step)) restartDueCommand(run, step, command);
    return true;
  } catch (error) {
    // The new environment has a variable that has no value in this run.
    if (error instanceof UserError) return false;
    throw error;
  }
}

/**
 * The run repeats only checks that have a stale pass, so this gives one to a check outside any for-each, even if it
 * failed. In that case the run has already taken its failure path, and must not take it a second time.
 */
function addStalePass(run: RunDraft, step: RunStep): void {
  const tookFailurePath = hasFailed(run, step) || undefined;
  storePass(run, { step: step.id, item: '', files: undefined, tookFailurePath });
}

/** Stores the command's new environment for the recheck, filled in for the for-each item on which it passed. */
function refillEnvOfPass(run: RunDraft, pass: Pass, command: RunCommand): void {
  const valuesAtItem = { ...run.values, ...itemWhenPassed(run, pass)?.values };
  const env = filledEnvOf({ ...run, values: valuesAtItem }, command);
  const details = { ...passDetailsOf(run, pass), env };
  run.values = { ...run.values, [passDetailsName(pass)]: details };
}

/** A check's pass with no digest of the files is always stale. */
function markStaleByEdit(run: RunDraft, { step, item, tookFailurePath }: Pass): void {
  storePass(run, { step, item, tookFailurePath, files: undefined, isEdited: true });
}

/** The old command may be running now. Its outcome will be ignored, because only that of the latest due one counts. */
function restartDueCommand(run: RunDraft, step: RunStep, command: RunCommand): void {
  const { rechecking } = run.progress;
  const env = rechecking?.step === step.id ? passDetailsOf(run, rechecking).env : filledEnvOf(run, command);
  run.values = patched(run.values, { [commandEnvName(step.id)]: env });
  markCommandDue(run, step);
}

/** The pass of a check that a Skill step ran has its own copy of the command, which is compared with the skill's plan. */
function updateCalledChecks(run: RunDraft): void {
  for (const [skill, passes] of groupBy(run.progress.passes ?? [], ({ called }) => called?.skill)) {
    const skillPlan = skill === undefined ? undefined : run.environment.trackedSkill?.(skill)?.plan;
    if (!skillPlan) continue;
    for (const pass of passes) updateCalledCheck(run, pass, skillPlan);
  }
}

/** Gives the pass the command of the called skill's latest export, or marks it as a changed gate if that cannot run. */
function updateCalledCheck(run: RunDraft, pass: Pass, skillPlan: RunPlan): void {
  const { called } = pass;
  const command = stepOf(skillPlan, called?.step)?.command;
  if (!called || !command || isSameJson(command, called.command)) return;
  if (command.required && hasNewEnv(called, command, skillPlan)) {
    // The skill's run is over, so the new variables cannot be filled in for a recheck. Listing the Skill step as a
    // changed gate fails the run before it next acts or completes.
    run.progress.changedGates = including(run.progress.changedGates ?? [], pass.step);
    return;
  }
  const updated: Pass = { ...pass, called: { ...called, command } };
  const runsSomethingElse = command.command !== called.command.command || command.cwd !== called.command.cwd;
  if (command.recheck && runsSomethingElse) {
    // Only a check may run again. Without its digest of the files the pass is stale, so the new command runs.
    updated.files = undefined;
    updated.isEdited = true;
  }
  storePass(run, updated);
  // The new command may also have become an action, optional or a check.
  reclassifyPass(run, updated, command);
}

/** Variables are compared by the ids of their steps, so that renaming a step is no change. */
function hasNewEnv(called: CalledCheck, command: RunCommand, skillPlan: RunPlan): boolean {
  const oldEnv = called.envByStepId ?? withStepIds(skillPlan, called.command.env);
  return canonicalJson(withStepIds(skillPlan, command.env)) !== canonicalJson(oldEnv);
}
