// Runs the commands that a run waits for. They run only in `runsheet step`, with the agent's own rights, and never while
// the run is locked.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type CommandOrder, dueCommands } from '../engine/commands.ts';
import type { CommandOutcome } from '../engine/events.ts';
import type { RunPlan } from '../engine/plan.ts';
import { withLock } from '../project/lock.ts';
import { runFile, workingCopy } from './places.ts';
import { runName } from './run-paths.ts';
import type { RunLocation } from './session.ts';
import { readRun } from './store.ts';
import { readValues } from './values.ts';

interface DueCommand extends CommandOrder {
  runId: string;
}

/** The commands that the run's file says are due. */
export function readDueCommands({ root, key }: RunLocation, plan: RunPlan): DueCommand[] {
  const run = readRun(runFile(root, key));
  // The values can be large, and most reports leave no command due. So this first checks without them, and reads them
  // only if there is a command whose variables must be filled in.
  if (!run || dueCommands({ ...run, values: {}, plan }).length === 0) return [];
  const values = readValues(run);
  // The values hold each command's environment, so no command may run if a stored value has been lost.
  if (!values) return [];
  return dueCommands({ ...run, values, plan }).map((command) => ({ ...command, runId: run.record.id }));
}

interface Delivery<Result> {
  /** Passes the command's outcome on to the run. `outcome` is absent if another process has already run the command. */
  deliver(outcome?: CommandOutcome): Promise<Result> | Result;
  /** Whether an outcome has been delivered, but has not reached the run's file yet. */
  hasUnreadOutcome?(): boolean;
}

/** Runs a command once. A second process with the same command waits for the first, and then finds it done. */
export function runOnce<Result>(
  place: RunLocation,
  plan: RunPlan,
  command: DueCommand,
  { deliver, hasUnreadOutcome }: Delivery<Result>,
): Promise<Result> {
  const { root, key, folder } = place;
  const isSame = ({ runId, number }: DueCommand): boolean => runId === command.runId && number === command.number;
  return withLock(join(tmpdir(), `runsheet-${runName(key)}-${command.number}`), async () => {
    const isStillDue = readDueCommands(place, plan).some(isSame);
    const hasAlreadyRun = !isStillDue || hasUnreadOutcome?.();
    if (hasAlreadyRun) return deliver();
    const { runCommand } = await import('./shell.ts');
    return deliver(await runCommand(command, { root, folder: workingCopy(root, folder, key) }));
  });
}
