import { rm, rmdir } from 'node:fs/promises';
import { posix, resolve } from 'node:path';
import type { ExportResult } from '../../export/index.ts';
import { type ExportTarget, TARGETS } from '../../export/targets.ts';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { hasErrors, type Problem } from '../../workflow/problem.ts';
import { shortDigest } from '../digest.ts';
import { projectPath, resolveInside } from '../paths.ts';
import { explainWriteFailure, writeInside } from '../write.ts';
import { compareExport, type FileChange } from './changes.ts';
import { type ExportRecord, readExported, recordPath } from './records.ts';

interface ExportToPlace extends ExportResult {
  workflow: Workflow;
  file: string;
  target: ExportTarget;
  out?: string;
}

export interface ExportPlan {
  /** The skill or command runs as `/name`. */
  name: string;
  /** The entry file first. */
  changes: FileChange[];
  /** The validator's warnings, then the target's. */
  problems: Problem[];
}

/** `write` refuses to touch a file that has a conflict; `force` is the user's consent to that. */
type ExportDecision = 'skip' | 'write' | 'force';

export type Decide = (plan: ExportPlan) => ExportDecision | Promise<ExportDecision>;

/** Compares an export with the files that are there, shows that to `decide`, and writes it with its record. */
export async function placeExport(root: string, compiled: ExportToPlace, decide: Decide): Promise<ExportPlan> {
  const { workflow, file, target, out = root, name, files, problems, validation } = compiled;
  if (hasErrors(validation)) {
    const errors = validation.filter(({ severity }) => severity === 'error');
    const lines = errors.map(({ code, message }) => `${code}: ${message}`);
    throw new UserError('failed', ['The workflow has errors, so it was not exported.', ...lines].join('\n'));
  }
  const record: ExportRecord = {
    workflow: { id: workflow.id, name: workflow.name },
    source: projectPath(root, file),
    target,
    files: Object.fromEntries(files.map(({ path, text }) => [path, shortDigest(text)])),
  };
  const { changes, replacedRecords } = compareExport(root, out, record, files);
  const plan = { name, changes, problems: [...validation, ...problems] };
  const decision = await decide(plan);
  if (decision === 'skip') return plan;
  if (decision === 'write') refuseConflicts(changes);

  const texts = new Map(files.map(({ path, text }) => [path, text]));
  // The entry file goes last, so that it never names a file that is not there yet.
  for (const { path, action } of changes.toReversed()) {
    if (action === 'remove') await removeStale(out, path, TARGETS[record.target].folder);
    else if (action !== 'keep') await writeInside(out, path, texts.get(path) ?? '');
  }
  const ownRecord = recordPath(name, record.target);
  const recordText = `${JSON.stringify(record, null, 2)}\n`;
  if (readExported(out, ownRecord) !== recordText) await writeInside(out, ownRecord, recordText);
  for (const path of replacedRecords) if (path !== ownRecord) await remove(out, path);
  return plan;
}

function refuseConflicts(changes: FileChange[]): void {
  const lines = changes.flatMap(({ path, conflict }) => (conflict ? [`${path} is in the way: ${conflict}.`] : []));
  if (lines.length === 0) return;
  const remedy = 'Nothing was written. Move the file away, rename the workflow, or run runsheet export with --force.';
  throw new UserError('conflict', [...lines, remedy].join('\n'));
}

/** Takes away the name itself, never what a link there points to. */
async function remove(out: string, path: string): Promise<void> {
  try {
    await rm(resolve(resolveInside(out, posix.dirname(path)), posix.basename(path)), { force: true });
  } catch (error) {
    throw explainWriteFailure(error, path);
  }
}

async function removeStale(out: string, path: string, skillsFolder: string): Promise<void> {
  await remove(out, path);
  const folder = posix.dirname(path);
  // This fails, as it should, while the skill's folder holds anything else.
  if (posix.dirname(folder) === skillsFolder) await rmdir(resolveInside(out, folder)).catch(() => undefined);
}
