import type { Command } from 'commander';
import { libraryChecker } from '../../operations/library.ts';
import { knownSecrets } from '../../operations/secrets.ts';
import { validateInProject } from '../../operations/validate.ts';
import { loadWorkflowFile } from '../../project/read.ts';
import { findProject } from '../../project/root.ts';
import { UserError } from '../../workflow/errors.ts';
import { finding, hasErrors, type Problem, printedProblem } from '../../workflow/problem.ts';
import { EXIT, example, printable, printJson, problemLine, reportRepairs, withProgress } from '../output.ts';

export function register(program: Command): void {
  program
    .command('validate')
    .description('Check workflows for errors and warnings')
    .argument('<files...>', 'workflow files, in any format version')
    .option('--json', 'print [{file, problems}] as JSON')
    .addHelpText('after', example('runsheet validate .runsheet/workflows/*.json'))
    .action(validate);
}

async function validate(files: string[], options: { json?: boolean }): Promise<void> {
  const results: { file: string; problems: Problem[] }[] = [];
  const root = findProject(process.cwd());
  const checkLibrary = libraryChecker(root);
  const secrets = knownSecrets(root);
  let hasUnreadableFile = false;
  for (const file of withProgress(files)) {
    try {
      const loaded = loadWorkflowFile(file);
      reportRepairs(file, loaded);
      const problems = [...validateInProject(root, loaded.workflow, secrets), ...(await checkLibrary(loaded.workflow))];
      results.push({ file, problems });
      if (options.json) continue;
      const lines = problems.map((problem) => problemLine(file, problem));
      console.log([...lines, summaryLine(file, problems)].join('\n'));
    } catch (failure) {
      if (!(failure instanceof UserError)) throw failure;
      console.error(printable(failure.message));
      results.push({ file, problems: [finding('FILE_UNREADABLE', { cause: failure.message })] });
      hasUnreadableFile = true;
    }
  }
  if (options.json) printJson(results.map(({ file, problems }) => ({ file, problems: problems.map(printedProblem) })));
  if (hasUnreadableFile) process.exitCode = EXIT.unusable;
  else process.exitCode = results.some(({ problems }) => hasErrors(problems)) ? EXIT.failed : EXIT.done;
}

function summaryLine(file: string, problems: Problem[]): string {
  const counts: string[] = [];
  for (const severity of ['error', 'warning']) {
    const count = problems.filter((problem) => problem.severity === severity).length;
    if (count === 1) counts.push(`1 ${severity}`);
    else if (count > 1) counts.push(`${count} ${severity}s`);
  }
  return printable(`${file}: ${counts.join(', ') || 'no problems'}`);
}
