// Totals for each step of a workflow, by revision.
import type { RunRecord, RunStatus, StepReport } from '../engine/record.ts';
import { repeatsIn, wasResumedBetween } from '../engine/visits.ts';
import { isLive } from '../workflow/run-status.ts';
import { sumOfTokens, type Tokens } from '../workflow/tokens.ts';
import { groupBy } from '../workflow/values.ts';
import type { RunUsage } from './usage.ts';

export interface MeasuredRun {
  record: RunRecord;
  usage?: RunUsage;
}

interface Figures {
  medianMs?: number;
  /** The sum over `runsWithTokens` runs. */
  tokens?: Tokens;
  runsWithTokens: number;
}

export interface StepSummary extends Figures {
  nodeId: string;
  title: string;
  /** These count visits, so a step in a loop or a for-each counts several times in one run. */
  ran: number;
  failed: number;
  repeated: number;
  /** Some of its reports counted for earlier steps too, whose time and tokens it includes. */
  coversOthers?: true;
}

export interface RevisionSummary extends Figures {
  /** Absent for the runs whose revision is not known. */
  revision?: string;
  runs: number;
  completed: number;
  failed: number;
  lastRunAt: string;
  models: string[];
  /** The part of `tokens` that belongs to no single step. */
  otherTokens?: Tokens;
  /** How many of the runs were so long that their earliest entries were dropped. */
  cutRuns: number;
  steps: StepSummary[];
}

/** What a run did on one revision. That is all of it, unless it was resumed after the workflow had changed. */
interface RunPart extends MeasuredRun {
  revision?: string;
  entries: StepReport[];
  /** The last part has the run's status. An earlier part is `failed` if it ended on a failed step, or else has none. */
  status?: RunStatus;
  isWhole: boolean;
}

interface RecordedVisit {
  entry: StepReport;
  part: RunPart;
  hasFailed: boolean;
  isRepeat: boolean;
}

/** Splits a run wherever its revision has changed. The earliest part comes first. */
function partsOf(run: MeasuredRun): RunPart[] {
  const { steps, earlierRevisions = [], revision, status } = run.record;
  const parts: RunPart[] = [];
  let remaining = steps;
  for (const earlier of earlierRevisions) {
    const entries = remaining.filter(({ at }) => at <= earlier.until);
    // The record has only the run's latest status, so an earlier part is judged by its last step.
    const statusOfPart = entries.at(-1)?.failed ? 'failed' : undefined;
    parts.push({ ...run, revision: earlier.revision, entries, status: statusOfPart, isWhole: false });
    remaining = remaining.slice(entries.length);
  }
  return [...parts, { ...run, revision, entries: remaining, status, isWhole: earlierRevisions.length === 0 }];
}

const didWork = ({ skipped, notRepeated }: StepReport): boolean => !skipped && !notRepeated;

/**
 * The entry at which the run failed, if that was in this part. It need not be marked as failed: a loop's limit or a
 * required hook fails the run at a step whose own work has passed.
 */
function entryThatFailedRun({ record, entries, status, revision }: RunPart): StepReport | undefined {
  if (status !== 'failed' || revision !== record.revision) return undefined;
  return entries.findLast(({ nodeId }) => nodeId === record.failedAt);
}

/** Each time that a step did work in this part. */
function visitsOf(part: RunPart): RecordedVisit[] {
  const repeats = repeatsIn(part.record);
  const failingEntry = entryThatFailedRun(part);
  return part.entries.filter(didWork).map((entry) => ({
    entry,
    part,
    hasFailed: entry.failed || entry === failingEntry,
    isRepeat: repeats.has(entry),
  }));
}

function medianOf(numbers: number[]): number | undefined {
  const sorted = [...numbers].sort((a, b) => a - b);
  const low = sorted[Math.ceil(sorted.length / 2) - 1];
  const high = sorted[Math.floor(sorted.length / 2)];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

/** Returns undefined if the run was resumed during the step, since the duration then includes the pause. */
function durationOf({ entry: { at, durationMs }, part }: RecordedVisit): number | undefined {
  if (durationMs === undefined) return undefined;
  // One millisecond is added, because a step that began exactly at a resume includes no pause.
  const justAfterStart = new Date(Date.parse(at) - durationMs + 1).toISOString();
  return wasResumedBetween(part.record, justAfterStart, at) ? undefined : durationMs;
}

const sumIfAny = (all: Tokens[]): Tokens | undefined => (all.length > 0 ? sumOfTokens(all) : undefined);

function tokensOfHistoryEntry({ number }: StepReport, usage: RunPart['usage']): Tokens | undefined {
  return number === undefined ? undefined : usage?.steps[number];
}

const tokensOf = ({ entry, part }: RecordedVisit): Tokens | undefined => tokensOfHistoryEntry(entry, part.usage);

/** The tokens that are in no step's totals. They include what the agent spent on deciding to skip a step. */
function otherTokensOf({ entries: history, usage }: RunPart): Tokens[] {
  if (!usage) return [];
  const skippedSteps = history.filter((entry) => !didWork(entry));
  return [usage.other, ...skippedSteps.flatMap((entry) => tokensOfHistoryEntry(entry, usage) ?? [])];
}

function summarizeStep(nodeId: string, visits: RecordedVisit[]): StepSummary {
  const visitsWithTokens = visits.filter((visit) => tokensOf(visit) !== undefined);
  const coversOthers = visits.some(({ entry }) => entry.covers);
  return {
    nodeId,
    title: visits[0]?.entry.title ?? nodeId,
    ran: visits.length,
    failed: visits.filter(({ hasFailed }) => hasFailed).length,
    repeated: visits.filter(({ isRepeat }) => isRepeat).length,
    medianMs: medianOf(visits.flatMap((visit) => durationOf(visit) ?? [])),
    tokens: sumIfAny(visits.flatMap((visit) => tokensOf(visit) ?? [])),
    runsWithTokens: new Set(visitsWithTokens.map(({ part }) => part.record)).size,
    coversOthers: coversOthers ? true : undefined,
  };
}

/** Totals what runs did on one revision. `parts` come newest first. */
function summarizeRevision(revision: string | undefined, parts: RunPart[]): RevisionSummary {
  const records = [...new Set(parts.map(({ record }) => record))];
  // A run's token total is not split by revision, so it counts only if the whole run was on this one.
  const wholeRuns = parts.filter(({ isWhole }) => isWhole);
  const usages = wholeRuns.flatMap(({ usage }) => usage ?? []);
  // The duration of a resumed run would include the pause.
  const completedInOneGo = records.filter(({ status, resumed }) => status === 'completed' && !resumed);
  const visitsByStep = groupBy(parts.flatMap(visitsOf), ({ entry }) => entry.nodeId);
  return {
    revision,
    runs: records.length,
    completed: parts.filter(({ status }) => status === 'completed').length,
    failed: parts.filter(({ status }) => status === 'failed').length,
    lastRunAt: records[0]?.startedAt ?? '',
    models: [...new Set(records.flatMap(({ model }) => model ?? []))],
    medianMs: medianOf(
      completedInOneGo.map(({ startedAt, updatedAt }) => Date.parse(updatedAt) - Date.parse(startedAt)),
    ),
    tokens: sumIfAny(usages.map(({ total }) => total)),
    otherTokens: sumIfAny(wholeRuns.flatMap(otherTokensOf)),
    runsWithTokens: usages.length,
    cutRuns: records.filter(({ dropped: droppedEntries }) => droppedEntries > 0).length,
    steps: [...visitsByStep].map(([nodeId, visits]) => summarizeStep(nodeId, visits)),
  };
}

/** `runs` are those of one workflow, the newest first, and so are the revisions. Live runs are left out. */
export function summarize(runs: MeasuredRun[]): RevisionSummary[] {
  const parts = runs.filter(({ record }) => !isLive(record)).flatMap((run) => partsOf(run).reverse());
  const byRevision = groupBy(parts, ({ revision }) => revision);
  return [...byRevision].map(([revision, own]) => summarizeRevision(revision, own));
}
