import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Check } from '@sinclair/typebox/value';
import { type RunPlan, RunPlanSchema } from '../export/hooks/run-plan-schema.ts';
import { dataPath } from '../project/data-folder.ts';
import { resolveInside, statsOf } from '../project/paths.ts';
import { UserError } from '../workflow/errors.ts';
import { planPath, RUNS_FOLDER } from './triage.ts';
import { type RunFile, RunFileSchema } from './types.ts';

const MAX_RUNS = 100;
const MONTH_MS = 30 * 86_400_000;

export function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8').replace(/^\ufeff/, ''));
  } catch {
    return undefined;
  }
}

export function readPlan(root: string, name: string): RunPlan {
  const path = join(root, planPath(name));
  const plan = readJson(path);
  if (Check(RunPlanSchema, plan)) return plan;
  const cause = existsSync(path) ? 'is damaged, or is from a newer Runsheet' : 'is missing';
  throw new UserError('notFound', `${planPath(name)} ${cause}. Export the workflow into this project again.`);
}

export const notExportedHere = (name: string): UserError =>
  new UserError('notFound', `${planPath(name)} is not in this project. Export the workflow into it again.`);

export function readRunFile(path: string): RunFile | undefined {
  const file = readJson(path);
  return Check(RunFileSchema, file) ? { record: file.record, progress: file.progress } : undefined;
}

export function prepareRunsFolder(root: string): void {
  const folder = resolveInside(root, RUNS_FOLDER);
  mkdirSync(folder, { recursive: true });
  if (!readdirSync(folder).includes('.gitignore')) writeFileSync(join(folder, '.gitignore'), '*\n', { flag: 'a' });
}

interface Stored {
  path: string;
  changedAt: number;
  size: number;
}

/** The latest change first. */
function storedIn(folder: string): Stored[] {
  if (!statsOf(folder)?.isDirectory()) return [];
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (file) => file.isFile() && file.name.endsWith('.json'),
  );
  return files
    .flatMap(({ name }) => {
      const stats = statsOf(join(folder, name));
      return stats ? [{ path: join(folder, name), changedAt: stats.mtimeMs, size: stats.size }] : [];
    })
    .sort((a, b) => b.changedAt - a.changedAt);
}

export const storedRuns = (root: string): Stored[] => storedIn(resolveInside(root, RUNS_FOLDER));

/** Where a live run keeps the exact values that its hooks use. They may be secret, so it is not in the project. */
export const valuesPath = (runId: string): string => dataPath('runs', `${runId.replace(/\W/g, '')}.json`);

/** An old run leaves an empty file for a month, so that the guard stays silent if its session is still open. */
export function pruneRuns(root: string): void {
  const isOld = ({ changedAt }: Stored): boolean => Date.now() - changedAt > MONTH_MS;
  const stored = storedRuns(root);
  for (const { path } of stored.filter(({ size }) => size > 0).slice(MAX_RUNS - 1)) writeFileSync(path, '');
  const leftovers = [...stored.filter(({ size }) => size === 0), ...storedIn(dataPath('runs'))];
  for (const { path } of leftovers.filter(isOld)) rmSync(path, { force: true });
}
