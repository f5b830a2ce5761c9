// Checks that the user trusts the calls, servers and commands of a run.
import type { RunPlan } from '../engine/plan.ts';
import type { TrustedCall } from '../engine/run.ts';
import { shellWord } from '../export/markdown/escape.ts';
import { type DiscoveredServer, discoverServers } from '../mcp/discover.ts';
import { isCallTrusted, isServerTrusted } from '../project/trust.ts';
import { triggerOfDirectStep } from '../workflow/direct.ts';
import type { PlanLocation } from './run-paths.ts';
import { workflowFileOf } from './workflow-file.ts';

/** The argument that the user must give to `runsheet trust`. */
function trustArgumentOf({ root, skill }: PlanLocation, name: string): string {
  if (skill) return shellWord(skill);
  const file = workflowFileOf(root, name);
  return file ? shellWord(file) : 'FILE';
}

/** Returns why the call may not be made, unless the user trusts it. */
export function trustRefusal(
  planLocation: PlanLocation,
  name: string,
  { when, call }: TrustedCall,
  owner: 'hook' | 'step',
): string | undefined {
  if (isCallTrusted(planLocation.root, when, call)) return undefined;
  const subject = owner === 'hook' ? 'this hook' : 'its call';
  const place = owner === 'hook' ? "in the editor's Hooks panel" : 'on that step in the editor';
  const isProjectsOwnPlan = !planLocation.skill;
  const inEditor = isProjectsOwnPlan ? `${place}, or ` : '';
  return `The user has not trusted ${subject}. Only they can trust it: ${inEditor}with runsheet trust ${trustArgumentOf(planLocation, name)}`;
}

function serverRefusal(servers: DiscoveredServer[], name: string): string | undefined {
  const server = servers.find((candidate) => candidate.name === name);
  if (!server) return `No config defines its server "${name}". Add that to .mcp.json.`;
  if (isServerTrusted(server)) return undefined;
  return `The user has not trusted its server. Only they can trust it: in the editor's Servers panel, or with runsheet trust ${shellWord(name)}`;
}

/** One refusal for each of the plan's commands that the user has not trusted. */
async function commandRefusals(planLocation: PlanLocation, { name, steps }: RunPlan): Promise<string[]> {
  // A plan without commands is spared loading the code that runs them.
  if (!steps.some(({ command }) => command)) return [];
  const { commandRefusal } = await import('./shell.ts');
  const trustArgument = trustArgumentOf(planLocation, name);
  return steps.flatMap((step) => commandRefusal(planLocation, step, trustArgument) ?? []);
}

export interface TrustCheck {
  /** Why a required hook, a direct step or a command would fail the run. */
  refusals: string[];
  /** Why an optional hook will fail. */
  warnings: string[];
}

/** Checks the whole plan, so that a run is refused before any of its work is done. */
export async function checkTrust(planLocation: PlanLocation, plan: RunPlan): Promise<TrustCheck> {
  // A hook with `agent` is called by the agent. Only the calls that Runsheet makes itself need this trust.
  const calledHooks = plan.hooks.filter(({ agent }) => !agent);
  const callsTools = calledHooks.length > 0 || plan.steps.some(({ direct }) => direct);
  const servers = callsTools ? discoverServers(planLocation.root).servers : [];

  function causesOfFailure(trusted: TrustedCall, owner: 'hook' | 'step'): string[] {
    const causes = [trustRefusal(planLocation, plan.name, trusted, owner), serverRefusal(servers, trusted.call.server)];
    return causes.filter((cause) => cause !== undefined);
  }

  const refusals: string[] = [];
  const warnings: string[] = [];
  for (const hook of calledHooks) {
    for (const cause of causesOfFailure(hook, 'hook')) {
      if (hook.required) refusals.push(`The required hook "${hook.name}" would fail. ${cause}`);
      else warnings.push(`Tell the user now that the hook "${hook.name}" will fail. ${cause}`);
    }
  }
  for (const { id, title, direct } of plan.steps) {
    if (!direct) continue;
    const causes = causesOfFailure({ when: triggerOfDirectStep(id), call: direct.call }, 'step');
    refusals.push(...causes.map((cause) => `The direct step "${title}" would fail. ${cause}`));
  }
  refusals.push(...(await commandRefusals(planLocation, plan)));
  return { refusals, warnings };
}
