// Starts a run that has passed its checks. The editor and the command line both come here.
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import type { RunPlan } from '../engine/plan.ts';
import type { ExportFile } from '../export/markdown/print.ts';
import { projectPath } from '../project/paths.ts';
import { AgentLaunch } from '../runs/launch/agent-launch.ts';
import type { Launcher, StreamEvent } from '../runs/launch/launcher.ts';
import { pathWithRunsheet } from '../runs/launch/process.ts';
import { openRun } from '../runs/launch/records.ts';
import { TEMPORARY_PLUGIN, writeTemporaryExport } from '../runs/launch/temporary-export.ts';
import { redactorFor } from '../runs/redact.ts';
import { moveToNewSession } from '../runs/resume.ts';
import { readPlan } from '../runs/store.ts';
import type { RunStart } from '../runs/without-agent.ts';
import { defaultOf, type Workflow } from '../workflow/document.ts';
import { planOf, type WorkflowInFile } from './run-checks.ts';

export interface StartRequest extends WorkflowInFile {
  inputs: Map<string, string>;
  /** The user's request, as the shell split it. */
  args?: string[];
  /** The id of the run to continue, or true for the latest one. */
  resume?: string | true;
  /** The user's own arguments for the agent. */
  agentArgs?: string[];
  /** The path of this `runsheet` command, which a tracked run calls. */
  script?: string;
}

interface Resumed {
  id: string;
  session: string;
}

export function missingInputs({ inputs = [] }: Workflow, given: Map<string, string>): string[] {
  const required = inputs.filter((input) => input.required && defaultOf(input) === undefined);
  return required.map(({ name }) => name).filter((name) => !given.has(name));
}

export async function resumeIfAsked(
  root: string,
  plan: RunPlan,
  { resume }: StartRequest,
): Promise<Resumed | undefined> {
  if (!resume) return undefined;
  return moveToNewSession(root, plan, resume === true ? undefined : resume);
}

/** Among several arguments, one that holds a space is quoted so that it stays one value. */
function quotedWhereNeeded(args: string[]): string[] {
  if (args.length < 2) return args;
  return args.map((arg) => (/\s/.test(arg) ? JSON.stringify(arg) : arg));
}

export function promptFor(invocation: string, { args = [], inputs }: StartRequest, resumed?: Resumed): string {
  const words = [invocation];
  if (resumed) words.push(`Continue the run ${resumed.id}: report the start with no inputs, and follow the reply.`);
  const pairs = [...inputs].map(([name, value]) => `${name}=${value}`);
  return [...words, ...quotedWhereNeeded([...args, ...pairs])].join(' ');
}

export async function startWithoutAgent(root: string, plan: RunPlan, request: StartRequest): Promise<RunStart> {
  const resumed = await resumeIfAsked(root, plan, request);
  return { file: projectPath(root, request.file), inputs: request.inputs, session: resumed?.session };
}

interface AgentSetUp {
  launcher: Launcher;
  /** The files of the temporary export. */
  files: ExportFile[];
  onChange(event?: StreamEvent): void;
}

/** Starts the agent with pipes, on a temporary export of the workflow. */
export async function launchAgent(
  root: string,
  request: StartRequest,
  { launcher, files, onChange }: AgentSetUp,
): Promise<AgentLaunch> {
  const draftPlan = planOf(root, request.workflow);
  const { name } = draftPlan;
  const env = { PATH: pathWithRunsheet(request.script) };
  const resumed = await resumeIfAsked(root, draftPlan, request);
  const session = resumed?.session ?? randomUUID();

  const { plugin, skill, remove } = await writeTemporaryExport(root, session, files);
  const place = { root, skill, folder: root, key: { name, session }, plan: readPlan({ root, skill }, name) };
  await openRun(place, projectPath(root, request.file));

  const prompt = promptFor(launcher.invocation(`${TEMPORARY_PLUGIN}:${basename(skill)}`), request, resumed);
  const args = launcher.pipedArguments({ root, prompt, session, plugin, args: request.agentArgs ?? [] });
  const inputValues = [...request.inputs].map(([input, value]) => [`inputs.${input}`, value]);
  const redact = redactorFor(root, Object.fromEntries(inputValues));
  const program = { command: launcher.program, args, root, env };
  return new AgentLaunch({ launcher, program, prompt, place, redact, onChange, cleanUp: remove });
}
