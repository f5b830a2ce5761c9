import type { Command } from 'commander';
import { compileContext } from '../../operations/context.ts';
import { writeContext } from '../../project/exports/context.ts';
import { EXIT, example, printable, printFileText } from '../output.ts';
import { currentProject } from '../project.ts';

export function register(program: Command): void {
  program
    .command('context')
    .description('Write the MCP section of CONTEXT.md')
    .argument('[files...]', "workflow files (default: the project's workflows)")
    .option('--stdout', 'print the section, and write nothing')
    .addHelpText('after', example('runsheet context', 'runsheet context .runsheet/workflows/review.json --stdout'))
    .action(context);
}

async function context(files: string[], options: { stdout?: boolean }): Promise<void> {
  const root = currentProject();
  const { section, skipped } = compileContext(root, files);
  for (const reason of skipped) console.error(printable(`Left out: ${reason}`));
  if (skipped.length > 0) process.exitCode = EXIT.unusable;
  if (options.stdout) return printFileText(section);
  const { path, action, backup } = await writeContext(root, section);
  if (backup) console.error(`${path} had a section of this name that Runsheet did not write. It is kept in ${backup}.`);
  console.log(`${action} ${path}`);
}
