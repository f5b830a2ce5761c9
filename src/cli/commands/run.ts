import type { Command } from 'commander';
import { runWorkflow } from '../../operations/run.ts';
import { loadWorkflowFile } from '../../project/read.ts';
import { example, printable, problemLine, reportRepairs } from '../output.ts';
import { currentProject, typedPath } from '../project.ts';

export function register(program: Command): void {
  program
    .command('run')
    .description('Export a workflow as a skill, and start Claude Code on it')
    .argument('<file>', 'a workflow file')
    .argument('[args...]', 'your request, with the workflow’s inputs')
    .option('--force', 'overwrite exported files that were edited by hand; give it before the file')
    .option('--resume [run]', 'continue a failed or interrupted run, by default the latest; give it after the file')
    .passThroughOptions()
    .addHelpText(
      'after',
      example(
        'runsheet run .runsheet/workflows/review.json against main',
        'runsheet run .runsheet/workflows/review.json --resume',
      ),
    )
    .action(run);
}

interface Options {
  force?: boolean;
  resume?: string | true;
}

/** What follows the file is passed on as the request, so the parser has not seen a `--resume` there. */
function splitResume(typed: string[]): { resume?: string | true; args: string[] } {
  const [first = '', second = ''] = typed;
  const flag = /^--resume(?:=(.*))?$/.exec(first);
  if (!flag) return { args: typed };
  if (flag[1]) return { resume: flag[1], args: typed.slice(1) };
  if (/^[\da-f]{8}$/.test(second)) return { resume: second, args: typed.slice(2) };
  return { resume: true, args: typed.slice(1) };
}

async function run(file: string, typed: string[], options: Options): Promise<void> {
  const { resume = options.resume, args } = splitResume(typed);
  const root = currentProject();
  const read = loadWorkflowFile(file);
  reportRepairs(file, read);
  process.exitCode = await runWorkflow(root, {
    workflow: read.workflow,
    file: typedPath(root, file),
    args,
    force: options.force,
    resume,
    script: process.argv[1],
    onProblem: (problem) => console.error(problemLine(file, problem)),
    onStart: (prompt) => console.error(printable(`Starting Claude Code with ${prompt}`)),
  });
}
