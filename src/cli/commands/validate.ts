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
  let exitCode: number = EXIT.done;
  for (const file of withProgress(files)) {
    try {
      const read = loadWorkflowFile(file);
      reportRepairs(file, read);
      const problems = [...validateInProject(root, read.workflow, secrets), ...(await checkLibrary(read.workflow))];
      results.push({ file, problems });
      if (hasErrors(problems)) exitCode = Math.max(exitCode, EXIT.failed);
      if (options.json) continue;
      const lines = problems.map((problem) => problemLine(file, problem));
      console.log([...lines, summary(file, problems)].join('\n'));
    } catch (failure) {
      if (!(failure instanceof UserError)) throw failure;
      console.error(printable(failure.message));
      results.push({ file, problems: [finding('FILE_UNREADABLE', { cause: failure.message })] });
      exitCode = EXIT.unusable;
    }
  }
  if (options.json) printJson(results.map(({ file, problems }) => ({ file, problems: problems.map(printedProblem) })));
  process.exitCode = exitCode;
}

function summary(file: string, problems: Problem[]): string {
  const counts = ['error', 'warning'].flatMap((kind) => {
    const count = problems.filter(({ severity }) => severity === kind).length;
    if (count === 0) return [];
    return count === 1 ? `1 ${kind}` : `${count} ${kind}s`;
  });
  return printable(`${file}: ${counts.join(', ') || 'no problems'}`);
}
