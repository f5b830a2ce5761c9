import { relative, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import {
  DEFAULT_TARGET,
  defaultTargetOf,
  EDITED_BY_HAND,
  EXPORT_TARGETS,
  type ExportTarget,
  pluginNameError,
} from '../../export/targets.ts';
import {
  assertTrusted,
  type CompiledExport,
  checkExport,
  compileExport,
  destinationsOf,
  type ExportDestination,
  type ExportRequest,
  type ExportsWrittenTogether,
  isCurrent,
  joinExports,
  writeExport,
} from '../../operations/export.ts';
import { knownSecrets } from '../../operations/secrets.ts';
import { ExportFolders } from '../../project/exports/folders.ts';
import { projectPath } from '../../project/paths.ts';
import { loadWorkflowFile } from '../../project/read.ts';
import { refuse, UserError } from '../../workflow/errors.ts';
import { hasErrors } from '../../workflow/problem.ts';
import { decideOnConflicts, showDiffs } from '../export-diffs.ts';
import { parsePath } from '../options.ts';
import {
  EXIT,
  example,
  printable,
  printFileText,
  problemLine,
  reportFailure,
  reportRepairs,
  withProgress,
} from '../output.ts';
import { currentProject, typedPath } from '../project.ts';

interface ExportFlags {
  target?: ExportTarget;
  out?: string;
  pluginName?: string;
  user?: boolean;
  stdout?: boolean;
  check?: boolean;
  force?: boolean;
}

/** The flags, and what all the files of one command share. */
interface Job extends ExportFlags {
  root: string;
  folders: ExportFolders;
  secrets: string[];
}

const WRITE_LABELS = { create: 'created', update: 'updated', remove: 'removed', keep: 'unchanged' };
const CHECK_LABELS = { create: 'missing', update: 'out of date', remove: 'stale', keep: 'up to date' };

export function register(program: Command): void {
  program
    .command('export')
    .description('Write workflows as markdown that an agent follows')
    .argument('<files...>', 'workflow files, in any format version')
    .addOption(
      new Option('--target <target>', 'what to export as (default: all that it was exported as, or a skill)').choices([
        ...EXPORT_TARGETS,
        'claude-plugin',
      ]),
    )
    .option('--out <dir>', 'folder to write under (default: the project); a plugin’s root', parsePath)
    .option('--plugin-name <name>', 'the name of the plugin, with --target claude-plugin')
    .addOption(new Option('--user', 'write to your own skills and agents, for all projects').conflicts('out'))
    .addOption(new Option('--stdout', 'print the entry file, and write nothing').conflicts(['check', 'force', 'out']))
    .addOption(new Option('--check', 'write nothing, and fail if the export is out of date').conflicts('force'))
    .option('--force', 'overwrite files that Runsheet did not write, or that were edited by hand')
    .addHelpText(
      'after',
      example(
        'runsheet export .runsheet/workflows/review.json',
        'runsheet export .runsheet/workflows/*.json --check',
        'runsheet export .runsheet/workflows/*.json --target claude-plugin --plugin-name team --out plugins/team',
      ),
    )
    .action(exportFiles);
}

/** The target that the flags ask for, if any. Throws if they contradict each other. */
function targetOf({ target, user, pluginName, out, stdout }: ExportFlags): ExportTarget | undefined {
  if (user && target && target !== DEFAULT_TARGET) refuse('--user writes a Claude Code skill. Leave --target out.');
  if (target !== 'claude-plugin' && pluginName !== undefined) refuse('--plugin-name needs --target claude-plugin.');
  if (target === 'claude-plugin') {
    const error = pluginNameError(pluginName ?? '');
    if (error) refuse(`${error} Give it with --plugin-name.`);
    if (!out && !stdout) refuse('A plugin needs a folder as its root. Give it with --out.');
  }
  return user ? 'claude-user' : target;
}

/** `typedAs` is the path as the user typed it, for messages. */
type Source = Pick<ExportRequest, 'workflow' | 'file'> & { typedAs: string };

function load(root: string, typedAs: string): Source {
  const read = loadWorkflowFile(typedAs);
  reportRepairs(typedAs, read);
  return { workflow: read.workflow, file: typedPath(root, typedAs), typedAs };
}

/** Runs the task for each item, even after one has failed. Returns the highest exit code. */
async function runEach<Item>(items: Iterable<Item>, task: (item: Item) => Promise<number>): Promise<number> {
  let worst: number = EXIT.done;
  for (const item of items) {
    worst = Math.max(worst, await task(item).catch(reportFailure));
    // The lock library listens for Ctrl+C, so the process can only stop when the event loop gets a turn.
    await setImmediate();
  }
  return worst;
}

async function exportFiles(files: string[], flags: ExportFlags): Promise<void> {
  const root = currentProject();
  const job = {
    ...flags,
    target: targetOf(flags),
    root,
    folders: new ExportFolders(root),
    secrets: knownSecrets(root),
  };
  if (job.target === 'claude-plugin' && !job.stdout) {
    process.exitCode = await exportPlugin(files, { ...flags, target: job.target }, job);
    return;
  }
  const donePlugins = new Set<string>();
  process.exitCode = await runEach(withProgress(files), (file) => exportWorkflow(file, job, donePlugins));
}

/**
 * Exports one workflow to each of its destinations, and returns the exit code. Several workflows may share a plugin, so
 * `donePlugins` holds the folders of those that are already exported.
 */
async function exportWorkflow(file: string, job: Job, donePlugins: Set<string>): Promise<number> {
  const source = load(job.root, file);
  const printedProblems = new Set<string>();
  return runEach(destinationsFor(source, job), async (destination) => {
    if (job.stdout) {
      printEntryFile(await compile(source, destination, job, printedProblems));
      return EXIT.done;
    }
    if (destination.target !== 'claude-plugin') {
      return writeOrCheck([await compile(source, destination, job, printedProblems)], job);
    }
    const pluginFolder = destination.out ?? job.root;
    if (donePlugins.has(pluginFolder)) return EXIT.done;
    donePlugins.add(pluginFolder);
    return exportPlugin(await pluginMembers(source, pluginFolder, job.root), destination, job);
  });
}

/** Prints the export's main file. If it has exact bytes, a pipe gets those. A terminal always gets text. */
function printEntryFile({ files: [entry] }: CompiledExport): void {
  if (entry?.bytes && !process.stdout.isTTY) process.stdout.write(entry.bytes);
  else printFileText(entry?.text ?? '');
}

/** The target that the flags name, or else each place that the workflow was exported to before, or else the default. */
function destinationsFor(source: Source, { target, out, pluginName, stdout, folders }: Job): ExportDestination[] {
  if (target) return [{ target, out, pluginName }];
  // `--stdout` prints only one file, so it ignores the earlier exports and uses the default target.
  const known = stdout ? [] : destinationsOf(folders, source, out);
  return known.length > 0 ? known : [{ target: defaultTargetOf(source.workflow), out }];
}

/** The files of all the workflows in the plugin that holds this one. */
async function pluginMembers({ file, typedAs }: Source, pluginFolder: string, root: string): Promise<string[]> {
  const { otherMembers } = await import('../../operations/plugin.ts');
  const others = otherMembers(root, pluginFolder, file);
  return [typedAs, ...others.map((member) => relative('.', resolve(root, member.file)))];
}

/** The workflows of a plugin are written as one, so one bad file stops them all. */
async function exportPlugin(files: string[], destination: ExportDestination, job: Job): Promise<number> {
  const distinct = new Map(files.map((file) => [resolve(file), file]));
  const members: CompiledExport[] = [];
  const worst = await runEach(withProgress([...distinct.values()]), async (file) => {
    members.push(await compile(load(job.root, file), destination, job));
    return EXIT.done;
  });
  const [first, ...others] = members;
  // Every file has failed, and each failure is already printed.
  if (!first) return worst;
  if (worst === EXIT.done) return writeOrCheck([first, ...others], job);
  console.error('The plugin was left as it is.');
  return worst;
}

/**
 * Compiles an export and prints its problems, except those that were already printed for another target. Throws if the
 * workflow has errors, or lacks the trust that the export needs.
 */
async function compile(
  { workflow, file, typedAs }: Source,
  { target, out, pluginName }: ExportDestination,
  { root, folders, secrets, check }: Job,
  printedProblems = new Set<string>(),
): Promise<CompiledExport> {
  const compiled = await compileExport(root, { workflow, file, target, out, pluginName, folders, secrets });
  const { validation, problems, readiness } = compiled;
  const lines = [...validation, ...problems, ...readiness.problems]
    .map((problem) => problemLine(typedAs, problem))
    .filter((line) => !printedProblems.has(line));
  for (const line of lines) printedProblems.add(line);
  if (lines.length > 0) console.error(lines.join('\n'));
  if (hasErrors(validation)) throw new UserError('failed', `${typedAs} was not exported. Fix its errors first.`);
  // `--check` only compares files. It needs no trust, so that it works in CI.
  if (!check) assertTrusted(compiled);
  return compiled;
}

/** An exported file's path as it is printed: in full in the user's folder, or else from `--out` or the project. */
function displayPath(path: string, { target, out }: ExportDestination, job: Job): string {
  const fullPath = resolve(out ?? job.root, path);
  return target === 'claude-user' ? fullPath : projectPath(job.out ?? job.root, fullPath);
}

/** Writes the files and lists them. `decideOnConflicts` first shows the diff on stderr. Returns the exit code. */
async function writeTogether(compiledExports: ExportsWrittenTogether, job: Job): Promise<number> {
  const [first] = compiledExports;
  const joined = await joinExports(job.root, compiledExports);
  const plan = await writeExport(job.root, joined, ({ changes }) => decideOnConflicts(job.root, changes, job.force));
  for (const { path, action } of plan.changes) console.log(`${WRITE_LABELS[action]} ${displayPath(path, first, job)}`);
  return EXIT.done;
}

/** Shows the diff on stderr, and lists the files with their state. Returns the exit code. */
async function checkTogether(compiledExports: ExportsWrittenTogether, job: Job): Promise<number> {
  const [first] = compiledExports;
  const plan = await checkExport(job.root, ...compiledExports);
  showDiffs(job.root, plan.changes);
  for (const { path, action } of plan.changes) console.log(`${CHECK_LABELS[action]} ${displayPath(path, first, job)}`);
  if (isCurrent(plan)) return EXIT.done;

  const handEdits = plan.changes.filter(({ conflict }) => conflict === EDITED_BY_HAND);
  const remedy = outOfDateRemedy(handEdits.map(({ path }) => displayPath(path, first, job)));
  console.error(printable(`The export of ${first.pluginName ?? first.file} is out of date. ${remedy}`));
  return EXIT.failed;
}

function writeOrCheck(compiledExports: ExportsWrittenTogether, job: Job): Promise<number> {
  return job.check ? checkTogether(compiledExports, job) : writeTogether(compiledExports, job);
}

function outOfDateRemedy(editedPaths: string[]): string {
  if (editedPaths.length === 0) return 'Run this command without --check.';
  return `There are hand edits in ${editedPaths.join(', ')}. Take them with runsheet pull, or drop them with --force.`;
}
