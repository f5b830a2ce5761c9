import { commandName } from '../export/file-names.ts';
import { launchClaude } from '../runs/launch.ts';
import { moveToNewSession } from '../runs/resume.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { isTracked } from '../workflow/hooks.ts';
import type { Problem } from '../workflow/problem.ts';
import { assertTrusted, compileExport, writeExport } from './export.ts';

export interface RunRequest {
  workflow: Workflow;
  file: string;
  /** The user's request, as the shell split it. */
  args: string[];
  /** Overwrite exported files that were edited by hand. */
  force?: boolean;
  /** The id of the run to continue, or true for the latest one. */
  resume?: string | true;
  /** The path of this `runsheet` command, which a tracked run calls. */
  script?: string;
  onProblem(problem: Problem): void;
  onStart(prompt: string): void;
}

/** Exports a workflow and starts Claude Code on it. Returns Claude Code's exit code. */
export async function runWorkflow(root: string, request: RunRequest): Promise<number> {
  const { workflow, args, resume } = request;
  const name = await exportForRun(root, request);

  const runId = resume === true ? undefined : resume;
  const resumed = resume ? await moveToNewSession(root, commandName(name), runId) : undefined;
  const words = [`/${name}`];
  if (resumed) words.push(`Continue the run ${resumed.id}: report the start with no inputs, and follow the reply.`);
  const prompt = [...words, ...quotedWhereNeeded(args)].join(' ');

  request.onStart(prompt);
  const script = isTracked(workflow) ? request.script : undefined;
  return launchClaude(root, prompt, script, resumed?.session);
}

/** Returns the name of the skill or command. Throws if a required hook would fail on this computer. */
async function exportForRun(root: string, { workflow, file, force, onProblem }: RunRequest): Promise<string> {
  // A skill would hide the command that the workflow was opened from.
  const target = workflow.opened?.target === 'claude-command' ? 'claude-command' : 'claude-skill';
  const compiled = await compileExport(root, { workflow, file, target });
  assertTrusted(compiled);
  const { name, problems } = await writeExport(root, compiled, () => (force ? 'force' : 'write'));

  const localProblems = compiled.readiness.problems;
  for (const problem of [...problems, ...localProblems]) {
    // The Claude Code that we start gets this `runsheet` on its PATH.
    if (problem.code !== 'EXPORT_RUNSHEET_NOT_FOUND') onProblem(problem);
  }
  const failingHookIds = new Set(localProblems.map(({ hookId }) => hookId));
  if (workflow.mcpHooks?.some(({ id, required }) => required && failingHookIds.has(id))) {
    throw new UserError('failed', 'Claude Code was not started, because a required hook would fail.');
  }
  return name;
}

/** Among several arguments, one that holds a space is quoted so that it stays one value. */
function quotedWhereNeeded(args: string[]): string[] {
  if (args.length < 2) return args;
  return args.map((arg) => (/\s/.test(arg) ? JSON.stringify(arg) : arg));
}
