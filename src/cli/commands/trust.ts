import type { Command } from 'commander';
import { trustTargets } from '../../operations/trust.ts';
import { example, printable } from '../output.ts';
import { currentProject } from '../project.ts';

export function register(program: Command): void {
  program
    .command('trust')
    .description(
      'Allow a project’s MCP server to be started, or a workflow’s hooks and commands to run, until they change',
    )
    .argument(
      '<server-or-file...>',
      'a name from `runsheet servers`, a workflow file, or the folder of a tracked skill',
    )
    .addHelpText('after', example('runsheet trust filesystem', 'runsheet trust .runsheet/workflows/review.json'))
    .action(trust);
}

function trust(targets: string[]): void {
  trustTargets(currentProject(), targets, (lines) => console.log(printable(lines.join('\n  '))));
}
