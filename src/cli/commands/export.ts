import { type Command, Option } from 'commander';
import { DEFAULT_TARGET, EXPORT_TARGETS } from '../../export/targets.ts';
import type { ExportFlags } from '../export-files.ts';
import { parsePath } from '../options.ts';
import { example } from '../output.ts';

export function register(program: Command): void {
  program
    .command('export')
    .description('Write workflows as markdown that an agent follows')
    .argument('<files...>', 'workflow files, of any age')
    .addOption(new Option('--target <target>', 'what to export as').choices(EXPORT_TARGETS).default(DEFAULT_TARGET))
    .option('--out <dir>', 'folder to write under (default: the project)', parsePath)
    .addOption(new Option('--stdout', 'print the entry file, and write nothing').conflicts(['check', 'force', 'out']))
    .addOption(new Option('--check', 'write nothing, and fail if the export is out of date').conflicts('force'))
    .option('--force', 'overwrite files that Runsheet did not write, or that were edited by hand')
    .addHelpText(
      'after',
      example('runsheet export .runsheet/workflows/review.json', 'runsheet export .runsheet/workflows/*.json --check'),
    )
    .action(async (files: string[], flags: ExportFlags) => {
      const { exportFiles } = await import('../export-files.ts');
      await exportFiles(files, flags);
    });
}
