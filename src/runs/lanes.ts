import { isLive } from '../workflow/run-status.ts';
import { fireHook, settleHook } from './execute.ts';
import { move } from './path.ts';
import { hookNamed, type Run, type Waiting, waitingHooks } from './run.ts';
import type { Lane, Task } from './types.ts';

export const STEP_LANE = 'steps';
const MAX_RELEASED = 20;

export function addLane({ progress }: Run, lane: Omit<Lane, 'calls'>): Lane {
  const added = { ...lane, calls: [] };
  progress.lanes.push(added);
  return added;
}

/** Works through every lane, until each is empty or waits for the agent. Gives whether the run is still live. */
export async function drain(run: Run): Promise<boolean> {
  // Tool hooks go first, and hold the finish back: the run is complete only once they are through.
  const lanes = run.progress.lanes.toSorted((a, b) => Number(a.id === STEP_LANE) - Number(b.id === STEP_LANE));
  for (const lane of lanes) await drainLane(run, lane);
  return isLive(run.record);
}

async function drainLane(run: Run, lane: Lane): Promise<void> {
  const { progress, record, values } = run;
  for (let task: Task | undefined = lane.tasks[0]; task && isLive(record); task = lane.tasks[0]) {
    const begun = record.hooks.find(({ number }) => number === lane.execution);
    const hook = task.do === 'hook' ? hookNamed(run, task.hookId) : undefined;
    if (begun?.status === 'running') {
      const error = 'Runsheet was stopped during the call, which is not made again. The tool may have acted.';
      settleHook(run, lane, begun, { status: 'failed', error });
    } else if (begun) {
      if (hook?.agent) return;
      settleHook(run, lane, begun, { status: 'skipped', error: 'A later export changed or removed it.' });
    } else if (task.do === 'hook') {
      if (hook) await fireHook(run, lane, task, hook);
      else lane.tasks.shift();
    } else if (task.do === 'finish' && progress.lanes.length > 1) {
      return;
    } else {
      const later = lane.tasks.slice(1);
      lane.tasks = [...move(run, task, later), ...later];
    }
  }
  progress.lanes = progress.lanes.filter((other) => other !== lane);
  values.delete(lane.id);
  if (lane.heldCall) progress.released = [...progress.released, lane.heldCall].slice(-MAX_RELEASED);
}

/** An optional hook holds nothing up: when the agent goes on without it, it is skipped. */
export async function skipOptional(run: Run, among: (waiting: Waiting) => boolean = () => true): Promise<void> {
  const next = (): Waiting | undefined => waitingHooks(run).find((one) => !one.hook.required && among(one));
  for (let waiting = next(); waiting; waiting = next()) {
    settleHook(run, waiting.lane, waiting.execution, { status: 'skipped', error: 'The agent gave no verdict.' });
    await drain(run);
  }
}
