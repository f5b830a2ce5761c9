import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { compareWorkflows } from '../../changes/compare.ts';
import { type Clash, mergeWorkflows, type Side } from '../../changes/merge.ts';
import type { Leftover } from '../../changes/pull/index.ts';
import { ALL_TARGETS, EXPORT_TARGETS, type ExportTarget } from '../../export/targets.ts';
import { findHandEdits, type HandEdits, settleHandEdits } from '../../operations/pull.ts';
import { openToChange } from '../../operations/workflows.ts';
import { readRecords } from '../../project/exports/records.ts';
import { projectPath } from '../../project/paths.ts';

import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { validateWorkflow } from '../../workflow/validate.ts';
import { groupBy } from '../../workflow/values.ts';
import { linesOfChange } from '../changes.ts';
import { parsePath } from '../options.ts';
import { example, printable, problemLine } from '../output.ts';
import { currentProject, typedPath } from '../project.ts';

const SIDES = { workflow: 'ours', export: 'theirs' } as const;

interface PullFlags {
  target?: ExportTarget;
  out?: string;
  keep?: keyof typeof SIDES;
  dryRun?: boolean;
}

export function register(program: Command): void {
  program
    .command('pull')
    .description("Take the hand edits of a workflow's export back into the workflow")
    .argument('<file>', 'a workflow file, or a markdown file of its export')
    .addOption(new Option('--target <target>', 'the export to read (default: all in the project)').choices(ALL_TARGETS))
    .option('--out <dir>', 'the folder that it was exported under (default: the project)', parsePath)
    .addOption(new Option('--keep <side>', 'whose text stays where both were changed').choices(Object.keys(SIDES)))
    .option('--dry-run', 'show the changes, and write nothing')
    .addHelpText('after', example('runsheet pull .runsheet/workflows/review.json'))
    .action(pull);
}

function workflowFileOf(root: string, file: string, out = root): string {
  if (!/\.md$/i.test(file)) return typedPath(root, file);
  const path = projectPath(out, resolve(file));
  const record = [...readRecords(out).values()].find(({ files }) => Object.hasOwn(files, path));
  if (record?.members) {
    throw new UserError(
      'invalid',
      `${file} is part of a plugin. Name its workflow instead: ${record.members.join(' or ')}.`,
    );
  }
  if (record && !existsSync(resolve(root, record.source))) {
    throw new UserError(
      'notFound',
      `${file} is the export of ${record.source}, which is gone. If that was moved or renamed, name its new file instead.`,
    );
  }
  if (record) return typedPath(root, projectPath(process.cwd(), resolve(root, record.source)));
  throw new UserError(
    'notFound',
    `${file} is no export of this project. If it was exported with --out, add that. To make a workflow of it, use runsheet migrate.`,
  );
}

async function pull(given: string, flags: PullFlags): Promise<void> {
  const root = currentProject();
  const file = workflowFileOf(root, given, flags.out);
  const inFolder = flags.out === undefined ? EXPORT_TARGETS : [...EXPORT_TARGETS, 'claude-plugin' as const];
  let isEdited = false;
  for (const target of flags.target ? [flags.target] : inFolder) {
    const { workflow, path, save } = openToChange(root, file);
    const request = { workflow, file: path, target, out: flags.out };
    const edits = await findHandEdits(root, request);
    if (!edits) continue;
    isEdited = true;
    const { workflow: pulled, notes } = await merged(edits, flags);
    const { changes } = compareWorkflows(workflow, pulled);
    const lines = [
      `From ${edits.paths.join(', ')}:`,
      ...changes.map((change) => linesOfChange(change, pulled)),
      ...notes,
    ];
    console.log(printable([...lines, ...linesOfLeftovers(edits.leftovers)].join('\n')));
    if (flags.dryRun) continue;
    const saved = changes.length > 0 ? await save(pulled) : undefined;
    await settleHandEdits(root, request, edits.fingerprint);
    const linesOf = (version: Workflow): string[] => validateWorkflow(version).map((one) => problemLine(path, one));
    const known = new Set(linesOf(workflow));
    for (const line of linesOf(pulled)) if (!known.has(line)) console.error(line);
    console.error(
      printable(
        `${saved ? `Saved ${saved}` : 'The workflow needed no change'}. Export it to bring all its files up to date.`,
      ),
    );
  }
  if (!isEdited) console.log(printable(`No export of ${file} has hand edits.`));
}

const indented = (text: string, mark: string): string => text.replace(/^/gm, `      ${mark}`);

function linesOfLeftovers(leftovers: Leftover[]): string[] {
  const byPlace = groupBy(leftovers, ({ path, section }) => `${path}${section && ` (${section})`}`);
  return [...byPlace].flatMap(([place, lines]) => [
    `  not placed, and left in ${place}`,
    ...lines.flatMap(({ removed }) => (removed ? indented(removed, '- ') : [])),
    ...lines.flatMap(({ added }) => (added ? indented(added, '+ ') : [])),
  ]);
}

function linesOfClash({ place, ours, theirs }: Clash): string {
  const shown = (value: unknown): string =>
    indented(
      value === undefined ? '(removed)' : typeof value === 'string' ? value : JSON.stringify(value, null, 2),
      '',
    );
  return printable(
    `The two differ in ${place}.\n  The workflow has:\n${shown(ours)}\n  The export has:\n${shown(theirs)}`,
  );
}

async function merged({ sides }: HandEdits, { keep, dryRun }: PullFlags): Promise<ReturnType<typeof mergeWorkflows>> {
  const merge = mergeWorkflows(sides, () => SIDES[keep ?? 'workflow']);
  if (keep || merge.clashes.length === 0) return merge;
  if (!sides.base) console.error('What was last exported is not known, so any difference may come from either side.');
  if (dryRun || !process.stdin.isTTY || !process.stderr.isTTY) {
    for (const clash of merge.clashes) console.error(linesOfClash(clash));
    if (dryRun) return merge;
    throw new UserError(
      'conflict',
      'Nothing was pulled. Choose in a terminal or in the Export panel, or add --keep workflow or --keep export.',
    );
  }
  const choices = new Map<string, Side>();
  for (const clash of merge.clashes) choices.set(clash.key, await ask(clash));
  return mergeWorkflows(sides, (key) => choices.get(key) ?? 'ours');
}

async function ask(clash: Clash): Promise<Side> {
  console.error(linesOfClash(clash));
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    for (;;) {
      const answer = (await terminal.question('Keep the [w]orkflow or the [e]xport? ')).trim().toLowerCase();
      const side = Object.entries(SIDES).find(([name]) => answer && name.startsWith(answer))?.[1];
      if (side) return side;
    }
  } catch {
    throw new UserError('conflict', '\nNothing was pulled.');
  } finally {
    terminal.close();
  }
}
