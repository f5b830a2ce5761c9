import type { Command } from 'commander';
import { type RunProgress, runWorkflow } from '../../operations/run.ts';
import { loadWorkflowFile } from '../../project/read.ts';
import { isLive, lengthOf, stepFacts } from '../../workflow/run-status.ts';
import { example, printable, problemLine, reportRepairs } from '../output.ts';
import { currentProject, typedPath } from '../project.ts';

export function register(program: Command): void {
  program
    .command('run')
    .description('Run a workflow: in Claude Code, or with no agent if it needs no model')
    .argument('<file>', 'a workflow file')
    .argument('[args...]', 'your request, with the workflow’s inputs')
    .option('--input <name=value>', 'give an input by name; repeat it for several, before the file', collect, [])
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

const collect = (value: string, earlier: string[]): string[] => [...earlier, value];

interface Options {
  input: string[];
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
    inputs: options.input,
    force: options.force,
    resume,
    script: process.argv[1],
    onProblem: (problem) => console.error(problemLine(file, problem)),
    onStart: (prompt) => console.error(printable(`Starting Claude Code with ${prompt}`)),
    onProgress: printProgress,
  });
}

function printProgress({ record, steps, hooks }: RunProgress): void {
  const lines: string[] = [];
  for (const step of steps) {
    const { title, failed, branch, reason, output } = step;
    const facts = [branch, ...stepFacts({ ...step, by: undefined })].filter(Boolean);
    lines.push(`${failed ? 'failed' : 'done'}: ${title}${facts.length > 0 ? ` (${facts.join(', ')})` : ''}`);
    // The output of a for-each is its list, whose items follow.
    const details = [failed && reason, branch === undefined && output].flatMap((text) => text || []);
    lines.push(...details.map((text) => text.replace(/^/gm, '  ')));
  }
  for (const { status, name, error } of hooks) lines.push(`${status}: the hook ${name}${error ? `. ${error}` : ''}`);
  if (record.status === 'completed') lines.push(`The run ${record.id} completed in ${lengthOf(record)}.`);
  if (lines.length > 0) console.log(printable(lines.join('\n')));
  if (!isLive(record) && record.status !== 'completed') {
    console.error(printable(`The run ${record.id} did not complete. ${record.reason}`));
  }
}
