import { type Command, Option } from 'commander';
import {
  AGENT_IDS,
  exitCodeFor,
  type RunRequest,
  type RunWatcher,
  runHeadless,
  runInAgent,
  runOwnSteps,
  runsWithoutAgent,
  type UnattendedResult,
} from '../../operations/run.ts';
import { loadWorkflowFile } from '../../project/read.ts';
import { UserError } from '../../workflow/errors.ts';
import { lengthOf } from '../../workflow/run-status.ts';
import { timeoutOption } from '../options.ts';
import { EXIT, example, printable, printJson, reportRepairs } from '../output.ts';
import { currentProject, typedPath } from '../project.ts';
import { entryLines, progressReader, summaryLines } from '../run-progress.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function register(program: Command): void {
  program
    .command('run')
    .description('Run a workflow: in an agent, or with none if it needs no model. Options go before the file')
    .argument('<file>', 'a workflow file')
    .argument('[args...]', 'your request, with the workflow’s inputs')
    .option('--input <name=value>', 'give an input by name; repeat it for several', collect)
    .option('--headless', 'run with nobody present, and exit 0 only if the run completes')
    .option('--answer <step=label>', 'with --headless: answer a step’s question; repeat it for several', collect)
    .addOption(timeoutOption('with --headless: interrupt the run after this time'))
    .option('--json', 'with --headless: print the run as history does, and the progress on stderr')
    .addOption(new Option('--agent <name>', 'the agent to start (default: claude)').choices(AGENT_IDS))
    .option('--agent-arg <arg>', 'pass an argument to the agent; repeat it for several', collect)
    .option('--force', 'overwrite exported files that were edited by hand')
    .option('--resume [run]', 'continue a failed or interrupted run, by default the latest; give it after the file')
    .passThroughOptions()
    .addHelpText(
      'after',
      example(
        'runsheet run .runsheet/workflows/review.json against main',
        'runsheet run --headless --input base=main --answer publish=No .runsheet/workflows/review.json',
        'runsheet run .runsheet/workflows/review.json --resume',
      ),
    )
    .action(run);
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

interface Options {
  input?: string[];
  headless?: boolean;
  answer?: string[];
  timeout?: number;
  json?: boolean;
  agent?: string;
  agentArg?: string[];
  force?: boolean;
  resume?: string | true;
}

/**
 * Takes a leading `--resume`, with its run id if it has one, off the words after the file. The option parser passes
 * those words on unread, because they are the request.
 */
function splitResume(wordsAfterFile: string[]): { resume?: string | true; args: string[] } {
  const [first = '', second = ''] = wordsAfterFile;
  const flag = /^--resume(?:=(.*))?$/.exec(first);
  if (!flag) return { args: wordsAfterFile };
  const idAfterEquals = flag[1];
  if (idAfterEquals) return { resume: idAfterEquals, args: wordsAfterFile.slice(1) };
  const isFollowedByRunId = /^[\da-f]{8}$/.test(second);
  if (isFollowedByRunId) return { resume: second, args: wordsAfterFile.slice(2) };
  return { resume: true, args: wordsAfterFile.slice(1) };
}

function assertUsage(options: Options, args: string[]): void {
  // After the file, `--headless` would reach the agent as part of the request. A CI job would then pass even if the run
  // did not complete.
  if (args.includes('--headless')) throw new UserError('invalid', 'Give --headless and its options before the file.');
  const needsHeadless = (['answer', 'timeout', 'json'] as const).find((name) => options[name] !== undefined);
  if (needsHeadless && !options.headless) throw new UserError('invalid', `--${needsHeadless} needs --headless.`);
}

async function run(file: string, wordsAfterFile: string[], options: Options): Promise<void> {
  const { resume = options.resume, args } = splitResume(wordsAfterFile);
  assertUsage(options, args);
  const root = currentProject();
  const loaded = loadWorkflowFile(file);
  reportRepairs(file, loaded);
  const request: RunRequest = {
    workflow: loaded.workflow,
    file: typedPath(root, file),
    args,
    inputs: options.input ?? [],
    answers: options.answer ?? [],
    agent: options.agent,
    agentArgs: options.agentArg,
    force: options.force,
    resume,
    // A tracked run calls this same `runsheet` command.
    script: process.argv[1],
    onProblem({ code, message }, { blocksRun }) {
      console.error(printable(`${file}: ${blocksRun ? 'error' : 'warning'} ${code}: ${message}`));
    },
    onStart(agent, prompt) {
      console.error(printable(prompt ? `Starting ${agent} with ${prompt}` : `Starting ${agent}.`));
    },
  };
  if (runsWithoutAgent(root, loaded.workflow)) {
    process.exitCode = await runUnattended(options, (watcher) => runOwnSteps(root, request, watcher));
  } else if (options.headless) {
    process.exitCode = await runUnattended(options, (watcher) => runHeadless(root, request, watcher));
  } else {
    process.exitCode = await runInAgent(root, request);
  }
}

/**
 * Returns an `AbortSignal` that fires at the time limit, or when the process gets a signal such as SIGINT. The name of
 * each such signal is added to `received`, so that the caller can choose the exit code.
 */
function stopSignal(seconds: number | undefined, received: NodeJS.Signals[]): AbortSignal {
  const stopper = new AbortController();
  if (seconds) setTimeout(() => stopper.abort(`It reached the time limit of ${seconds} s.`), seconds * 1000).unref();
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      received.push(name);
      stopper.abort(`Runsheet was stopped by the signal ${name}.`);
    });
  }
  return stopper.signal;
}

/**
 * Prints the progress of a run that nobody takes part in, and then its outcome. Returns the exit code. A workflow that
 * needs no agent runs here even without `--headless`, and then prints no summary.
 */
async function runUnattended(
  options: Options,
  work: (watcher: RunWatcher) => Promise<UnattendedResult>,
): Promise<number> {
  function print(lines: string[]): void {
    // With `--json`, stdout must hold only the JSON.
    const write = options.json ? console.error : console.log;
    if (lines.length > 0) write(printable(lines.join('\n')));
  }
  const readProgress = progressReader();
  const received: NodeJS.Signals[] = [];
  const { record, costUsd } = await work({
    signal: stopSignal(options.timeout, received),
    onProgress: (current) => print(readProgress(current)),
    onEntry: (entry) => print(entryLines(entry)),
  });

  if (options.headless) print(summaryLines(record, costUsd));
  if (options.json) printJson([record]);
  if (record.status === 'completed') {
    print([`The run ${record.id} completed in ${lengthOf(record)}.`]);
    return EXIT.done;
  }
  console.error(printable(`The run ${record.id} did not complete. ${record.reason}`));
  const [signal] = received;
  return signal ? exitCodeFor(signal) : EXIT.failed;
}
