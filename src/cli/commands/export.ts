import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { DEFAULT_TARGET, EXPORT_TARGETS, type ExportTarget, pluginNameError } from '../../export/targets.ts';
import {
  assertTrusted,
  type CompiledExport,
  checkExport,
  compileExport,
  type ExportUnit,
  isCurrent,
  joinUnit,
  writeExport,
} from '../../operations/export.ts';
import type { FileChange } from '../../project/exports/changes.ts';
import type { ExportBatch } from '../../project/exports/write.ts';
import { loadWorkflowFile } from '../../project/read.ts';
import { UserError } from '../../workflow/errors.ts';
import { hasErrors } from '../../workflow/problem.ts';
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
  target: ExportTarget;
  out?: string;
  pluginName?: string;
  user?: boolean;
  stdout?: boolean;
  check?: boolean;
  force?: boolean;
}

/** One use of the command. */
interface Job extends ExportFlags {
  root: string;
  batch: ExportBatch;
}

const DONE = { create: 'created', update: 'updated', remove: 'removed', keep: 'unchanged' };
const FOUND = { create: 'missing', update: 'out of date', remove: 'stale', keep: 'up to date' };
const MAX_DIFF_LINES = 200;

export function register(program: Command): void {
  program
    .command('export')
    .description('Write workflows as markdown that an agent follows')
    .argument('<files...>', 'workflow files, of any age')
    .addOption(
      new Option('--target <target>', 'what to export as')
        .choices([...EXPORT_TARGETS, 'claude-plugin'])
        .default(DEFAULT_TARGET),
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

function targetOf({ target, user, pluginName, out, stdout }: ExportFlags): ExportTarget {
  const refuse = (message: string): never => {
    throw new UserError('invalid', message);
  };
  if (user && target !== DEFAULT_TARGET) refuse('--user writes a Claude Code skill. Leave --target out.');
  if (target !== 'claude-plugin' && pluginName !== undefined) refuse('--plugin-name needs --target claude-plugin.');
  if (target === 'claude-plugin') {
    const error = pluginNameError(pluginName ?? '');
    if (error) refuse(`${error} Give it with --plugin-name.`);
    if (!out && !stdout) refuse('A plugin needs a folder as its root. Give it with --out.');
  }
  return user ? 'claude-user' : target;
}

/** One bad file does not stop the others, unless they make one plugin. The exit code is that of the worst. */
async function exportFiles(files: string[], flags: ExportFlags): Promise<void> {
  const target = targetOf(flags);
  const named = new Map(files.map((file) => [resolve(file), file]));
  const job = { ...flags, target, root: currentProject(), batch: {} };
  const members: CompiledExport[] = [];
  let worst: number = EXIT.done;
  async function take(file: string): Promise<number> {
    const compiled = await compileFile(file, job);
    if (!job.check) assertTrusted(compiled);
    if (job.stdout) printFileText(compiled.files[0]?.text ?? '');
    else if (target === 'claude-plugin') members.push(compiled);
    else return writeOrCheck([compiled], job);
    return EXIT.done;
  }
  for (const file of withProgress(target === 'claude-plugin' ? [...named.values()] : files)) {
    worst = Math.max(worst, await take(file).catch(reportFailure));
    // The lock's library takes Ctrl+C as an event, which needs a turn of the event loop.
    await setImmediate();
  }
  const [first, ...others] = members;
  if (first && worst === EXIT.done) worst = await writeOrCheck([first, ...others], job);
  else if (first) console.error('The plugin was left as it is.');
  process.exitCode = worst;
}

async function compileFile(file: string, { root, target, out, pluginName, batch }: Job): Promise<CompiledExport> {
  const read = loadWorkflowFile(file);
  reportRepairs(file, read);
  const request = { workflow: read.workflow, file: typedPath(root, file), target, out, pluginName, batch };
  const compiled = await compileExport(root, request);
  const { validation, problems, readiness } = compiled;
  const lines = [...validation, ...problems, ...readiness.problems].map((problem) => `${problemLine(file, problem)}\n`);
  if (lines.length > 0) process.stderr.write(lines.join(''));
  if (hasErrors(validation)) throw new UserError('failed', `${file} was not exported. Fix its errors first.`);
  return compiled;
}

function diffLines({ path, action, diff }: FileChange): string[] {
  const header = [`--- ${path}`, `+++ ${action === 'remove' ? '/dev/null' : path}`];
  return [...header, ...diff.replace(/\n$/, '').split('\n')];
}

/** Conflicts first, as they hold what could be lost. A file that only comes or goes is named on stdout. */
function showDiffs(changes: FileChange[]): void {
  const conflicts = changes.filter(({ conflict }) => conflict);
  const updates = changes.filter(({ action, conflict }) => action === 'update' && !conflict);
  const lines = [...conflicts, ...updates].flatMap(diffLines);
  if (lines.length > 0) console.error(printable(lines.slice(0, MAX_DIFF_LINES).join('\n')));
  if (lines.length > MAX_DIFF_LINES) {
    console.error(`${lines.length - MAX_DIFF_LINES} more lines of the diff are left out. The editor shows all of it.`);
  }
}

async function confirmsOverwriting(conflicts: FileChange[]): Promise<boolean> {
  if (conflicts.length === 0 || !process.stdin.isTTY || !process.stderr.isTTY) return false;
  for (const { path, conflict } of conflicts) console.error(printable(`${path}: ${conflict}.`));
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Make these changes anyway? [y/N] ').catch(() => '');
  terminal.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

async function consents(changes: FileChange[], { force }: Job): Promise<boolean> {
  showDiffs(changes);
  return force || confirmsOverwriting(changes.filter(({ conflict }) => conflict));
}

/** Shows the diff on stderr, then writes, or with `check` only compares. Gives the exit code. */
async function writeOrCheck(unit: ExportUnit, job: Job): Promise<number> {
  const { root, check, user, pluginName } = job;
  const [{ file, out = root }] = unit;
  const plan = check
    ? await checkExport(root, ...unit)
    : await writeExport(root, await joinUnit(root, unit), async ({ changes }) =>
        (await consents(changes, job)) ? 'force' : 'write',
      );
  if (check) showDiffs(plan.changes);
  for (const { path, action } of plan.changes)
    console.log(`${(check ? FOUND : DONE)[action]} ${user ? resolve(out, path) : path}`);
  if (!check || isCurrent(plan)) return EXIT.done;
  console.error(printable(`The export of ${pluginName ?? file} is out of date. Run this command without --check.`));
  return EXIT.failed;
}
