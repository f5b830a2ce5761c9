import { type Command, InvalidArgumentError } from 'commander';
import {
  type DriverOptions,
  installMergeDriver,
  mergeFiles,
  updateMergeDriver,
} from '../../operations/merge-driver.ts';
import { UserError } from '../../workflow/errors.ts';
import { excerpt } from '../../workflow/values.ts';
import { EXIT, example, printable } from '../output.ts';
import { currentProject } from '../project.ts';

export function register(program: Command): void {
  program
    .command('merge')
    .description('Merge two versions of a workflow by step, wire, hook and field, as a git merge driver')
    .argument('[base]', 'the version that both started from')
    .argument('[ours]', 'our version, which the result replaces')
    .argument('[theirs]', 'their version')
    .option('--install', 'have git merge the workflows of this project with it')
    .option('--marker-size <length>', 'the length of conflict markers', markerSizeOf)
    .option('--path <file>', "the file's path in the repository, for git's clean and smudge filters")
    .addHelpText('after', example('runsheet merge --install', 'runsheet merge base.json ours.json theirs.json'))
    .action(merge);
}

function markerSizeOf(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 9999.');
  return Number(text);
}

const MAX_SIDE_LENGTH = 100;

const sideText = (text: string | undefined): string =>
  text === undefined ? '(removed)' : excerpt(text, MAX_SIDE_LENGTH);

/** If this clone's git settings have an outdated command for the merge driver, replaces it and says so. */
export function keepDriverCurrent(folder: string): void {
  if (updateMergeDriver(folder)) console.error("Updated Runsheet's merge driver in this clone's git settings.");
}

async function merge(
  base: string | undefined,
  ours: string | undefined,
  theirs: string | undefined,
  { install, ...options }: DriverOptions & { install?: boolean },
): Promise<void> {
  if (install && base === undefined) return installDriver();
  const hasThreeFiles = base !== undefined && ours !== undefined && theirs !== undefined;
  if (install || !hasThreeFiles) {
    throw new UserError('invalid', 'Give three files (BASE OURS THEIRS), or --install alone.');
  }
  keepDriverCurrent(process.cwd());
  const merged = mergeFiles({ base, ours, theirs }, options);
  for (const line of reportLines(merged)) console.error(printable(`${merged.workflow.name}: ${line}`));
  if (merged.conflicts.length > 0 || merged.errors.length > 0) process.exitCode = EXIT.failed;
}

async function installDriver(): Promise<void> {
  const hasChangedAttributes = await installMergeDriver(currentProject());
  const reminder = hasChangedAttributes ? ' Commit .gitattributes.' : '';
  console.error(`git now merges workflows with Runsheet in this clone.${reminder}`);
}

function reportLines({ conflicts, notes, errors }: ReturnType<typeof mergeFiles>): string[] {
  const lines = [...notes];
  for (const { place, ours, theirs } of conflicts) {
    lines.push(`Conflict in ${place}\n  ours:   ${sideText(ours)}\n  theirs: ${sideText(theirs)}`);
  }
  if (conflicts.length > 0) lines.push('Open it in the editor to choose, or edit the conflict markers in the file.');
  for (const { code, message } of errors) {
    lines.push(`The merge has an error that neither side had. ${code}: ${message}`);
  }
  if (errors.length > 0) lines.push('Both sides are in the file. Fix it in the editor, and then git add it.');
  return lines;
}
