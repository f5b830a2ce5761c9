import { type Command, InvalidArgumentError } from 'commander';
import { injectPolicy } from '../../operations/inject.ts';
import { notesOnWithheld } from '../../operations/secrets.ts';
import { openToChange } from '../../operations/workflows.ts';
import { addedStepsInWords } from '../../policy/add-phase.ts';
import type { Injection } from '../../policy/inject.ts';
import { isDropped, type Review, type ReviewedPluginHook } from '../../policy/review.ts';
import { loadWorkflowFile } from '../../project/read.ts';
import type { EditableFile } from '../../project/workflows/edit.ts';
import { pluginHookKey } from '../../workflow/plugin-hook.ts';
import { hasErrors, printedProblem } from '../../workflow/problem.ts';
import { groupBy } from '../../workflow/values.ts';
import { EXIT, example, printable, printJson, problemLine } from '../output.ts';
import { currentProject } from '../project.ts';

interface InjectFlags {
  task: string;
  write?: boolean;
  skipOptional?: boolean;
  add?: string[];
  place?: Record<string, string>;
  addPhases?: true;
  json?: boolean;
}

/** Parses `NAME=VALUE`, and adds it to the pairs from earlier uses of the option. */
function collectPair(text: string, before: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || !value) throw new InvalidArgumentError('Write two names with = between them.');
  return { ...before, [name]: value };
}

function parseTask(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('Describe the task in a few words.');
  return text;
}

export function register(program: Command): void {
  program
    .command('inject')
    .description('Show the MCP checks that a task calls for, and add them to a workflow as hooks')
    .argument('<file>', 'a workflow file in any format version, or a Nexus phase workflow')
    .requiredOption('--task <text>', 'what is to be done', parseTask)
    .option('--write', 'add the hooks (default: only show them)')
    .option('--skip-optional', 'take only the required hooks')
    .option('--add <plugin/hook>', 'also add this hook (repeatable)', (key, before: string[] = []) => [...before, key])
    .option('--place <phase=step>', 'put the hooks of a missing phase after this step (repeatable)', collectPair)
    .option('--add-phases', 'add a step for each missing phase that a hook needs')
    .option('--json', 'print {analysis, hooks, questions, problems} as JSON')
    .addHelpText(
      'after',
      example(
        'runsheet inject .runsheet/workflows/feature.json --task "implement product listing UI"',
        'runsheet inject feature.yml --task "add an orders migration" --place execute=build --write',
      ),
    )
    .action(injectFile);
}

const STATUS_SUFFIXES: Record<ReviewedPluginHook['status'], string> = {
  add: '',
  present: ', already there',
  restore: ', to be switched back on',
  move: ', to be moved back to its place',
  change: ', to get other inputs',
  unplaced: ', has no step yet',
  skipped: ', skipped',
  leftOut: ', left out',
};

const printNote = (message: string): void => console.error(printable(message));

async function injectFile(path: string, flags: InjectFlags): Promise<void> {
  const root = currentProject();
  const { task, skipOptional, add, place, addPhases } = flags;
  const fileToWrite = flags.write ? openToChange(root, path) : undefined;
  if (fileToWrite && fileToWrite.path !== path) {
    printNote(`${path} already has a copy, so this works on ${fileToWrite.path}.`);
  }
  const { workflow } = fileToWrite ?? loadWorkflowFile(path);
  const injection = injectPolicy(root, workflow, task, { skipOptional, add, steps: place, addPhases });
  const { review } = injection;
  printReview(path, review, flags);

  const unanswered = review.questions.find(({ answered }) => !answered);
  const wouldChange = injection.workflow !== workflow;
  if (unanswered) {
    const prefix = fileToWrite ? 'Nothing was written. ' : '';
    printNote(`${prefix}Answer with --place ${unanswered.phase}=STEP or --add-phases.`);
  } else if (fileToWrite) {
    await saveInjection(root, fileToWrite, injection, path);
  } else if (wouldChange && !flags.json) {
    printNote('Nothing was written. Add --write to apply this.');
  }
  // A dry run exits with 0 whatever it finds.
  if (flags.write && hasErrors(review.problems)) process.exitCode = EXIT.failed;
}

/**
 * Prints the review to stdout, and its problems to stderr. The text marks the hooks that are skipped or left out. The
 * JSON omits them.
 */
function printReview(path: string, review: Review, { json }: InjectFlags): void {
  if (json) {
    const hooks = review.hooks.filter((hook) => !isDropped(hook));
    printJson({ ...review, hooks, problems: review.problems.map(printedProblem) });
  } else {
    console.log(printable(reviewText(review)));
  }
  for (const problem of review.problems) console.error(problemLine(path, problem));
}

/** `typedPath` is the file that the user named. The workflow may be saved to a copy of it instead. */
async function saveInjection(
  root: string,
  file: EditableFile,
  { workflow, added }: Injection,
  typedPath: string,
): Promise<void> {
  if (workflow === file.workflow) return printNote(`${file.path} needs no change.`);
  const written = await file.save(workflow);
  for (const { code, message } of file.repairs) printNote(`${file.path}: ${code}: ${message}`);
  for (const message of addedStepsInWords(file.workflow, workflow)) printNote(message);
  for (const note of notesOnWithheld(root, workflow)) printNote(note);
  const noun = added.length === 1 ? 'hook' : 'hooks';
  const noteOnOriginal = written === typedPath ? '' : ` ${typedPath} is unchanged.`;
  printNote(`Wrote ${written}, with ${added.length} new ${noun}.${noteOnOriginal}`);
}

function reviewText({ analysis, hooks }: Review): string {
  const hooksByPhase = [...groupBy(hooks, ({ phase }) => phase)];
  const phases = hooksByPhase.map(([phase, phaseHooks]) => [`${phase}:`, ...phaseHooks.map(hookText)].join('\n'));
  if (phases.length === 0) phases.push('The task calls for no hook.');
  const facts = [
    `Keywords:     ${analysis.keywords.join(', ') || 'none'}`,
    `Intent:       ${analysis.intent}`,
    `Complexity:   ${analysis.complexity}`,
    `Technologies: ${analysis.technologies.join(', ') || 'none'}`,
  ];
  return [facts.join('\n'), ...phases].join('\n\n');
}

function hookText(hook: ReviewedPluginHook): string {
  const need = hook.required ? 'required' : 'optional';
  return `  ${pluginHookKey(hook)} (${need}${STATUS_SUFFIXES[hook.status]})\n    ${hook.reason}`;
}
