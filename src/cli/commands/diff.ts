import type { Command } from 'commander';
import { type Change, compareWorkflows, nothingOf, type Words } from '../../changes/compare.ts';
import { workflowAt } from '../../operations/versions.ts';
import { loadWorkflowFile } from '../../project/read.ts';
import type { Workflow } from '../../workflow/document.ts';
import { example, printable, printJson } from '../output.ts';

export function register(program: Command): void {
  program
    .command('diff')
    .description('Say what has changed in a workflow since a git revision')
    .argument('<file>', 'a workflow file')
    .option('--from <revision>', 'a branch, a tag or a commit', 'HEAD')
    .option('--json', 'print {file, from, isNew, changes, moved} as JSON')
    .addHelpText('after', example('runsheet diff .runsheet/workflows/review.json --from main'))
    .action(diff);
}

function diff(file: string, { from, json }: { from: string; json?: boolean }): void {
  const { workflow } = loadWorkflowFile(file);
  const earlier = workflowAt(file, workflow.id, from);
  const { changes, moved } = compareWorkflows(earlier ?? nothingOf(workflow), workflow);
  if (json) {
    printJson({ file, from, isNew: !earlier, changes, moved });
    return;
  }
  const lines = [
    ...(earlier ? [] : [`The workflow is new since ${from}.`]),
    ...changes.map((change) => linesOf(change, workflow)),
    ...(moved > 0 ? [`${moved} ${moved === 1 ? 'step' : 'steps'} moved.`] : []),
  ];
  console.log(printable(lines.join('\n') || `No changes since ${from}.`));
}

/** A line break in a text must not pass for a line of the report. */
const oneLine = (text: string): string => text.replace(/\r?\n/g, '↵');

function marked(words: Words[]): string {
  return words.map(({ text, change }) => (change === 'added' ? `{+${text}+}` : change ? `[-${text}-]` : text)).join('');
}

function linesOf({ change, subject, name, sensitive, details, flowId }: Change, { subAgentFlows }: Workflow): string {
  const flow = subject === 'step' && subAgentFlows?.find(({ id }) => id === flowId);
  const head = `${sensitive ? '! ' : '  '}${change} ${subject}${subject === 'settings' ? '' : ` ${name}`}${flow ? ` in ${flow.name}` : ''}`;
  const body = details.map(
    ({ field, words }) =>
      `      ${field}: ${change === 'added' ? words.map(({ text }) => text).join('') : marked(words)}`,
  );
  return [head, ...body].map(oneLine).join('\n');
}
