import { resolve } from 'node:path';
import type { Command } from 'commander';
import { urgentFirst } from '../../import/report.ts';
import { separateSecretFiles, withholdSecrets } from '../../operations/secrets.ts';
import { workflowOfExport } from '../../project/exports/source.ts';
import { copyAttachments, readToConvert, sourceOnDisk } from '../../project/skills.ts';
import { isOriginal, writeMigrated } from '../../project/workflows/migrated.ts';
import { SCHEMA_VERSION, serializeWorkflow } from '../../workflow/document.ts';
import { parsePath } from '../options.ts';
import { example, printable } from '../output.ts';
import { currentProject } from '../project.ts';

export function register(program: Command): void {
  program
    .command('migrate')
    .description('Print a workflow in the current format, and list what was repaired')
    .argument('<file>', 'a workflow file of any age, a Nexus phase workflow, or a skill or command in markdown')
    .option('-o, --out <file>', 'write to this file instead of printing', parsePath)
    .addHelpText('after', example('runsheet migrate .vscode/workflows/review.json -o .runsheet/workflows/review.json'))
    .action(migrate);
}

async function migrate(file: string, { out }: { out?: string }): Promise<void> {
  const root = currentProject();
  const given = sourceOnDisk(file);
  const exportOf = workflowOfExport(root, given);
  if (exportOf !== undefined) {
    console.error(
      printable(
        `${file} is an export of ${exportOf}, so that is read instead. To take its hand edits, use runsheet pull.`,
      ),
    );
  }
  const source = exportOf === undefined ? given : sourceOnDisk(resolve(root, exportOf));
  const { workflow, repairs, migrated, shellHooks, copies: found } = await readToConvert(root, source);
  const { copies, leftOut } = separateSecretFiles(root, found);
  if (out === undefined) process.stdout.write(serializeWorkflow(workflow));
  const original = isOriginal(file, repairs) ? file : undefined;
  const { backup, namesake } =
    out === undefined ? {} : await writeMigrated(out, withholdSecrets(root, workflow), original);
  if (out !== undefined) await copyAttachments(root, copies);

  const lines = [
    ...(migrated ? [`Converted to format ${SCHEMA_VERSION}.`] : []),
    ...urgentFirst([...repairs, ...leftOut]).map(({ code, message }) => `${code}: ${message}`),
    ...copies.map(({ path }) =>
      out === undefined
        ? `An attachment lies outside the project. Copy it to ${path}, or give -o, which does so.`
        : `An attachment lay outside the project, and was copied to ${path}.`,
    ),
    ...(namesake ? [`${namesake} has the same name. Rename one of the two before you export them.`] : []),
    ...shellHooks.map(
      ({ event, matcher, type, command }) =>
        `SHELL_HOOK: An export needs your trust in this hook: on ${event}${matcher ? ` (${matcher})` : ''}, the ${type} ${JSON.stringify(command)}`,
    ),
  ];
  if (lines.length > 0) console.error(printable(lines.map((line) => `${file}: ${line}`).join('\n')));
  if (out !== undefined)
    console.error(printable(`Wrote ${out}.${backup ? ` What it held before is kept in ${backup}.` : ''}`));
}
