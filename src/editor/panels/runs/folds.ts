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

/** Splits the entries wherever their label changes. `labels` has the label of each entry, in the same order. */
function stretchesOf<Label>(entries: RunEntry[], labels: Label[]): { label?: Label; entries: RunEntry[] }[] {
  const stretches: { label?: Label; entries: RunEntry[] }[] = [];
  for (const [index, entry] of entries.entries()) {
    const last = stretches.at(-1);
    if (last && last.label === labels[index]) last.entries.push(entry);
    else stretches.push({ label: labels[index], entries: [entry] });
  }
  return stretches;
}

/** The attempt that each entry belongs to, if its step was attempted more than once. */
function attemptsOf(entries: RunEntry[]): (number | undefined)[] {
  const steps = entries.flatMap((entry) => (entry.type === 'step' ? entry.step : []));
  const repeated = new Set(steps.filter(({ attempt }) => attempt).map(({ nodeId }) => nodeId));
  // The record numbers only the second and later attempts, so the first must be inferred. It starts at a step that is
  // later repeated, and includes the steps from there to the next numbered attempt.
  const lastNumberedIndex = entries.findLastIndex((entry) => entry.type === 'step' && entry.step.attempt);
  let currentAttempt: number | undefined;
  return entries.map((entry, index) => {
    if (entry.type === 'resumed') currentAttempt = undefined;
    if (entry.type !== 'step') return currentAttempt;
    const { attempt, nodeId } = entry.step;
    const continuesFirst = currentAttempt === 1 && index < lastNumberedIndex;
    const isInFirst = repeated.has(nodeId) || continuesFirst;
    currentAttempt = attempt ?? (isInFirst ? 1 : undefined);
    return currentAttempt;
  });
}

function foldOf({ by, title, entries, rows }: Omit<Fold, 'type' | 'key'>): Fold {
  return { type: 'fold', key: `${title} ${entries[0]?.key}`, by, title, entries, rows };
}

function foldedByAttempt(entries: RunEntry[]): RunRow[] {
  return stretchesOf(entries, attemptsOf(entries)).flatMap((stretch): RunRow[] => {
    const rows = stretch.entries;
    if (stretch.label === undefined) return rows;
    return [foldOf({ by: 'attempt', title: `Attempt ${stretch.label}`, entries: stretch.entries, rows })];
  });
}

/** The for-each item that each entry belongs to. A failed call records none, so it gets that of the entry before it. */
function itemsOf(entries: RunEntry[]): (string | undefined)[] {
  let currentItem: string | undefined;
  return entries.map((entry) => {
    if (entry.type !== 'call') currentItem = entry.item;
    return currentItem;
  });
}

/** Folds the entries by the item of a for-each, and within each item by attempt. */
export function rowsOf(entries: RunEntry[]): RunRow[] {
  return stretchesOf(entries, itemsOf(entries)).flatMap((stretch): RunRow[] => {
    const rows = foldedByAttempt(stretch.entries);
    if (stretch.label === undefined) return rows;
    return [foldOf({ by: 'item', title: `Item ${stretch.label}`, entries: stretch.entries, rows })];
  });
}
