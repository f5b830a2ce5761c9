import type { RunStep } from '../export/hooks/run-plan-schema.ts';
import type { HookEvent } from '../workflow/hooks.ts';
import { groupBy } from '../workflow/values.ts';
import { endRun, type Run } from './run.ts';
import type { HookTask, Task } from './types.ts';

function hooksOn({ plan }: Run, event: HookEvent, nodeId?: string): Task[] {
  return plan.hooks
    .filter(({ when }) => when.event === event && (nodeId === undefined || when.nodeId === nodeId))
    .map(({ id }) => ({ do: 'hook', hookId: id, nodeId }));
}

const addOnce = (list: string[], item: string): unknown => list.includes(item) || list.push(item);

/** Marks a step as done, and gives the work that follows from that. */
export function completeStep(run: Run, { id }: RunStep, port?: string): Task[] {
  const { record, plan } = run;
  record.current = record.current.filter((other) => other !== id);
  addOnce(record.done, id);
  const opening = id === plan.steps[0]?.id ? [...hooksOn(run, 'workflowStart'), ...hooksOn(run, 'beforeStep', id)] : [];
  return [...opening, ...hooksOn(run, 'afterStep', id), { do: 'leave', nodeId: id, port }];
}

/** Does one move along the workflow, and gives the tasks that take its place. `later` are those behind it. */
export function move(run: Run, task: Exclude<Task, HookTask>, later: Task[]): Task[] {
  if (task.do === 'finish') endRun(run, 'completed');
  const step = 'nodeId' in task ? run.steps.get(task.nodeId) : undefined;
  if (!step) return task.do === 'advance' && later.length === 0 ? advance(run) : [];
  if (task.do === 'leave') {
    leave(run, step, task.port);
    later.push({ do: 'advance' });
    return [];
  }
  // An end has no work, so it needs no report.
  if (step.exits.length === 0) return completeStep(run, step);
  addOnce(run.record.current, step.id);
  if (step.asksUser) run.progress.mayWait = true;
  return [];
}

function leave(run: Run, { id, title, exits }: RunStep, port: string | undefined): void {
  const { record, progress } = run;
  for (const { step, wire, maxIterations } of exits.find((exit) => exit.port === port)?.to ?? []) {
    if (maxIterations !== undefined) {
      const loop = `${wire}>${step}`;
      progress.loops[loop] = (progress.loops[loop] ?? 0) + 1;
      if (progress.loops[loop] > maxIterations) {
        endRun(run, 'failed', `The loop from "${title}" has reached its limit of ${maxIterations}.`);
        return;
      }
    }
    addOnce(record.wires, wire);
    progress.arrivals.push({ from: id, to: step });
  }
}

/** Closes the groups that have been left, then begins the steps that are ready. With none left, the run finishes. */
function advance(run: Run): Task[] {
  const { record, progress, steps } = run;
  const active = [...record.current, ...progress.arrivals.map(({ to }) => to)];
  const left = progress.openGroups.find((group) => !active.some((id) => steps.get(id)?.group === group));
  if (left !== undefined) {
    progress.openGroups = progress.openGroups.filter((group) => group !== left);
    return [...hooksOn(run, 'afterStep', left), { do: 'advance' }];
  }
  if (active.length === 0) return [...hooksOn(run, 'workflowEnd'), { do: 'finish' }];

  const arrived = groupBy(progress.arrivals, ({ to }) => to);
  const reached = run.plan.steps.filter(({ id }) => arrived.has(id));
  const unblocked = reached.filter((step) => !mustWait(run, step, active));
  // Joins that wait only for each other would wait for ever, so the earliest goes first.
  const ready = unblocked.length === 0 && record.current.length === 0 ? reached.slice(0, 1) : unblocked;
  progress.arrivals = progress.arrivals.filter(({ to }) => !ready.some(({ id }) => id === to));
  return ready.flatMap(({ id, group }): Task[] => {
    if (record.current.includes(id)) return [];
    const enters = group !== undefined && !progress.openGroups.includes(group);
    if (enters) progress.openGroups.push(group);
    const before = [...(enters ? hooksOn(run, 'beforeStep', group) : []), ...hooksOn(run, 'beforeStep', id)];
    return [...before, { do: 'begin', nodeId: id }];
  });
}

/** A join waits for each parallel path that has not arrived and still can. */
function mustWait({ steps, progress }: Run, { id, waitsFor = [] }: RunStep, active: string[]): boolean {
  const arrivedFrom = new Set(progress.arrivals.filter(({ to }) => to === id).map(({ from }) => from));
  const missing = waitsFor.filter((path) => !path.some((last) => arrivedFrom.has(last))).flat();
  if (missing.length === 0) return false;
  const ahead = new Set(active.filter((other) => other !== id));
  for (const other of ahead) {
    for (const { step } of steps.get(other)?.exits.flatMap(({ to }) => to) ?? []) if (step !== id) ahead.add(step);
  }
  return missing.some((last) => ahead.has(last));
}
