// A run stores a step's results under the step's name. A new export may give the step another name while the run is
// unfinished, and its results must then follow.

import { isDecisionSnapshotName } from './ends.ts';
import type { ItemSnapshot } from './item-snapshots.ts';
import type { RunPlan } from './plan.ts';
import { isPassDetailsName, mapSnapshotOfPass, type PassDetails } from './rechecks.ts';
import { type PlannedRun, stepOf, stepsOf } from './run.ts';
import type { RunState } from './state.ts';

type Values = RunState['values'];

/** The name under which each step's results are stored, by the step's id. */
export type StepNames = Record<string, string>;

/** The step's name in the name of a value, such as `steps.NAME.stderr` or `latest.NAME.outcome`. */
const STEP_NAME = /(?<=^(?:steps|latest)\.)[^.]+/;

/** The present names of the steps in the run's history, and of those in `earlier`, which history may have dropped. */
export function stepNamesOf({ plan, record }: PlannedRun, earlier: StepNames = {}): StepNames {
  const ids = [...Object.keys(earlier), ...record.steps.map(({ nodeId }) => nodeId)];
  return Object.fromEntries(stepsOf(plan, ids).map(({ id, name }) => [id, name]));
}

/** Moves the values from the names in `storedNames` to those that the same steps have in the plan. */
export function followRenames(plan: RunPlan, values: Values, storedNames: StepNames = {}): Values {
  const newNames = new Map<string, string>();
  for (const [id, oldName] of Object.entries(storedNames)) {
    const newName = stepOf(plan, id)?.name ?? oldName;
    if (newName !== oldName) newNames.set(oldName, newName);
  }
  return newNames.size > 0 ? renameValues(values, newNames) : values;
}

function renameValues(values: Values, newNames: ReadonlyMap<string, string>): Values {
  const entries = Object.entries(values).map(([key, value]) => {
    const newKey = key.replace(STEP_NAME, (name) => newNames.get(name) ?? name);
    return [newKey, renameNestedValues(key, value, newNames)];
  });
  return Object.fromEntries(entries);
}

/**
 * Two kinds of value hold an `ItemSnapshot`, which is a copy of the results for one for-each item. This renames the steps
 * in that copy too, and returns any other value as it is.
 */
function renameNestedValues(key: string, value: unknown, newNames: ReadonlyMap<string, string>): unknown {
  function renamed(snapshot: ItemSnapshot): ItemSnapshot {
    return { ...snapshot, values: renameValues(snapshot.values, newNames) };
  }
  if (isDecisionSnapshotName(key)) return value && renamed(value as ItemSnapshot);
  if (isPassDetailsName(key)) return mapSnapshotOfPass(value as PassDetails, renamed);
  return value;
}
