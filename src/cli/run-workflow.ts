import { needsOf } from '../export/servers.ts';
import { exportToProject } from '../project/exports/write.ts';
import { loadWorkflowFile } from '../project/read.ts';
import { launchClaude } from '../runs/launch.ts';
import { RUNSHEET_NOT_FOUND, readinessOf } from '../runs/readiness.ts';
import { UserError } from '../workflow/errors.ts';
import { printable, problemLine, reportRepairs } from './output.ts';

/** Exports a skill and starts Claude Code on it. Gives Claude Code's exit code. */
export async function runWorkflow(file: string, args: string[], force: boolean): Promise<number> {
  const root = process.cwd();
  const read = loadWorkflowFile(file);
  reportRepairs(file, read);
  const { workflow } = read;
  const needs = needsOf(workflow);
  const { trustShellHooks, problems: unready } = readinessOf(root, needs, 'claude-skill', file);
  const request = { workflow, source: file, trustShellHooks };
  const { name, problems } = await exportToProject(root, request, () => (force ? 'force' : 'write'));
  // The Claude Code that we start is given this very `runsheet`.
  for (const problem of [...problems, ...unready])
    if (problem !== RUNSHEET_NOT_FOUND) console.error(problemLine(file, problem));
  if (workflow.mcpHooks?.some(({ id, required }) => required && unready.some(({ hookId }) => hookId === id))) {
    throw new UserError('failed', 'Claude Code was not started, because a required hook would fail.');
  }
  const words = args.map((arg) => (args.length > 1 && /\s/.test(arg) ? JSON.stringify(arg) : arg));
  const prompt = [`/${name}`, ...words].join(' ');
  console.error(printable(`Starting Claude Code with ${prompt}`));
  return launchClaude(root, prompt, needs.tracked ? process.argv[1] : undefined);
}
