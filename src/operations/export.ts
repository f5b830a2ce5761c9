import { exportNameOf } from '../export/file-names.ts';
import { type AttachedFiles, type ExportResult, exportOwnFiles } from '../export/index.ts';
import { needsOf } from '../export/servers.ts';
import { ALL_TARGETS, EXPORT_TARGETS, type ExportTarget, TARGETS } from '../export/targets.ts';
import { missingTrust, needsTrust } from '../export/trust.ts';
import { userFolder } from '../project/claude-code/settings.ts';
import type { ExportFolders } from '../project/exports/folders.ts';
import type { Decide, ExportPlan, ExportToWrite } from '../project/exports/write.ts';
import { projectPath, resolveInside } from '../project/paths.ts';
import { readCalled } from '../project/workflows/called.ts';
import { expandCalls } from '../workflow/calls/expand.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { hasErrors } from '../workflow/problem.ts';
import { maskSecretsInMessages } from '../workflow/secrets.ts';
import { hiddenExportProblems, libraryChecker } from './library.ts';
import type { Readiness } from './readiness.ts';
import { knownSecrets } from './secrets.ts';

// Printing an export does not need the code that writes files, so that loads on use.

export interface ExportRequest {
  workflow: Workflow;
  /** The workflow's file: absolute, or relative to the project. It identifies the owner of the exported files. */
  file: string;
  target: ExportTarget;
  /** The folder to write under. Default: the project, or for `claude-user` the user's own `.claude`. */
  out?: string;
  /** The name of the plugin that the workflow goes into. */
  pluginName?: string;
  /** Share this among many exports, so that the records are read only once. */
  folders?: ExportFolders;
  /** The result of `knownSecrets`. Share this too, so that the configs are read only once. */
  secrets?: string[];
}

export interface CompiledExport extends ExportRequest, ExportResult, Pick<ExportToWrite, 'ownerOf'> {
  /** The workflow's file, relative to the project. */
  source: string;
  readiness: Readiness;
  attached: AttachedFiles;
  /** The workflow with the steps of those that it calls. */
  expanded: Workflow;
}

interface ExportReview extends ExportPlan {
  /** Send it back as `reviewed` to write exactly these changes, conflicts included. */
  fingerprint: string;
  /** The folder that the paths are relative to, if that is not the project. */
  folder?: string;
  /** The files on disk now match the export. */
  written: boolean;
}

/** Where one export of a workflow is. */
export type ExportDestination = Pick<ExportRequest, 'target' | 'out' | 'pluginName'>;

/** Where the workflow has been exported to. It searches every known export folder, or only `chosenFolder`. */
export function destinationsOf(
  folders: ExportFolders,
  { workflow, file }: Pick<ExportRequest, 'workflow' | 'file'>,
  chosenFolder?: string,
): ExportDestination[] {
  if (chosenFolder !== undefined) return destinationsIn(chosenFolder, folders, { workflow, file });
  return folders.all().flatMap((folder) => {
    const destinations = destinationsIn(folder, folders, { workflow, file });
    return folder === userFolder() ? destinations.filter(countsInUserFolder) : destinations;
  });
}

/**
 * The user's folder also holds exports of other projects. Only a `claude-user` record has the full path of its
 * workflow, so any other may belong to another project's file of the same name. A plugin counts all the same.
 */
function countsInUserFolder({ target }: ExportDestination): boolean {
  return target === 'claude-user' || target === 'claude-plugin';
}

function destinationsIn(
  folder: string,
  folders: ExportFolders,
  { workflow, file }: Pick<ExportRequest, 'workflow' | 'file'>,
): ExportDestination[] {
  const records = folders.recordsIn(folder);
  const own = [...records.ownOf({ workflow, file }).values(), ...records.pluginsOf(file).values()];
  return ALL_TARGETS.flatMap((target): ExportDestination[] => {
    const record = own.find((one) => one.target === target);
    if (!record) return [];
    // The project is the default for `out`, but a plugin always names its folder.
    if (target === 'claude-plugin') return [{ target, out: folder, pluginName: record.workflow.name }];
    return [{ target, out: folder === folders.root ? undefined : folder }];
  });
}

export const isCurrent = ({ changes }: ExportPlan): boolean => changes.every(({ action }) => action === 'keep');

/** Finds what would keep the export from working on this computer. */
async function checkReadiness(root: string, { workflow, target, file, out }: ExportRequest): Promise<Readiness> {
  const needs = needsOf(workflow);
  let readiness: Readiness = { trustShellHooks: false, problems: [] };
  // Most workflows need neither servers nor trust, and this check is slow to load.
  const needsServersOrTrust = needs.tracked || needs.serverIds.length > 0 || needsTrust(workflow, TARGETS[target]);
  if (needsServersOrTrust) {
    const { readinessOf } = await import('./readiness.ts');
    readiness = readinessOf(root, needs, target, file);
  }
  if (TARGETS[target].readsClaudeConfig) readiness.problems.push(...(await libraryChecker(root)(workflow)));
  const goesIntoProject = out === undefined;
  if (goesIntoProject) readiness.problems.push(...hiddenExportProblems(root, exportNameOf(workflow), target));
  return readiness;
}

/** Makes the files of an export, whether or not the user trusts it. Writes nothing. */
export async function compileExport(root: string, request: ExportRequest): Promise<CompiledExport> {
  const { workflow, target, file, pluginName, secrets = knownSecrets(root) } = request;
  const out = target === 'claude-user' ? userFolder() : request.out;
  const called = readCalled(root, workflow);
  const expanded = expandCalls(workflow, called);
  const readiness = await checkReadiness(root, { ...request, workflow: expanded, out });
  let attached: AttachedFiles = {};
  if (expanded.attachments?.length) {
    const { readAttachments } = await import('../project/attachments.ts');
    attached = readAttachments(root, expanded.attachments);
  }
  const source = projectPath(root, file);
  // The files are made even without trust. `assertTrusted` checks it before they are written or printed.
  const options = { target, trustShellHooks: true, attached, called, pluginName, source, knownSecrets: secrets };
  const result = exportOwnFiles(workflow, options);
  // A message may quote the workflow, so the secrets that validation found are masked in these messages too.
  readiness.problems = maskSecretsInMessages(readiness.problems, result.validation);
  // Every file is made from this one workflow, unlike those of a plugin with several.
  const ownerOf = (): Workflow => workflow;
  return { ...request, ...result, source, out, readiness, attached, expanded, ownerOf };
}

/** Call this before an export is written or printed. Comparing one needs no trust, so that it works in CI. */
export function assertTrusted({ expanded, target, file, readiness }: CompiledExport): void {
  if (readiness.trustShellHooks || !needsTrust(expanded, TARGETS[target])) return;
  const { code, message } = missingTrust(file);
  throw new UserError('failed', `${file} was not exported. ${code}: ${message}`);
}

async function compareAndWrite(root: string, compiled: ExportToWrite, decide: Decide): Promise<ExportPlan> {
  return (await import('../project/exports/write.ts')).compareAndWriteExport(root, compiled, decide);
}

/** Shows the changes to `decide`, and makes them. Throws if the workflow has errors, or another workflow's export is in the way. */
export async function writeExport(
  root: string,
  compiled: ExportToWrite,
  decide: Decide = () => 'write',
): Promise<ExportPlan> {
  return compareAndWrite(root, compiled, (plan) => {
    const taken = plan.changes.find(({ exportOf }) => exportOf);
    if (!taken) return decide(plan);
    const subject = compiled.members ? 'The plugin' : compiled.file;
    throw new UserError(
      'conflict',
      `${subject} was not exported. ${taken.path} is in the way: ${taken.conflict}. One file cannot hold both, ` +
        'even with --force. Rename one of the workflows and export it, or delete that file.',
    );
  });
}

/** The export of one workflow, or those of all the workflows in a plugin. */
export type ExportsWrittenTogether = [CompiledExport, ...CompiledExport[]];

/** Joins the exports of a plugin's workflows into one. For any other target, there is only one export to return. */
export async function joinExports(root: string, compiledExports: ExportsWrittenTogether): Promise<ExportToWrite> {
  const [first] = compiledExports;
  if (first.target !== 'claude-plugin') return first;
  const { joinPlugin } = await import('./plugin.ts');
  return joinPlugin(root, first.pluginName ?? first.name, first.out ?? root, compiledExports);
}

/** The changes that writing would make. */
export async function checkExport(root: string, ...compiledExports: ExportsWrittenTogether): Promise<ExportPlan> {
  return compareAndWrite(root, await joinExports(root, compiledExports), () => 'skip');
}

/**
 * Whether the project holds a skill or command from the workflow that no longer agrees with it. The answer warns that
 * runs do not have the latest hooks, so only the targets that track runs are checked.
 */
export async function isExportOutdated(
  root: string,
  request: Pick<ExportRequest, 'workflow' | 'file'>,
): Promise<boolean> {
  for (const target of EXPORT_TARGETS.filter((name) => TARGETS[name].tracksRuns)) {
    const plan = await checkExport(root, await compileExport(root, { ...request, target }));
    const [entry] = plan.changes;
    // The first change is that of the main file. It counts only if it exists and is not another workflow's export.
    const wasExported = entry && entry.action !== 'create' && !entry.exportOf;
    if (wasExported && !isCurrent(plan)) return true;
  }
  return false;
}

interface ReviewRequest extends Pick<ExportRequest, 'workflow' | 'file' | 'target'> {
  /** For `claude-plugin`. The folder is in the project, and the workflows that it holds stay in it. */
  plugin?: { name: string; folder: string };
  /** The fingerprint of the changes that the user has seen. */
  reviewed?: string;
}

/** Compiles the workflow, and for a plugin also the other workflows that the plugin holds. */
async function compileTogether(
  root: string,
  { workflow, file, target, plugin }: ReviewRequest,
): Promise<ExportsWrittenTogether> {
  if (target !== 'claude-plugin') return [await compileExport(root, { workflow, file, target })];
  if (!plugin?.folder.trim()) throw new UserError('invalid', 'A plugin needs a folder. Name one in the project.');
  const destination = { target, pluginName: plugin.name, out: resolveInside(root, plugin.folder.trim()) };
  const { otherMembers } = await import('./plugin.ts');
  const others = otherMembers(root, destination.out, file);
  const compiled = await compileExport(root, { workflow, file, ...destination });
  const compiledOthers = await Promise.all(others.map((member) => compileExport(root, { ...member, ...destination })));
  const broken = compiledOthers.find(({ validation }) => hasErrors(validation));
  if (broken) throw new UserError('failed', `The plugin also holds ${broken.file}, which has errors. Fix those first.`);
  return [compiled, ...compiledOthers];
}

/**
 * Returns the changes that the export would make, with their fingerprint. It writes them only if `request.reviewed` is
 * that fingerprint, which shows that the user has seen exactly these changes. An export that changes no file needs no
 * review, and counts as written.
 */
export async function reviewExport(root: string, request: ReviewRequest): Promise<ExportReview> {
  const { shortDigest } = await import('../project/digest.ts');
  const review = { fingerprint: '', written: false };
  const compiledExports = await compileTogether(root, request);
  for (const member of compiledExports) assertTrusted(member);
  const joined = await joinExports(root, compiledExports);
  const plan = await writeExport(root, joined, (planned) => {
    review.fingerprint = shortDigest(JSON.stringify([joined.out, planned.changes]));
    review.written = review.fingerprint === request.reviewed || isCurrent(planned);
    return review.written ? 'force' : 'skip';
  });
  return { ...plan, ...review, folder: joined.out };
}
