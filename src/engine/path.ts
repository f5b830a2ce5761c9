import type { HookEvent } from '../workflow/hooks.ts';
import type { RunStep } from './plan.ts';
import { type Draft, endRun, numberOf, stepOf } from './run.ts';
import type { HookTask, Task } from './state.ts';

function hooksOn({ plan }: Draft, event: HookEvent, nodeId?: string): Task[] {
  return plan.hooks
    .filter(({ when }) => when.event === event && (nodeId === undefined || when.nodeId === nodeId))
    .map(({ id }) => ({ do: 'hook', hookId: id, nodeId }));
}

const including = (list: string[], item: string): string[] => (list.includes(item) ? list : [...list, item]);

/** Marks a step as done, and gives the work that follows from that. */
export function completeStep(run: Draft, { id }: RunStep, port?: string): Task[] {
  const { record, plan } = run;
  record.current = record.current.filter((other) => other !== id);
  record.done = including(record.done, id);
  const opening = id === plan.steps[0]?.id ? [...hooksOn(run, 'workflowStart'), ...hooksOn(run, 'beforeStep', id)] : [];
  return [...opening, ...hooksOn(run, 'afterStep', id), { do: 'leave', nodeId: id, port }];
}

/** Does one move along the workflow, and gives the tasks that are then left. `later` are those behind it. */
export function move(run: Draft, task: Exclude<Task, HookTask>, later: Task[]): Task[] {
  if (task.do === 'finish') return endRun(run, 'completed');
  const step = 'nodeId' in task ? stepOf(run.plan, task.nodeId) : undefined;
  if (!step) return task.do === 'advance' && later.length === 0 ? advance(run) : later;
  if (task.do === 'leave') {
    leave(run, step, task.port);
    return [...later, { do: 'advance' }];
  }
  // An end has no work, so it needs no report.
  if (step.exits.length === 0) return [...completeStep(run, step), ...later];
  run.record.current = including(run.record.current, step.id);
  if (step.asksUser) run.progress.mayWait = true;
  return later;
}

function leave(run: Draft, { id, title, exits }: RunStep, port: string | undefined): void {
  const { record, progress } = run;
  for (const { step, wire, maxIterations } of exits.find((exit) => exit.port === port)?.to ?? []) {
    if (maxIterations !== undefined) {
      const loop = `${wire}>${step}`;
      const rounds = (progress.loops[loop] ?? 0) + 1;
      progress.loops = { ...progress.loops, [loop]: rounds };
      if (rounds > maxIterations) {
        endRun(run, 'failed', `The loop from "${title}" has reached its limit of ${maxIterations}.`);
        return;
      }
    }
    record.wires = including(record.wires, wire);
    progress.arrivals = [...progress.arrivals, { from: id, to: step }];
  }
}

/** Closes the groups that have been left, then begins the steps that are ready. With none left, the run finishes. */
function advance(run: Draft): Task[] {
  const { record, progress, plan } = run;
  const active = [...record.current, ...progress.arrivals.map(({ to }) => to)];
  const left = progress.openGroups.find((group) => !active.some((id) => stepOf(plan, id)?.group === group));
  if (left !== undefined) {
    progress.openGroups = progress.openGroups.filter((group) => group !== left);
    return [...hooksOn(run, 'afterStep', left), { do: 'advance' }];
  }
  if (active.length === 0) return [...hooksOn(run, 'workflowEnd'), { do: 'finish' }];

  const numbers = [...new Set(progress.arrivals.map(({ to }) => numberOf(plan, to)))].sort((a, b) => a - b);
  const reached = numbers.map((number) => plan.steps[number]).filter((step) => step !== undefined);
  const unblocked = reached.filter((step) => !mustWait(run, step, active));
  // Joins that wait only for each other would wait for ever, so the earliest goes first.
  const ready = unblocked.length === 0 && record.current.length === 0 ? reached.slice(0, 1) : unblocked;
  progress.arrivals = progress.arrivals.filter(({ to }) => !ready.some(({ id }) => id === to));
  const tasks: Task[] = [];
  for (const { id, group } of ready) {
    if (record.current.includes(id)) continue;
    if (group !== undefined && !progress.openGroups.includes(group)) {
      progress.openGroups = [...progress.openGroups, group];
      tasks.push(...hooksOn(run, 'beforeStep', group));
    }
    tasks.push(...hooksOn(run, 'beforeStep', id), { do: 'begin', nodeId: id });
  }
  return tasks;
}

/** A join waits for each parallel path that has not arrived and still can. */
function mustWait({ plan, progress }: Draft, { id, waitsFor }: RunStep, active: string[]): boolean {
  if (!waitsFor) return false;
  const arrivedFrom = new Set(progress.arrivals.filter(({ to }) => to === id).map(({ from }) => from));
  const missing = waitsFor.filter((path) => !path.some((last) => arrivedFrom.has(last))).flat();
  if (missing.length === 0) return false;
  const ahead = new Set(active.filter((other) => other !== id));
  for (const other of ahead) {
    for (const { step } of stepOf(plan, other)?.exits.flatMap(({ to }) => to) ?? []) if (step !== id) ahead.add(step);
  }
  return missing.some((last) => ahead.has(last));
}
