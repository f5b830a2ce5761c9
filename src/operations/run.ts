import { needsNoAgent, type RunPlan } from '../engine/plan.ts';
import { commandName, exportNameOf } from '../export/file-names.ts';
import { needsOf } from '../export/servers.ts';
import { projectPath } from '../project/paths.ts';
import { prepareWorkflow } from '../rehearsal/prepare.ts';
import { launchClaude } from '../runs/launch.ts';
import { inputsOf } from '../runs/report-arguments.ts';
import { moveToNewSession } from '../runs/resume.ts';
import { type RunProgress, runWithoutAgent } from '../runs/without-agent.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { isTracked } from '../workflow/hooks.ts';
import { hasErrors, type Problem } from '../workflow/problem.ts';
import { validateWorkflow } from '../workflow/validate.ts';
import { assertTrusted, compileExport, writeExport } from './export.ts';
import { readinessOf } from './readiness.ts';

const BLOCKS_DIRECT_STEP = ['EXPORT_DIRECT_UNTRUSTED', 'EXPORT_SERVER_UNTRUSTED', 'EXPORT_SERVER_UNKNOWN'];

export type { RunProgress };

export interface RunRequest {
  workflow: Workflow;
  file: string;
  /** The user's request, as the shell split it. */
  args: string[];
  /** Inputs by name, each as `NAME=VALUE`. */
  inputs: string[];
  /** Overwrite exported files that were edited by hand. */
  force?: boolean;
  /** The id of the run to continue, or true for the latest one. */
  resume?: string | true;
  /** The path of this `runsheet` command, which a tracked run calls. */
  script?: string;
  onProblem(problem: Problem): void;
  onStart(prompt: string): void;
  /** In a run with no agent: steps and hooks have ended, or the run has. */
  onProgress(progress: RunProgress): void;
}

/** Runs a workflow, and returns the exit code. If it needs a model, this exports it and starts Claude Code on it. */
export async function runWorkflow(root: string, request: RunRequest): Promise<number> {
  const { workflow, args, resume } = request;
  const plan = planWithoutAgent(workflow);
  if (plan) return runOwnSteps(root, request, plan);

  const name = await exportForRun(root, request);

  const runId = resume === true ? undefined : resume;
  const resumed = resume ? await moveToNewSession(root, commandName(name), runId) : undefined;
  const words = [`/${name}`];
  if (resumed) words.push(`Continue the run ${resumed.id}: report the start with no inputs, and follow the reply.`);
  const prompt = [...words, ...quotedWhereNeeded([...args, ...request.inputs])].join(' ');

  request.onStart(prompt);
  const script = isTracked(workflow) ? request.script : undefined;
  return launchClaude(root, prompt, script, resumed?.session);
}

/** Returns undefined if the workflow needs a model, or has errors, which the export then reports. */
function planWithoutAgent(workflow: Workflow): RunPlan | undefined {
  if (hasErrors(validateWorkflow(workflow))) return undefined;
  const { plan } = prepareWorkflow(workflow);
  return needsNoAgent(plan) ? { ...plan, name: commandName(exportNameOf(workflow)) } : undefined;
}

async function runOwnSteps(root: string, request: RunRequest, plan: RunPlan): Promise<number> {
  const { workflow, file, resume, onProblem, onProgress } = request;
  const needs = { ...needsOf(workflow), tracked: true };
  const { problems } = readinessOf(root, needs, 'claude-skill', file);
  const blocking = problems.filter(({ code }) => code !== 'EXPORT_RUNSHEET_NOT_FOUND');
  for (const problem of blocking) onProblem(problem);
  const isOptional = ({ hookId }: Problem): boolean =>
    plan.hooks.some(({ id, required }) => id === hookId && !required);
  if (!blocking.every(isOptional)) throw new UserError('failed', 'The run was not started.');

  const inputs = resume ? undefined : inputsFor(plan, request);
  // `true` resumes without naming a run.
  const runId = resume === true ? undefined : resume;
  const resumed = resume ? await moveToNewSession(root, plan.name, runId, plan) : undefined;
  const start = { file: projectPath(root, file), inputs, session: resumed?.session };
  const { status } = await runWithoutAgent(root, plan, start, onProgress);
  return status === 'completed' ? 0 : 1;
}

/** No model reads the request, so its arguments fill, in order, the inputs that were not given by name. */
function inputsFor(plan: RunPlan, { args, inputs: named }: RunRequest): Map<string, string> {
  const inputs = inputsOf(plan, named);
  const open = plan.inputs.filter(({ name }) => !inputs.has(name));
  if (args.length > open.length) {
    const remedy = open.length === 0 ? 'Give options before the file.' : 'Put a value that has spaces in quotes.';
    throw new UserError('invalid', `The workflow has no input for the argument "${args[open.length]}". ${remedy}`);
  }
  for (const [index, { name, needed }] of open.entries()) {
    const value = args[index];
    if (value !== undefined) inputs.set(name, value);
    else if (needed)
      throw new UserError('invalid', `The run needs an input. Give --input ${name}=VALUE before the file.`);
  }
  return inputs;
}

/** Returns the name of the skill or command. Throws if a required hook or a direct step would fail on this computer. */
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
  if (localProblems.some(({ code, nodeId }) => nodeId !== undefined && BLOCKS_DIRECT_STEP.includes(code))) {
    throw new UserError('failed', 'Claude Code was not started, because a direct step would fail.');
  }
  return name;
}

/** Among several arguments, one that holds a space is quoted so that it stays one value. */
function quotedWhereNeeded(args: string[]): string[] {
  if (args.length < 2) return args;
  return args.map((arg) => (/\s/.test(arg) ? JSON.stringify(arg) : arg));
}
