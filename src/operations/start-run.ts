// Starts a run that has passed its checks. The editor and the command line both come here.
import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { RunPlan } from '../engine/plan.ts';
import { hasStarted } from '../engine/run.ts';
import { commandName } from '../export/file-names.ts';
import { projectPath } from '../project/paths.ts';
import { AgentLaunch } from '../runs/launch/agent-launch.ts';
import type { AgentStart, Launcher, StreamEvent } from '../runs/launch/launcher.ts';
import { pathWithRunsheet } from '../runs/launch/process.ts';
import { openRun } from '../runs/launch/records.ts';
import type { RunExport } from '../runs/launch/temporary-export.ts';
import { readPlan } from '../runs/plans.ts';
import { redactorFor } from '../runs/redact.ts';
import { moveToNewSession } from '../runs/resume.ts';
import type { RunLocation } from '../runs/session.ts';
import { storedInputs } from '../runs/start.ts';
import type { OpenRun } from '../runs/store.ts';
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
  /** More for the agent to read, after the request. */
  instructions?: string;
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
  const wantsLatest = resume === true;
  return moveToNewSession(root, plan, wantsLatest ? undefined : resume);
}

/** Among several arguments, one that holds a space is quoted so that it stays one value. */
function quotedWhereNeeded(args: string[]): string[] {
  if (args.length < 2) return args;
  return args.map((arg) => (/\s/.test(arg) ? JSON.stringify(arg) : arg));
}

function resumeInstruction({ target }: Launcher, name: string, { id }: Resumed): string {
  // An agent that runs an `agent-skill` may choose its session's id itself, so its report names the run.
  const start =
    target === 'agent-skill' ? `with runsheet step ${commandName(name)} start --resume ${id}` : 'with no inputs';
  return `Continue the run ${id}: report the start ${start}, and follow the reply.`;
}

export function promptFor(launcher: Launcher, exported: RunExport, request: StartRequest, resumed?: Resumed): string {
  const { args = [], inputs, instructions } = request;
  const words = [launcher.invocation(exported.name, exported.entryFile)];
  if (resumed) words.push(resumeInstruction(launcher, exported.name, resumed));
  const pairs = [...inputs].map(([name, value]) => `${name}=${value}`);
  const line = [...words, ...quotedWhereNeeded([...args, ...pairs])].join(' ');
  return instructions ? `${line}\n\n${instructions}` : line;
}

export async function startWithoutAgent(root: string, plan: RunPlan, request: StartRequest): Promise<RunStart> {
  const resumed = await resumeIfAsked(root, plan, request);
  const { workflow, file, inputs } = request;
  return { workflow, file: projectPath(root, file), inputs, session: resumed?.session };
}

/** A run whose record is open, and which waits for its agent. */
interface OpenedRun {
  run: OpenRun;
  place: RunLocation;
  runExport: RunExport;
  start: AgentStart;
}

interface AgentToStart {
  launcher: Launcher;
  /** Gives the export, and writes it if it is a temporary one. */
  getExport(): Promise<RunExport>;
}

/** Opens the record of a new or resumed run, gets its export, and makes the prompt that starts the agent on it. */
export async function openRunForAgent(
  root: string,
  request: StartRequest,
  { launcher, getExport }: AgentToStart,
): Promise<OpenedRun> {
  // This plan is only for the name and for resuming. The run follows the plan that is read from the export below.
  const draftPlan = planOf(root, request.workflow);
  const { name } = draftPlan;
  const resumed = await resumeIfAsked(root, draftPlan, request);
  const session = resumed?.session ?? randomUUID();

  const runExport = await getExport();
  const skillFolder = join(root, dirname(runExport.entryFile));
  const plan = readPlan({ root, skill: skillFolder }, name);
  const place = { root, skill: skillFolder, folder: root, key: { name, session }, plan };
  const run = await openRun(place, projectPath(root, request.file), request);

  // If the run has had no report yet, no agent has passed on its inputs, so the prompt must give the stored ones.
  const inputs = hasStarted(run) ? request.inputs : storedInputs(run);
  const prompt = promptFor(launcher, runExport, { ...request, inputs }, resumed);
  const start = { root, prompt, session, plugin: runExport.plugin, args: request.agentArgs ?? [] };
  return { run, place, runExport, start };
}

/** Opens the run and starts the agent without a terminal. Runsheet talks to it through stdin and stdout. */
export async function launchAgent(
  root: string,
  request: StartRequest,
  { launcher, getExport, onChange }: AgentToStart & { onChange(event?: StreamEvent): void },
): Promise<AgentLaunch> {
  const env = { PATH: pathWithRunsheet(request.script) };
  const { run, place, runExport, start } = await openRunForAgent(root, request, { launcher, getExport });
  const program = { command: launcher.command, args: launcher.pipedArguments(start), root, env };
  const redact = redactorFor(root, run.values, run.plan);
  const { prompt } = start;
  return new AgentLaunch({ launcher, program, prompt, place, redact, onChange, cleanUp: runExport.remove });
}
