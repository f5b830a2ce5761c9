// Puts what happened in a run in order, and folds it by item and by attempt.
import type { AgentCall, HookExecution, RunRecord, StepReport } from '../../../server/contract.ts';

export type RunEntry = { key: string; at: string; item?: string } & (
  | { type: 'step'; step: StepReport }
  | { type: 'hook'; hook: HookExecution }
  | { type: 'call'; call: AgentCall }
  | { type: 'resumed'; after?: string }
);

export interface Fold {
  type: 'fold';
  key: string;
  by: 'item' | 'attempt';
  title: string;
  /** Everything in it, at any depth. */
  entries: RunEntry[];
  rows: RunRow[];
}

export type RunRow = RunEntry | Fold;

/**
 * Lists a run's entries by time. Entries with equal times keep the order in which they are added here, so a resume
 * comes first and a hook follows its step.
 */
export function entriesOf({ resumed = [], failedCalls = [], steps, hooks }: RunRecord): RunEntry[] {
  const entries: RunEntry[] = [];
  for (const { at, after } of resumed) entries.push({ type: 'resumed', key: `resumed ${at}`, at, after });
  for (const call of failedCalls) entries.push({ type: 'call', key: `${call.tool} ${call.at}`, at: call.at, call });
  for (const step of steps) {
    const { at, nodeId, number, item } = step;
    entries.push({ type: 'step', key: `${at} ${nodeId} ${number}`, at, item, step });
  }
  for (const hook of hooks) {
    entries.push({ type: 'hook', key: `hook ${hook.number}`, at: hook.startedAt, item: hook.item, hook });
  }
  return entries.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/**
 * Splits the entries wherever their label changes. `labelOf` is also given the label of the entry before, for an entry
 * that has none of its own.
 */
function stretchesOf<Label>(
  entries: RunEntry[],
  labelOf: (entry: RunEntry, labelBefore: Label | undefined, index: number) => Label | undefined,
): { label?: Label; entries: RunEntry[] }[] {
  const stretches: { label?: Label; entries: RunEntry[] }[] = [];
  for (const [index, entry] of entries.entries()) {
    const last = stretches.at(-1);
    const label = labelOf(entry, last?.label, index);
    if (last && last.label === label) last.entries.push(entry);
    else stretches.push({ label, entries: [entry] });
  }
  return stretches;
}

/** Splits the entries by attempt, which is one time through a loop. Entries outside any loop have no label. */
function stretchesByAttempt(entries: RunEntry[]): { label?: number; entries: RunEntry[] }[] {
  const steps = entries.flatMap((entry) => (entry.type === 'step' ? entry.step : []));
  const repeatedStepIds = new Set(steps.filter(({ attempt }) => attempt).map(({ nodeId }) => nodeId));
  const lastRepeatIndex = entries.findLastIndex((entry) => entry.type === 'step' && entry.step.attempt);

  function attemptOf(entry: RunEntry, attemptOfPreviousEntry: number | undefined, index: number): number | undefined {
    // A resume is shown outside the folds. Any other entry that is not a step stays with the entry before it.
    if (entry.type === 'resumed') return undefined;
    if (entry.type !== 'step') return attemptOfPreviousEntry;
    if (entry.step.attempt !== undefined) return entry.step.attempt;
    // The record numbers only the repeats, so this step is either in a loop's first attempt or outside any loop.
    const isRepeatedLater = repeatedStepIds.has(entry.step.nodeId);
    // A step of the loop may have run only once, such as the one fix after which the tests passed.
    const isBetweenFirstAttemptAndRepeat = attemptOfPreviousEntry === 1 && index < lastRepeatIndex;
    return isRepeatedLater || isBetweenFirstAttemptAndRepeat ? 1 : undefined;
  }
  return stretchesOf(entries, attemptOf);
}

function foldOf({ by, title, entries, rows }: Omit<Fold, 'type' | 'key'>): Fold {
  return { type: 'fold', key: `${title} ${entries[0]?.key}`, by, title, entries, rows };
}

function foldedByAttempt(entries: RunEntry[]): RunRow[] {
  return stretchesByAttempt(entries).flatMap((stretch): RunRow[] => {
    const rows = stretch.entries;
    if (stretch.label === undefined) return rows;
    return [foldOf({ by: 'attempt', title: `Attempt ${stretch.label}`, entries: stretch.entries, rows })];
  });
}

/** The for-each item that an entry belongs to. A failed call records none, so it gets that of the entry before it. */
function itemOf(entry: RunEntry, itemBefore: string | undefined): string | undefined {
  return entry.type === 'call' ? itemBefore : entry.item;
}

/** Folds the entries by the item of a for-each, and within each item by attempt. */
export function rowsOf(entries: RunEntry[]): RunRow[] {
  return stretchesOf(entries, itemOf).flatMap((stretch): RunRow[] => {
    const rows = foldedByAttempt(stretch.entries);
    if (stretch.label === undefined) return rows;
    return [foldOf({ by: 'item', title: `Item ${stretch.label}`, entries: stretch.entries, rows })];
  });
}
