import type { Command } from 'commander';
import { installMergeDriver, mergeFiles } from '../../operations/versions.ts';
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
    .addHelpText('after', example('runsheet merge --install', 'runsheet merge base.json ours.json theirs.json'))
    .action(merge);
}

const shown = (value: unknown): string => (value === undefined ? 'removed' : excerpt(JSON.stringify(value), 100));

async function merge(
  base: string | undefined,
  ours: string | undefined,
  theirs: string | undefined,
  { install }: { install?: boolean },
): Promise<void> {
  if (install && base === undefined) {
    const isNew = await installMergeDriver(currentProject());
    console.error(`git now merges workflows with Runsheet in this clone.${isNew ? ' Commit .gitattributes.' : ''}`);
    return;
  }
  if (install || base === undefined || ours === undefined || theirs === undefined) {
    throw new UserError('invalid', 'Give three files (BASE OURS THEIRS), or --install alone.');
  }
  const { workflow, clashes, notes, errors } = mergeFiles(base, ours, theirs);
  const lines = [
    ...notes,
    ...clashes.map(
      (clash) => `Clash in ${clash.place}\n  ours:   ${shown(clash.ours)}\n  theirs: ${shown(clash.theirs)}`,
    ),
    ...(clashes.length > 0 ? ['Open it in the editor to choose, or edit the conflict markers in the file.'] : []),
    ...errors.map(({ code, message }) => `The merge has an error that neither side had. ${code}: ${message}`),
    ...(errors.length > 0 ? ['Both sides are in the file. Mend it in the editor, and then git add it.'] : []),
  ];
  for (const line of lines) console.error(printable(`${workflow.name}: ${line}`));
  if (clashes.length + errors.length > 0) process.exitCode = EXIT.failed;
}
