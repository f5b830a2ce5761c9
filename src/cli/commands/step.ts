import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { StepArguments } from '../../runs/report-arguments.ts';
import { EXIT, example, printable } from '../output.ts';

const repeatable = (flags: string, description: string): Option =>
  new Option(flags, description).argParser((value, earlier: string[]) => [...earlier, value]).default([], 'none');

/** These options act on the whole run, and do not report the step that is named. */
const RUN_CONTROLS = ['wait', 'cancel', 'retry'];

export function register(program: Command): void {
  program
    .command('step')
    .description('Report a finished step, or a verdict on a hook. The agent calls this in a tracked run')
    .argument('<run>', 'NAME.SESSION, or NAME alone for the agent’s own session')
    .argument('<node>', 'the step’s name, id or number; start begins a run')
    .addOption(repeatable('--branch <label>', 'the branch that the step took, or that the decision after it takes'))
    .option('--output <text>', 'the step’s result, for {{steps.NAME}}; JSON if it has fields')
    .addOption(new Option('--output-file <path>', 'a file that holds a long result').conflicts('output'))
    .addOption(new Option('--failed', 'the step has failed').conflicts(['wait', 'cancel']))
    .addOption(
      new Option('--skip', 'the step’s condition does not hold').conflicts(['failed', 'begin', ...RUN_CONTROLS]),
    )
    .addOption(
      new Option('--begin', 'the step’s condition holds, so it may begin').conflicts(['failed', ...RUN_CONTROLS]),
    )
    .option('--item <number>', 'in a parallel for-each, the item that is reported, from 1')
    .option('--visit <number>', 'which visit to a repeated step is reported, so that it counts only once')
    .option('--execution <number>', 'which execution of a hook the verdict is for, so that it counts only once')
    .addOption(repeatable('--input <name=value>', 'the value of {{inputs.NAME}}'))
    .addOption(repeatable('--pass <hook>', 'a natural-language hook has passed'))
    .addOption(repeatable('--fail <hook>', 'a natural-language hook has failed'))
    .addOption(new Option('--wait', 'the agent is about to wait for the user').conflicts(['cancel', 'pass', 'fail']))
    .addOption(new Option('--cancel', 'end the run unfinished').conflicts(['pass', 'fail']))
    .addOption(
      new Option(
        '--retry',
        'try again what failed the run; an earlier command that you name runs again first',
      ).conflicts(['wait', 'cancel', 'pass', 'fail', 'failed']),
    )
    .option('--skill <folder>', 'with start: the skill that carries the plan', (folder) => resolve(folder))
    .option('--resume <run>', 'with start: continue the run that runsheet run --resume has set aside')
    .option('--reason <text>', 'why, with --branch, --failed, --skip, --fail or --cancel')
    .addHelpText(
      'after',
      example('runsheet step review.demo start --input base=main', 'runsheet step review.demo has-issues --branch yes'),
    )
    .action(step);
}

async function step(run: string, node: string, options: Omit<StepArguments, 'node'>): Promise<void> {
  const { reportStep } = await import('../../runs/step.ts');
  const { lines, refusal, hasFailed } = await reportStep(process.cwd(), run, { node, ...options });
  if (refusal) console.error(printable(refusal));
  console.log(printable(lines.join('\n')));
  if (refusal || hasFailed) process.exitCode = EXIT.failed;
}
