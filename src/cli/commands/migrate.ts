import type { Command } from 'commander';
import { loadWorkflowFile } from '../../project/read.ts';
import { writeMigrated } from '../../project/workflows/migrated.ts';
import { SCHEMA_VERSION, serializeWorkflow } from '../../workflow/document.ts';
import { parsePath } from '../options.ts';
import { example, printable } from '../output.ts';

export function register(program: Command): void {
  program
    .command('migrate')
    .description('Print a workflow in the current format, and list what was repaired')
    .argument('<file>', 'a workflow file of any age, or a Nexus phase workflow')
    .option('-o, --out <file>', 'write to this file instead of printing', parsePath)
    .addHelpText('after', example('runsheet migrate .vscode/workflows/review.json -o .runsheet/workflows/review.json'))
    .action(migrate);
}

async function migrate(file: string, { out }: { out?: string }): Promise<void> {
  const { workflow, repairs, migrated, shellHooks } = loadWorkflowFile(file);
  if (out === undefined) process.stdout.write(serializeWorkflow(workflow));
  const { backup, namesake } = out === undefined ? {} : await writeMigrated(out, workflow);

  const lines = [
    ...(migrated ? [`Converted to format ${SCHEMA_VERSION}.`] : []),
    ...repairs.map(({ code, message }) => `${code}: ${message}`),
    ...(namesake ? [`${namesake} has the same name. Rename one of the two before you export them.`] : []),
    ...shellHooks.map(
      ({ event, matcher, type, command }) =>
        `SHELL_HOOK: Left out of exports until you trust the workflow: on ${event}${matcher ? ` (${matcher})` : ''}, the ${type} ${JSON.stringify(command)}`,
    ),
  ];
  if (lines.length > 0) console.error(printable(lines.map((line) => `${file}: ${line}`).join('\n')));
  if (out !== undefined)
    console.error(printable(`Wrote ${out}.${backup ? ` What it held before is kept in ${backup}.` : ''}`));
}
