import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { emptyVersionOf } from '../../changes/compare.ts';
import { compareWithCalls } from '../../changes/compare-calls.ts';
import { withSecretsHidden } from '../../operations/hide-in-versions.ts';
import { calledAt, workflowAt } from '../../operations/versions.ts';
import { loadWorkflowFile } from '../../project/read.ts';
import { findProject } from '../../project/root.ts';
import { readCalled } from '../../project/workflows/called.ts';
import { linesOfChange } from '../changes.ts';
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
  const earlier = workflowAt(file, from);
  const root = findProject(dirname(resolve(file)));
  const before = { workflow: earlier ?? emptyVersionOf(workflow), called: calledAt(root, earlier, from) };
  const after = { workflow, called: readCalled(root, workflow) };
  // This output often ends up in a CI log. Secrets are hidden before the comparison, whose marks could split one.
  const shown = withSecretsHidden(root, { before, after });
  const { changes, moved } = compareWithCalls(shown.before, shown.after);
  if (json) {
    printJson({ file, from, isNew: !earlier, changes, moved });
    return;
  }
  const lines = changes.map((change) => linesOfChange(change, shown.after.workflow));
  if (!earlier) lines.unshift(`The workflow is new since ${from}.`);
  if (moved > 0) lines.push(`${moved} ${moved === 1 ? 'step' : 'steps'} moved.`);
  console.log(printable(lines.join('\n') || `No changes since ${from}.`));
}
