import { exportWorkflow } from '../export/index.ts';
import { serversUsedBy, unknownServerWarnings } from '../export/servers.ts';
import { hasShellHooks } from '../export/settings.ts';
import { type ExportTarget, TARGETS } from '../export/targets.ts';
import { loadWorkflowFile } from '../project/read.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { isTracked } from '../workflow/hooks.ts';
import { hasErrors, type Problem } from '../workflow/problem.ts';
import { EXIT, printable, problemLine } from './output.ts';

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
    const code = await exportFile(file, flags).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      console.error(printable(error.message));
      return error.kind === 'failed' || error.kind === 'conflict' ? EXIT.failed : EXIT.unusable;
    });
    worst = Math.max(worst, code);
  }
  process.exitCode = worst;
}

async function trustsShellHooks(root: string, workflow: Workflow): Promise<boolean> {
  if (!hasShellHooks(workflow)) return false;
  const { untrustedHooks } = await import('../mcp/trust.ts');
  return !untrustedHooks(root, workflow).shell;
}

async function serverWarnings(root: string, workflow: Workflow, target: ExportTarget): Promise<Problem[]> {
  const servers = serversUsedBy(workflow);
  if (servers.length === 0) return [];
  const { serversUnknownTo } = await import('../mcp/discover.ts');
  return unknownServerWarnings(target, serversUnknownTo(target, root, servers));
}

async function runWarnings(root: string, workflow: Workflow, target: ExportTarget, file: string): Promise<Problem[]> {
  if (!TARGETS[target].claudeCode || !isTracked(workflow)) return [];
  const { trackingWarnings } = await import('../runs/readiness.ts');
  return trackingWarnings(root, workflow, file);
}

async function exportFile(file: string, flags: ExportFlags): Promise<number> {
  const root = process.cwd();
  const { workflow } = loadWorkflowFile(file);
  const options = { target: flags.target, trustShellHooks: await trustsShellHooks(root, workflow) };
  const report = (problems: Problem[]): void => {
    if (problems.length > 0)
      process.stderr.write(problems.map((problem) => `${problemLine(file, problem)}\n`).join(''));
  };
  const { files, problems, validation } = exportWorkflow(workflow, options);
  report([
    ...validation,
    ...problems,
    ...(await serverWarnings(root, workflow, flags.target)),
    ...(await runWarnings(root, workflow, flags.target, file)),
  ]);
  if (hasErrors(validation)) throw new UserError('failed', `${file} was not exported. Fix its errors first.`);
  if (flags.stdout) {
    const text = files[0]?.text ?? '';
    process.stdout.write(process.stdout.isTTY ? printable(text) : text);
    return EXIT.done;
  }
  const { writeOrCheck } = await import('./export-review.ts');
  return writeOrCheck(root, { workflow, source: file, out: flags.out, ...options }, flags);
}
