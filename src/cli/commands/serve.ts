import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { projectPath, statsOf } from '../../project/paths.ts';
import { findProject } from '../../project/root.ts';
import { UserError } from '../../workflow/errors.ts';
import { closestName } from '../../workflow/names.ts';
import { example } from '../output.ts';
import { keepDriverCurrent } from './merge.ts';

/** Matches a file in a project's workflows folder, and captures the project. */
const IN_WORKFLOWS_FOLDER = /^(?<project>.+)[\\/]\.(?:runsheet|vscode)[\\/]workflows[\\/][^\\/]+$/;

interface Options {
  port?: number;
  open: boolean;
}

export function register(program: Command): void {
  program
    .argument('[path]', 'a project folder, or a workflow file to open (default: the enclosing project)')
    .option('--port <number>', 'port to listen on (default: 4310, or the next free one)', parsePort)
    .option('--no-open', 'print the URL without opening a browser')
    .helpCommand(true)
    // With this, a mistyped command gets a suggestion instead of "too many arguments".
    .allowExcessArguments()
    .addHelpText('after', example('runsheet', 'runsheet .runsheet/workflows/review.json --port 5000'))
    .action(serve);
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Use a number from 0 to 65535.');
  return Number(text);
}

/**
 * Returns the project to serve, and the file to open if `path` is one. A folder is itself the project. A file in a
 * project's workflows folder belongs to that project, and any other file to the project around the current folder.
 */
function projectAndFileOf(path: string, program: Command): { root: string; file?: string } {
  const absolute = resolve(path);
  const stats = statsOf(absolute);
  if (!stats) {
    const commandNames = program.commands.map((command) => command.name());
    const meant = closestName(path, commandNames);
    const hint = meant ? `Did you mean runsheet ${meant}?` : 'See runsheet --help.';
    throw new UserError('notFound', `"${path}" is not a command, a folder or a file. ${hint}`);
  }
  if (program.args.length > 1) throw new UserError('invalid', 'The editor takes one folder or file. Name only one.');
  if (stats.isDirectory()) return { root: absolute };
  const projectOfFile = IN_WORKFLOWS_FOLDER.exec(absolute)?.groups?.project;
  const root = projectOfFile ?? findProject('.');
  return { root, file: projectPath(root, absolute) };
}

async function serve(path: string | undefined, options: Options, program: Command): Promise<void> {
  const { root, file } = projectAndFileOf(path ?? findProject('.'), program);
  const { startEditor } = await import('../../server/listen.ts');
  const editor = await startEditor({ root, file, port: options.port });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // This uses `on` and not `once`. The lock library ends the process at once if it finds no other listener for the
    // signal, and the clean-up would then not finish.
    process.on(signal, () => editor.close().finally(() => process.exit()));
  }
  console.error(`Runsheet is serving ${root}. Press Ctrl+C to stop.`);
  keepDriverCurrent(root);
  console.log(editor.url);
  if (!options.open) return;
  const { default: open } = await import('open');
  await open(editor.url).catch(() => console.error('No browser could be opened. Open the URL above yourself.'));
}
