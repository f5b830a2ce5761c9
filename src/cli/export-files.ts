import { exportWorkflow } from '../export/index.ts';
import { needsOf } from '../export/servers.ts';
import { hasShellHooks } from '../export/settings.ts';
import type { ExportTarget } from '../export/targets.ts';
import { loadWorkflowFile } from '../project/read.ts';
import type { Readiness } from '../runs/readiness.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { hasErrors, type Problem } from '../workflow/problem.ts';
import { EXIT, printFileText, problemLine, reportFailure, reportRepairs } from './output.ts';

export interface ExportFlags {
  target: ExportTarget;
  out?: string;
  stdout?: boolean;
  check?: boolean;
  force?: boolean;
}

/** One bad file does not stop the others; the exit code is that of the worst. */
export async function exportFiles(files: string[], flags: ExportFlags): Promise<void> {
  let worst: number = EXIT.done;
  for (const file of files) {
    worst = Math.max(worst, await exportFile(file, flags).catch(reportFailure));
  }
  process.exitCode = worst;
}

/** Most workflows need nothing of the machine, and then reading its config is not loaded at all. */
async function readinessFor(root: string, workflow: Workflow, target: ExportTarget, file: string): Promise<Readiness> {
  const needs = needsOf(workflow);
  if (!needs.tracked && needs.serverIds.length === 0 && !hasShellHooks(workflow))
    return { trustShellHooks: false, problems: [] };
  const { readinessOf } = await import('../runs/readiness.ts');
  return readinessOf(root, needs, target, file);
}

async function exportFile(file: string, flags: ExportFlags): Promise<number> {
  const root = process.cwd();
  const read = loadWorkflowFile(file);
  reportRepairs(file, read);
  const { workflow } = read;
  const readiness = await readinessFor(root, workflow, flags.target, file);
  const options = { target: flags.target, trustShellHooks: readiness.trustShellHooks };
  const report = (problems: Problem[]): void => {
    if (problems.length > 0)
      process.stderr.write(problems.map((problem) => `${problemLine(file, problem)}\n`).join(''));
  };
  const compiled = exportWorkflow(workflow, options);
  const { files, problems, validation } = compiled;
  report([...validation, ...problems, ...readiness.problems]);
  if (hasErrors(validation)) throw new UserError('failed', `${file} was not exported. Fix its errors first.`);
  if (flags.stdout) {
    printFileText(files[0]?.text ?? '');
    return EXIT.done;
  }
  const { writeOrCheck } = await import('./export-review.ts');
  return writeOrCheck(root, { workflow, source: file, out: flags.out, ...options }, compiled, flags);
}
