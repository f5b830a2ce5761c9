import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { compareWorkflows } from '../../changes/compare.ts';
import {
  applyPull,
  fieldToMoveTo,
  MOVE_TARGETS,
  type MoveTarget,
  type PullChoices,
  type TextConflict,
} from '../../changes/pull/apply.ts';
import type { UnmatchedEdit } from '../../changes/pull/unmatched-edits.ts';
import { ALL_TARGETS, defaultTargetOf, type ExportTarget } from '../../export/targets.ts';
import { destinationsOf, type ExportDestination } from '../../operations/export.ts';
import { findHandEdits, type HandEdits, recordPulledEdits } from '../../operations/pull.ts';
import { hiderOfSecretsIn } from '../../operations/secrets.ts';
import { openToChange } from '../../operations/workflows.ts';
import { ExportFolders } from '../../project/exports/folders.ts';
import { projectPath } from '../../project/paths.ts';
import { validateWithCalled } from '../../project/workflows/problems.ts';
import { mapContent } from '../../secrets/json.ts';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { linesOfChange } from '../changes.ts';
import { parsePath } from '../options.ts';
import { example, printable, problemLine } from '../output.ts';
import { currentProject, typedPath } from '../project.ts';

const SIDES = { workflow: 'ours', export: 'theirs' } as const;

interface PullFlags {
  target?: ExportTarget;
  out?: string;
  keep?: keyof typeof SIDES;
  moveTo?: MoveTarget;
  dryRun?: boolean;
}

/** Prints a text on stderr, with its secrets hidden. */
type PrintNote = (text: string) => void;

export function register(program: Command): void {
  program
    .command('pull')
    .description("Take hand edits of the texts in a workflow's export back into the workflow")
    .argument('<file>', 'a workflow file, or a markdown file of its export')
    .addOption(new Option('--target <target>', 'the export to read (default: all of them)').choices(ALL_TARGETS))
    .option('--out <dir>', 'the folder that it was exported under', parsePath)
    .addOption(new Option('--keep <side>', 'whose text stays where both were changed').choices(Object.keys(SIDES)))
    .addOption(
      new Option('--move-to <place>', 'where text goes that was added between the texts').choices(MOVE_TARGETS),
    )
    .option('--dry-run', 'show the changes, and write nothing')
    .addHelpText('after', example('runsheet pull .runsheet/workflows/review.json'))
    .action(pull);
}

/**
 * Returns the workflow file to pull into. If the user named an exported markdown file instead, the record of that
 * export says which workflow it came from.
 */
function workflowFileOf(folders: ExportFolders, file: string, out?: string): string {
  const { root } = folders;
  if (!/\.md$/i.test(file)) return typedPath(root, file);
  const foldersToSearch = out === undefined ? folders.all() : [out];
  for (const folder of foldersToSearch) {
    const records = folders.recordsIn(folder);
    // A workflow's skill and command both list the agent files that they share. Either record leads to that workflow.
    const [firstWriter] = records.writersOf(projectPath(folder, resolve(file)));
    if (!firstWriter) continue;
    const [recordPath, record] = firstWriter;
    if (record.members) {
      const members = record.members.join(' or ');
      throw new UserError('invalid', `${file} is part of a plugin. Name its workflow instead: ${members}.`);
    }
    const source = records.sourceOf(recordPath);
    if (!source) {
      throw new UserError(
        'notFound',
        `${file} is the export of ${record.source}, which is gone. If that was moved or renamed, name its new file instead.`,
      );
    }
    const asUserWouldType = projectPath(process.cwd(), resolve(root, source));
    return typedPath(root, asUserWouldType);
  }
  throw new UserError(
    'notFound',
    `${file} is not an export of this project. If it was exported with --out, add that. To make a workflow of it, use runsheet migrate.`,
  );
}

async function pull(given: string, flags: PullFlags): Promise<void> {
  const root = currentProject();
  const folders = new ExportFolders(root);
  const file = workflowFileOf(folders, given, flags.out);
  const { workflow, path } = openToChange(root, file);
  const recorded = destinationsOf(folders, { workflow, file: path }, flags.out);
  // An opened skill may have no export record. The edits are then looked for in the file that it was opened from.
  const destinations = recorded.length > 0 ? recorded : [{ target: defaultTargetOf(workflow), out: flags.out }];
  let isEdited = false;
  for (const destination of destinations) {
    if (flags.target && destination.target !== flags.target) continue;
    if (await pullFrom(root, file, destination, flags)) isEdited = true;
  }
  if (!isEdited) console.log(printable(`No export of ${file} has hand edits.`));
}

/** Takes the hand edits of one export into the workflow, and reports them. Returns false if there are none. */
async function pullFrom(
  root: string,
  file: string,
  destination: ExportDestination,
  flags: PullFlags,
): Promise<boolean> {
  const { workflow, path, save } = openToChange(root, file);
  // With `isAskedFor`, every change in an opened skill counts as an edit, even one that may be a formatter's.
  const request = { ...destination, workflow, file: path, isAskedFor: true };
  const handEdits = await findHandEdits(root, request);
  if (!handEdits) return false;
  if (handEdits.unmerged.length > 0) {
    throw new UserError('conflict', `${handEdits.unmerged[0]} has conflict markers. Resolve them, then pull again.`);
  }
  const hideSecrets = hiderOfSecretsIn(root, [workflow, handEdits]);
  const printNote = (text: string): void => console.error(printable(hideSecrets(text)));
  const winnerByConflict = await chooseWinnersOfConflicts(workflow, handEdits, flags, printNote);
  const placeByEditIndex = await choosePlacesForUnmatchedEdits(workflow, handEdits.unmatchedEdits, flags, printNote);
  const choices = { sides: winnerByConflict, moves: placeByEditIndex };
  const pulled = applyPull(workflow, handEdits, choices).workflow;
  // An unmatched edit is in no field's text, so it is pulled only if the user has chosen a place for it.
  const notPulled = handEdits.unmatchedEdits.filter((_, index) => !placeByEditIndex[index]);
  const report = [
    `From ${handEdits.paths.join(', ')}:`,
    ...changeLines(workflow, pulled, hideSecrets),
    ...notPulled.map(linesOfUnmatchedEdit),
  ];
  console.log(printable(hideSecrets(report.join('\n'))));
  if (flags.dryRun) return true;

  // The lock library listens for Ctrl+C. Give the event loop a turn, so that a pending one stops us before the write.
  await setImmediate();
  const savedPath = pulled === workflow ? undefined : await save(pulled);
  await recordPulledEdits(root, request, handEdits.fingerprint, choices);
  for (const line of newProblemLines(root, path, workflow, pulled)) printNote(line);
  const outcome = savedPath ? `Saved ${savedPath}.` : 'The workflow is unchanged.';
  console.error(printable(`${outcome} ${whatNext(notPulled)}`));
  return true;
}

function changeLines(before: Workflow, after: Workflow, hideSecrets: (text: string) => string): string[] {
  // Secrets are hidden before the comparison, whose marks could split one.
  const { changes } = compareWorkflows(mapContent(before, hideSecrets), mapContent(after, hideSecrets));
  return changes.map((change) => linesOfChange(change, after));
}

/** A line for each problem that the workflow in `path` has only after the pull. */
function newProblemLines(root: string, path: string, before: Workflow, after: Workflow): string[] {
  const linesOf = (version: Workflow): string[] =>
    validateWithCalled(root, version).map((problem) => problemLine(path, problem));
  const known = new Set(linesOf(before));
  return linesOf(after).filter((line) => !known.has(line));
}

function whatNext(notPulled: UnmatchedEdit[]): string {
  if (notPulled.length === 0) return 'Export it to bring all its files up to date.';
  const move = notPulled.some(({ isMovable }) => isMovable)
    ? ' To move added text into the workflow, pull with --move-to step or --move-to instructions.'
    : '';
  return `What was not pulled is still a hand edit. Make that change in the workflow, or drop it with runsheet export --force.${move}`;
}

const indented = (text: string, mark = ''): string => text.replace(/^/gm, `      ${mark}`);

function linesOfUnmatchedEdit({ path, section, removed, added }: UnmatchedEdit): string {
  const place = section ? `${path} (${section})` : path;
  const lines = [`  not pulled, in ${place}`];
  if (removed) lines.push(indented(removed, '- '));
  if (added) lines.push(indented(added, '+ '));
  return lines.join('\n');
}

const linesOfConflict = ({ place, ours, theirs }: TextConflict): string =>
  `The two differ in ${place}.\n  The workflow has:\n${indented(ours)}\n  The export has:\n${indented(theirs)}`;

const canAsk = ({ dryRun }: PullFlags): boolean => !dryRun && process.stdin.isTTY && process.stderr.isTTY;

/**
 * Decides whose text stays where both have changed: by `--keep`, or by asking. If neither is possible, it prints the
 * conflicts and throws, except in a dry run.
 */
async function chooseWinnersOfConflicts(
  workflow: Workflow,
  handEdits: HandEdits,
  flags: PullFlags,
  printNote: PrintNote,
): Promise<PullChoices['sides']> {
  // A trial pull with no choices shows which texts conflict.
  const { conflicts } = applyPull(workflow, handEdits, { sides: {}, moves: {} });
  const { keep } = flags;
  if (keep) return Object.fromEntries(conflicts.map(({ key }) => [key, SIDES[keep]]));
  if (handEdits.edits.some(({ base }) => base === undefined)) {
    console.error('What was last exported is not known, so any difference may come from either side.');
  }
  if (!canAsk(flags)) {
    for (const conflict of conflicts) printNote(linesOfConflict(conflict));
    if (conflicts.length === 0 || flags.dryRun) return {};
    throw new UserError(
      'conflict',
      'Nothing was pulled. Choose in a terminal or in the Export panel, or add --keep workflow or --keep export.',
    );
  }
  const sides: PullChoices['sides'] = {};
  for (const conflict of conflicts) {
    printNote(linesOfConflict(conflict));
    const answer = await ask('Keep the [w]orkflow or the [e]xport?', ['workflow', 'export']);
    sides[conflict.key] = SIDES[answer];
  }
  return sides;
}

/** Decides where each text goes that was added between the workflow's texts: by `--move-to`, or by asking. */
async function choosePlacesForUnmatchedEdits(
  workflow: Workflow,
  unmatchedEdits: UnmatchedEdit[],
  flags: PullFlags,
  printNote: PrintNote,
): Promise<PullChoices['moves']> {
  const moves: PullChoices['moves'] = {};
  for (const [index, unmatchedEdit] of unmatchedEdits.entries()) {
    const possible = MOVE_TARGETS.filter((to) => fieldToMoveTo(workflow, unmatchedEdit, to));
    if (flags.moveTo) {
      if (possible.includes(flags.moveTo)) moves[index] = flags.moveTo;
    } else if (possible.length > 0 && canAsk(flags)) {
      printNote(linesOfUnmatchedEdit(unmatchedEdit));
      // The brackets mark the letter to type, as in "the [s]tep".
      const places = possible.map((to) => `the [${to[0]}]${to.slice(1)}`).join(' or ');
      const answer = await ask(`Move this into ${places}, or [l]eave it?`, [...possible, 'leave']);
      if (answer !== 'leave') moves[index] = answer;
    }
  }
  return moves;
}

/** Asks until the reply is the start of one of the answers. */
async function ask<const Answer extends string>(question: string, answers: Answer[]): Promise<Answer> {
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    for (;;) {
      const reply = (await terminal.question(`${question} `)).trim().toLowerCase();
      const answer = answers.find((one) => reply && one.startsWith(reply));
      if (answer) return answer;
    }
  } catch {
    // The question is rejected when the user cancels it, such as with Ctrl+D.
    throw new UserError('conflict', '\nNothing was pulled.');
  } finally {
    terminal.close();
  }
}
