import type { Command } from 'commander';
import { urgentFirst } from '../../import/report.ts';
import { type ConvertedFile, migrateFile } from '../../operations/migrate.ts';
import { hiderOfSecretsIn } from '../../operations/secrets.ts';
import { SCHEMA_VERSION, serializeWorkflow } from '../../workflow/document.ts';
import { parsePath } from '../options.ts';
import { example, printable } from '../output.ts';
import { currentProject } from '../project.ts';

export function register(program: Command): void {
  program
    .command('migrate')
    .description('Print a workflow in the current format, and list what was repaired')
    .argument(
      '<file>',
      'a workflow file in any format version, a Nexus phase workflow, or a skill or command in markdown',
    )
    .option('-o, --out <file>', 'write to this file instead of printing', parsePath)
    .addHelpText('after', example('runsheet migrate .vscode/workflows/review.json -o .runsheet/workflows/review.json'))
    .action(migrate);
}

async function migrate(file: string, { out }: { out?: string }): Promise<void> {
  const root = currentProject();
  const converted = await migrateFile(root, file, out);
  const { workflow, exportOf, backup } = converted;
  if (exportOf !== undefined) {
    const note = `${file} is an export of ${exportOf}, so that is read instead. To take its hand edits, use runsheet pull.`;
    console.error(printable(note));
  }
  const isWritten = out !== undefined;
  if (!isWritten) process.stdout.write(serializeWorkflow(workflow));
  const notes = notesOn(converted, { isWritten });
  const hideSecrets = hiderOfSecretsIn(root, notes);
  for (const note of notes) console.error(printable(`${file}: ${hideSecrets(note)}`));
  if (!isWritten) return;
  const backupNote = backup ? ` What it held before is kept in ${backup}.` : '';
  console.error(printable(`Wrote ${out}.${backupNote}`));
}

function notesOn(
  { migrated, repairs, copiedPaths, namesake, shellHooks, withheld: notesOnWithheldSecrets }: ConvertedFile,
  { isWritten }: { isWritten: boolean },
): string[] {
  const notes: string[] = [];
  if (migrated) notes.push(`Converted to format ${SCHEMA_VERSION}.`);
  for (const { code, message } of urgentFirst(repairs)) notes.push(`${code}: ${message}`);
  for (const path of copiedPaths) {
    if (isWritten) notes.push(`An attachment lay outside the project, and was copied to ${path}.`);
    else notes.push(`An attachment lies outside the project. Copy it to ${path}, or give -o, which does so.`);
  }
  notes.push(...notesOnWithheldSecrets);
  if (namesake) notes.push(`${namesake} has the same name. Rename one of the two before you export them.`);
  for (const { event, matcher, type, command } of shellHooks) {
    const trigger = matcher ? `${event} (${matcher})` : event;
    notes.push(
      `SHELL_HOOK: An export needs your trust in this hook: on ${trigger}, the ${type} ${JSON.stringify(command)}`,
    );
  }
  return notes;
}
