import type { Command } from 'commander';
import { example } from '../output.ts';

export function register(program: Command): void {
  program
    .command('run')
    .description('Export a workflow as a skill, and start Claude Code on it')
    .argument('<file>', 'a workflow file')
    .argument('[args...]', 'your request, with the workflow’s inputs')
    .option('--force', 'overwrite exported files that were edited by hand; give it before the file')
    .passThroughOptions()
    .addHelpText('after', example('runsheet run .runsheet/workflows/review.json against main'))
    .action(async (file: string, args: string[], { force = false }: { force?: boolean }) => {
      const { runWorkflow } = await import('../run-workflow.ts');
      process.exitCode = await runWorkflow(file, args, force);
    });
}
