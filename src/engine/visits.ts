// What the entries of a run's history say about each other.
import type { RunRecord, StepReport } from './record.ts';

/** Whether the run was resumed between two times. Times in this format sort as text. */
export function wasResumedBetween({ resumed = [] }: RunRecord, from: string, to: string): boolean {
  return resumed.some(({ at }) => from <= at && at <= to);
}

/** Whether the later of two visits, with the same step and the same item position, did the earlier one's work again. */
function isRepeat(record: RunRecord, earlier: StepReport, later: StepReport): boolean {
  const isInForEach = later.item !== undefined;
  if (!isInForEach) return true;
  // An inner for-each has an "item 2 of 3" for each item of the outer one, and those are different work. So the visit
  // counts as a repeat only if something shows that the run went back: a recheck, a loop or a resume.
  const isLaterAttempt = (later.attempt ?? 1) > (earlier.attempt ?? 1);
  return later.recheck || isLaterAttempt || wasResumedBetween(record, earlier.at, later.at);
}

/** For each visit that did a step's work again, the visit that it repeated. */
export function repeatsIn(record: RunRecord): Map<StepReport, StepReport> {
  const repeats = new Map<StepReport, StepReport>();
  const latest = new Map<string, StepReport>();
  for (const visit of record.steps) {
    const key = JSON.stringify([visit.nodeId, visit.item]);
    const earlier = latest.get(key);
    if (earlier && isRepeat(record, earlier, visit)) repeats.set(visit, earlier);
    latest.set(key, visit);
  }
  return repeats;
}

/** The failed visits whose work was not done again. */
export function standingFailures(record: RunRecord): StepReport[] {
  const repeated = new Set(repeatsIn(record).values());
  return record.steps.filter((visit) => visit.failed && !repeated.has(visit));
}
