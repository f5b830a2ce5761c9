// A run stores a step's results under the step's name. A new export may give the step another name while the run is
// unfinished, and its results must then follow.
import type { Bookmark } from './bookmarks.ts';
import { isBookmarkName } from './ends.ts';
import type { RunPlan } from './plan.ts';
import { type CommandContext, isContextName } from './rechecks.ts';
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
    return [newKey, renameInBookmark(key, value, newNames)];
  });
  return Object.fromEntries(entries);
}

/** A bookmark has its own copy of an item's values. It is stored alone for a decision, and in the context of a pass. */
function renameInBookmark(key: string, value: unknown, newNames: ReadonlyMap<string, string>): unknown {
  function renamed(bookmark: Bookmark | undefined): Bookmark | undefined {
    return bookmark && { ...bookmark, values: renameValues(bookmark.values, newNames) };
  }
  if (isBookmarkName(key)) return renamed(value as Bookmark | undefined);
  if (!isContextName(key)) return value;
  const context = value as CommandContext;
  return { ...context, bookmark: renamed(context.bookmark) };
}
