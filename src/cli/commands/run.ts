import type { Command } from 'commander';
import { commandName } from '../../export/file-names.ts';
import { assertTrusted, compileExport, writeExport } from '../../operations/export.ts';
import { loadWorkflowFile } from '../../project/read.ts';
import { launchClaude } from '../../runs/launch.ts';
import { moveToNewSession } from '../../runs/resume.ts';
import { UserError } from '../../workflow/errors.ts';
import { isTracked } from '../../workflow/hooks.ts';
import { example, printable, problemLine, reportRepairs } from '../output.ts';
import { currentProject, typedPath } from '../project.ts';

export function register(program: Command): void {
  program
    .command('run')
    .description('Export a workflow as a skill, and start Claude Code on it')
    .argument('<file>', 'a workflow file')
    .argument('[args...]', 'your request, with the workflow’s inputs')
    .option('--force', 'overwrite exported files that were edited by hand; give it before the file')
    .option('--resume [run]', 'go on with a failed or interrupted run, by default the latest; give it after the file')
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
  const { force } = options;
  const { resume = options.resume, args } = splitResume(typed);
  const root = currentProject();
  const read = loadWorkflowFile(file);
  reportRepairs(file, read);
  const { workflow } = read;
  // A skill would hide the command that the workflow was opened from.
  const target = workflow.opened?.target === 'claude-command' ? 'claude-command' : 'claude-skill';
  const compiled = await compileExport(root, { workflow, file: typedPath(root, file), target });
  assertTrusted(compiled);
  const { name, problems } = await writeExport(root, compiled, () => (force ? 'force' : 'write'));
  const unready = compiled.readiness.problems;
  // The Claude Code that we start is given this very `runsheet`.
  for (const problem of [...problems, ...unready])
    if (problem.code !== 'EXPORT_RUNSHEET_NOT_FOUND') console.error(problemLine(file, problem));
  if (workflow.mcpHooks?.some(({ id, required }) => required && unready.some(({ hookId }) => hookId === id))) {
    throw new UserError('failed', 'Claude Code was not started, because a required hook would fail.');
  }
  const words = args.map((arg) => (args.length > 1 && /\s/.test(arg) ? JSON.stringify(arg) : arg));
  const moved = resume
    ? await moveToNewSession(root, commandName(name), resume === true ? undefined : resume)
    : undefined;
  const goOn = moved ? [`Go on with the run ${moved.id}: report the start with no inputs, and follow the reply.`] : [];
  const prompt = [`/${name}`, ...goOn, ...words].join(' ');
  console.error(printable(`Starting Claude Code with ${prompt}`));
  const script = isTracked(workflow) ? process.argv[1] : undefined;
  process.exitCode = await launchClaude(root, prompt, script, moved?.session);
}
