import { commandName } from '../export/file-names.ts';
import { type AttachedFiles, type ExportResult, exportWorkflow } from '../export/index.ts';
import { needsOf } from '../export/servers.ts';
import { hasShellHooks } from '../export/settings.ts';
import { EXPORT_TARGETS, type ExportTarget, TARGETS } from '../export/targets.ts';
import type { Decide, ExportBatch, ExportPlan } from '../project/exports/write.ts';
import type { Workflow } from '../workflow/document.ts';
import { hiddenExport, libraryChecker } from './library.ts';
import type { Readiness } from './readiness.ts';

// Printing an export needs neither this machine's config nor the code that writes files, so both load on use.

export interface ExportRequest {
  workflow: Workflow;
  /** The workflow's file: absolute, or relative to the project. It tells whose the exported files are. */
  file: string;
  target: ExportTarget;
  /** The folder to write under. Default: the project. */
  out?: string;
  /** Pass the same object, at first empty, with each of many exports to one folder. */
  batch?: ExportBatch;
}

export interface CompiledExport extends ExportRequest, ExportResult {
  readiness: Readiness;
  attached: AttachedFiles;
}

export interface ExportReview extends ExportPlan {
  /** Send it back as `reviewed` to write exactly these changes, conflicts included. */
  fingerprint: string;
  /** The project now holds the export. */
  written: boolean;
}

export const isCurrent = ({ changes }: ExportPlan): boolean => changes.every(({ action }) => action === 'keep');

/** Makes the files of an export, with the workflow's shell hooks only if the user trusts them. Writes nothing. */
export async function compileExport(root: string, request: ExportRequest): Promise<CompiledExport> {
  const { workflow, target, file } = request;
  const needs = needsOf(workflow);
  const readiness: Readiness =
    needs.tracked || needs.serverIds.length > 0 || hasShellHooks(workflow)
      ? (await import('./readiness.ts')).readinessOf(root, needs, target, file)
      : { trustShellHooks: false, problems: [] };
  if (TARGETS[target].readsClaudeConfig) readiness.problems.push(...(await libraryChecker(root)(workflow)));
  if (request.out === undefined) readiness.problems.push(...hiddenExport(root, commandName(workflow.name), target));
  const attached = workflow.attachments?.length
    ? (await import('../project/attachments.ts')).readAttachments(root, workflow.attachments)
    : {};
  const { trustShellHooks } = readiness;
  return { ...request, ...exportWorkflow(workflow, { target, trustShellHooks, attached }), readiness, attached };
}

/** Shows the changes to `decide`, and makes them. Throws if the workflow has errors. */
export async function writeExport(
  root: string,
  compiled: CompiledExport,
  decide: Decide = () => 'write',
): Promise<ExportPlan> {
  const { placeExport } = await import('../project/exports/write.ts');
  return placeExport(root, compiled, decide);
}

/** The changes that writing would make. */
export async function checkExport(root: string, compiled: CompiledExport): Promise<ExportPlan> {
  const { workflow, target, readiness, attached } = compiled;
  // CI has nobody's trust, yet the export of an author who trusted the shell hooks is not out of date.
  if (!readiness.trustShellHooks && hasShellHooks(workflow)) {
    const trusted = { ...compiled, ...exportWorkflow(workflow, { target, trustShellHooks: true, attached }) };
    const plan = await writeExport(root, trusted, () => 'skip');
    if (isCurrent(plan)) return plan;
  }
  return writeExport(root, compiled, () => 'skip');
}

/** Whether the project holds a Claude Code export of the workflow that no longer agrees with it. */
export async function isExportOutdated(
  root: string,
  request: Pick<ExportRequest, 'workflow' | 'file'>,
): Promise<boolean> {
  for (const target of EXPORT_TARGETS.filter((name) => TARGETS[name].tracksRuns)) {
    const plan = await checkExport(root, await compileExport(root, { ...request, target }));
    const [entry] = plan.changes;
    if (entry && entry.action !== 'create' && !entry.exportOf && !isCurrent(plan)) return true;
  }
  return false;
}

/** Gives the changes for the user to review, and makes them if they are the ones that were `reviewed`. */
export async function reviewExport(
  root: string,
  { workflow, file, target, reviewed }: Omit<ExportRequest, 'out' | 'batch'> & { reviewed?: string },
): Promise<ExportReview> {
  const { shortDigest } = await import('../project/digest.ts');
  const review = { fingerprint: '', written: false };
  const plan = await writeExport(root, await compileExport(root, { workflow, file, target }), (planned) => {
    review.fingerprint = shortDigest(JSON.stringify(planned.changes));
    review.written = review.fingerprint === reviewed || isCurrent(planned);
    return review.written ? 'force' : 'skip';
  });
  return { ...plan, ...review };
}
