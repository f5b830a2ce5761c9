// Everything that is checked before a run does any work.

import { needsNoAgent, type RunPlan } from '../engine/plan.ts';
import { commandName, exportNameOf } from '../export/file-names.ts';
import { shellWord } from '../export/markdown/escape.ts';
import type { ExportFile } from '../export/markdown/print.ts';
import { needsOf } from '../export/servers.ts';
import { TARGETS } from '../export/targets.ts';
import { missingTrust, needsTrust } from '../export/trust.ts';
import { discoverServers } from '../mcp/discover.ts';
import { isOnPath } from '../project/paths.ts';
import { isServerTrusted } from '../project/trust.ts';
import { readCalled, withCalledSteps } from '../project/workflows/called.ts';
import { validateWithCalled } from '../project/workflows/problems.ts';
import { prepareWorkflow } from '../rehearsal/prepare.ts';
import { AGENTS, agentWithId, DEFAULT_AGENT } from '../runs/agents/index.ts';
import type { Launcher, RunMode } from '../runs/launch/launcher.ts';
import { TEMPORARY_PLUGIN } from '../runs/launch/temporary-export.ts';
import type { LaunchCheck, LaunchProblem } from '../runs/launch/types.ts';
import type { Workflow } from '../workflow/document.ts';
import { isTracked } from '../workflow/hooks.ts';
import { finding, hasErrors, type Problem } from '../workflow/problem.ts';
import { maskSecretsInMessages } from '../workflow/secrets.ts';
import { compileExport } from './export.ts';
import { readinessOf } from './readiness.ts';
import { findProjectSecrets } from './secrets.ts';

/** On a step, these mean that Runsheet could not do it. */
const BLOCKS_STEP = [
  'EXPORT_COMMAND_UNTRUSTED',
  'EXPORT_DIRECT_UNTRUSTED',
  'EXPORT_SERVER_UNTRUSTED',
  'EXPORT_SERVER_UNKNOWN',
];

export interface WorkflowInFile {
  workflow: Workflow;
  file: string;
}

interface SortedProblems {
  blockers: Problem[];
  warnings: Problem[];
}

export interface CheckedRun extends LaunchCheck {
  /** The files of the temporary export, if the run needs an agent. */
  files: ExportFile[];
}

export function planOf(root: string, workflow: Workflow): RunPlan {
  const { plan } = prepareWorkflow(workflow, readCalled(root, workflow), 'all');
  return { ...plan, name: commandName(exportNameOf(workflow)) };
}

/** A workflow with errors counts as one that needs an agent, whose export then reports them. */
export const runsWithoutAgent = (root: string, workflow: Workflow): boolean =>
  !hasErrors(validateWithCalled(root, workflow)) && needsNoAgent(planOf(root, workflow));

/** Separates what would make the run fail on this computer from what is only worth knowing. */
export function sortReadiness({ mcpHooks = [] }: Workflow, problems: Problem[]): SortedProblems {
  function blocks({ code, hookId, nodeId }: Problem): boolean {
    if (hookId !== undefined) return mcpHooks.some(({ id, required }) => id === hookId && required);
    return nodeId !== undefined && BLOCKS_STEP.includes(code);
  }
  // It does not matter if `runsheet` is not on the PATH, because we put it on the PATH of the agent that we start.
  const relevant = problems.filter(({ code }) => code !== 'EXPORT_RUNSHEET_NOT_FOUND');
  return { blockers: relevant.filter(blocks), warnings: relevant.filter((problem) => !blocks(problem)) };
}

/** Checks a run that Runsheet performs by itself. */
export function checkWithoutAgent(root: string, { workflow, file }: WorkflowInFile): SortedProblems {
  const expanded = withCalledSteps(root, workflow);
  // A run with no agent is always tracked, whatever the workflow says.
  const needs = { ...needsOf(expanded), tracked: true };
  // A secret blocks the run, because a run prints the workflow's titles and keeps a copy of it in the project.
  const secrets = findProjectSecrets(root, workflow);
  // Nothing is exported, but the run needs the same servers and trust as that of a tracked skill.
  const { problems } = readinessOf(root, needs, 'claude-skill', file);
  const maskedProblems = maskSecretsInMessages(problems, secrets);
  const { blockers, warnings } = sortReadiness(expanded, maskedProblems);
  return { blockers: [...secrets, ...blockers], warnings };
}

/**
 * A problem for each server of the workflow that Claude Code defines and the user has not trusted in Runsheet. An agent
 * that we start without a terminal cannot ask the user to approve a server.
 */
function untrustedServerProblems(root: string, workflow: Workflow): Problem[] {
  const { serverIds } = needsOf(workflow);
  const used = discoverServers(root).servers.filter(({ name }) => serverIds.includes(name));
  return used
    .filter((server) => server.inClaudeCode && !isServerTrusted(server))
    .map(({ name }) => finding('EXPORT_SERVER_UNTRUSTED.agent', { server: name, shellWord: shellWord(name) }));
}

export const AGENT_IDS = AGENTS.map(({ id }) => id);

export async function launcherOf(agentId?: string): Promise<Launcher> {
  const { id, title, target, loadProgram } = agentWithId(agentId) ?? DEFAULT_AGENT;
  const { program } = await loadProgram();
  return { ...program, id, title, target };
}

export function missingProgram({ title, command }: Launcher): LaunchProblem | undefined {
  if (isOnPath(command, { withProjectPrograms: true })) return undefined;
  const message = `${command} could not be started: it is not on the PATH. Install ${title}, and start Runsheet again.`;
  return { code: 'AGENT_NOT_FOUND', message };
}

/** What keeps the agent itself from starting, whatever the workflow. */
async function agentProblems(root: string, launcher: Launcher, mode: RunMode): Promise<LaunchProblem[]> {
  const notFound = missingProgram(launcher);
  if (notFound) return [notFound];
  return (await launcher.findBlockers?.(root, mode)) ?? [];
}

/** Checks a run in Claude Code, from the editor or headless. It writes nothing. */
export async function checkRun(
  root: string,
  request: WorkflowInFile,
  launcher: Launcher,
  mode: RunMode,
): Promise<CheckedRun> {
  const { file } = request;
  if (runsWithoutAgent(root, request.workflow)) {
    return { needsAgent: false, ...checkWithoutAgent(root, request), files: [] };
  }

  // Runsheet can follow only a tracked run, so the temporary export is always tracked.
  const isAlreadyTracked = isTracked(withCalledSteps(root, request.workflow));
  const workflow = isAlreadyTracked ? request.workflow : { ...request.workflow, tracking: true };
  const target = 'claude-plugin';
  const compiled = await compileExport(root, { workflow, file, target, pluginName: TEMPORARY_PLUGIN });
  const { readiness, validation, files, expanded } = compiled;
  const { blockers: readinessBlockers, warnings } = sortReadiness(expanded, readiness.problems);
  const areShellCommandsTrusted = readiness.trustShellHooks;
  const lacksTrust = !areShellCommandsTrusted && needsTrust(expanded, TARGETS[target]);

  const blockers: LaunchProblem[] = validation.filter(({ severity }) => severity === 'error');
  if (lacksTrust) blockers.push(missingTrust(file));
  blockers.push(...readinessBlockers, ...untrustedServerProblems(root, expanded));
  blockers.push(...(await agentProblems(root, launcher, mode)));
  return { needsAgent: true, blockers, warnings, files };
}
