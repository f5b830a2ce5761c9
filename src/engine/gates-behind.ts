// Tells which gates lie behind a run's position, and fails a run that has gone past one that has changed since.

import { awaitsConditionReport } from './only-if.ts';
import { hasStoredStderr } from './outcomes.ts';
import type { RunMcpHook, RunPlan, RunStep } from './plan.ts';
import { endRunAt, hasStarted, type PlannedRun, type RunDraft, stepNumberOf, stepOf } from './run.ts';
import type { Task } from './tasks.ts';

/** A command's gate has the id of its step. A hook may have that same id, so its gate gets a prefix. */
export const hookGateId = (hookId: string): string => `hook:${hookId}`;

export const hookOfGate = ({ hooks }: RunPlan, gateId: string): RunMcpHook | undefined =>
  hooks.find(({ id }) => hookGateId(id) === gateId);

/** A for-each clears a command's stored output for each item, so history is searched too. */
export function hasCommandRun({ record, values }: PlannedRun, { id, name }: RunStep): boolean {
  if (hasStoredStderr(values, name)) return true;
  return record.steps.some(({ nodeId, skipped }) => nodeId === id && !skipped);
}

/** Whether the run has been through the step. One that it skipped has fired no hooks. */
function hasFinished({ record }: PlannedRun, id: string): boolean {
  const visits = record.steps.filter(({ nodeId }) => nodeId === id);
  const wasAlwaysSkipped = visits.length > 0 && visits.every(({ skipped }) => skipped);
  return record.done.includes(id) && !wasAlwaysSkipped;
}

function hasBegun(run: PlannedRun, id: string): boolean {
  // Such a step is current, but the hooks before it fire only once the agent has said that it begins.
  if (awaitsConditionReport(run, { id })) return hasFinished(run, id);
  const { begun = [], rounds = [], waitingActions = [], queues } = run.progress;
  const isUnderWay = [...begun, ...rounds].some(({ step }) => step === id) || waitingActions.includes(id);
  // The hooks before a step are chosen when its beginning is queued.
  const isQueued = queues.some(({ tasks }) => tasks.some((task) => task.do === 'begin' && task.nodeId === id));
  return isUnderWay || isQueued || hasFinished(run, id);
}

/** Whether the moment at which the hook fires has come in this run. A hook on a tool call is for later calls only. */
export function isHookBehind(run: PlannedRun, { when: { event, nodeId = '' } }: RunMcpHook): boolean {
  const { plan, progress } = run;
  const isOpenGroup = progress.openGroups.includes(nodeId);
  // The hook is on one step, or on the group of several.
  const steps = plan.steps.filter(({ id, group }) => id === nodeId || group === nodeId);
  switch (event) {
    case 'workflowStart':
      return hasStarted(run);
    case 'beforeStep':
      return isOpenGroup || steps.some(({ id }) => hasBegun(run, id));
    case 'afterStep':
      return !isOpenGroup && steps.some(({ id }) => hasFinished(run, id));
    case 'workflowEnd':
      return progress.queues.some(({ tasks }) => tasks.some((task) => task.do === 'finish'));
    case 'beforeTool':
    case 'afterTool':
      return false;
  }
}

/** A changed gate that this action rests on. As with stale checks, one that comes after the action is left out. */
export function changedGateBefore({ plan, progress }: PlannedRun, actionId: string): string | undefined {
  return progress.changedGates?.find((id) => {
    const hook = hookOfGate(plan, id);
    if (!hook) return stepNumberOf(plan, id) < stepNumberOf(plan, actionId);
    const isOnAction = hook.when.event === 'beforeStep' && hook.when.nodeId === actionId;
    return isOnAction || stepNumberOf(plan, hook.when.nodeId ?? '') < stepNumberOf(plan, actionId);
  });
}

/** Returns the task with which a resumed run looks at its gates again. */
export function failAtChangedGate(run: RunDraft, id: string): readonly Task[] {
  const hook = hookOfGate(run.plan, id);
  const gate = hook ? `the hook "${hook.name}"` : `"${stepOf(run.plan, id)?.title}"`;
  const cause = `A new export has changed ${gate} or made it required, and the run is already past it.`;
  endRunAt(run, undefined, `${cause} Undo that change, export and retry, or start the workflow again.`);
  return [{ do: 'advance' }];
}
