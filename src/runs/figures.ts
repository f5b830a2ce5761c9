// What history says about time, tokens and failures.
import type { RunRecord } from '../engine/record.ts';
import { currentFileOf } from '../project/workflows/moves.ts';
import { isLive } from '../workflow/run-status.ts';
import { groupBy } from '../workflow/values.ts';
import { readStoredRuns } from './history.ts';
import { type MeasuredRun, type RevisionSummary, summarize } from './summary.ts';
import { usageReader } from './transcripts.ts';

export interface WorkflowFigures {
  /** `file` is absent if the runs name none, as for a workflow of another project. */
  workflow: { name: string; file?: string };
  revisions: RevisionSummary[];
}

/** Pairs each run with its token usage. A run has none while it is live, or if its usage cannot be read. */
export async function measureRuns(root: string, records: RunRecord[]): Promise<MeasuredRun[]> {
  const all = readStoredRuns(root);
  const storedById = new Map(all.map((run) => [run.record.id, run]));
  const readUsage = usageReader(all);
  const measured: MeasuredRun[] = [];
  for (const record of records) {
    const stored = isLive(record) ? undefined : storedById.get(record.id);
    measured.push({ record, usage: stored && (await readUsage(stored)) });
  }
  return measured;
}

/**
 * Sums up the runs that have ended, for each workflow. Runs are grouped by the workflow's present file, so a rename
 * does not split them. Runs that have no file are grouped by the workflow's id and name. `records` has the newest
 * run first, so each workflow is shown under its latest name.
 */
export async function summarizeHistory(root: string, records: RunRecord[]): Promise<WorkflowFigures[]> {
  const fileOf = ({ workflow, startedAt }: RunRecord): string | undefined =>
    workflow.file && currentFileOf(root, workflow.file, Date.parse(startedAt));
  const ended = records.filter((record) => !isLive(record));
  const byWorkflow = groupBy(
    await measureRuns(root, ended),
    ({ record }) => fileOf(record) ?? JSON.stringify([record.workflow.id, record.workflow.name]),
  );
  return [...byWorkflow.values()].flatMap((runs) => {
    const latest = runs[0]?.record;
    if (!latest) return [];
    return { workflow: { name: latest.workflow.name, file: fileOf(latest) }, revisions: summarize(runs) };
  });
}
