import type { Command } from 'commander';
import { compileContext, saveContext } from '../../operations/context.ts';
import { EXIT, example, printable, printFileText } from '../output.ts';
import { currentProject } from '../project.ts';

export function register(program: Command): void {
  program
    .command('context')
    .description('Write the MCP section of CONTEXT.md')
    .argument('[files...]', "workflow files (default: the project's workflows)")
    .option('--stdout', 'print the section, and write nothing')
    .option('--force', 'replace the section even if it was edited by hand, and keep a copy of the file')
    .addHelpText('after', example('runsheet context', 'runsheet context .runsheet/workflows/review.json --stdout'))
    .action(context);
}

async function context(files: string[], options: { stdout?: boolean; force?: boolean }): Promise<void> {
  const root = currentProject();
  const compiled = compileContext(root, files);
  const { section, skipped } = compiled;
  for (const reason of skipped) console.error(printable(`Left out: ${reason}`));
  if (skipped.length > 0) process.exitCode = EXIT.unusable;
  if (options.stdout) return printFileText(section);
  const { path, action, backup } = await saveContext(root, compiled, options.force);
  if (backup) console.error(`That section of ${path} may have held your own words. They are kept in ${backup}.`);
  console.log(`${action} ${path}`);
}
