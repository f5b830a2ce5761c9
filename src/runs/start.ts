// What a run needs from this machine and this session, checked before any work is done.
import type { RunPlan } from '../engine/plan.ts';
import type { TrustedCall } from '../engine/run.ts';
import { shellWord } from '../export/markdown/escape.ts';
import { discoverServers } from '../mcp/discover.ts';
import { readRecords } from '../project/exports/records.ts';
import { isCallTrusted, isServerTrusted } from '../project/trust.ts';
import { triggerOfDirectStep } from '../workflow/direct.ts';
import { planPath, type RunHome } from './run-paths.ts';

/** The workflow from which the project's tracked export of that name was made. */
export function workflowFileOf(root: string, name: string): string | undefined {
  return [...readRecords(root).values()].find(({ files }) => Object.hasOwn(files, planPath(root, name)))?.source;
}

/** The argument that the user must give to `runsheet trust`. */
function trustArgumentOf({ root, skill }: RunHome, name: string): string {
  if (skill) return shellWord(skill);
  const file = workflowFileOf(root, name);
  return file ? shellWord(file) : 'FILE';
}

export function trustRefusal(
  home: RunHome,
  name: string,
  { when, call }: TrustedCall,
  owner: 'hook' | 'step',
): string | undefined {
  if (isCallTrusted(home.root, when, call)) return undefined;
  const subject = owner === 'hook' ? 'this hook' : 'its call';
  const place = owner === 'hook' ? "in the editor's Hooks panel" : 'on that step in the editor';
  const inEditor = home.skill ? '' : `${place}, or `;
  return `The user has not trusted ${subject}. Only they can trust it: ${inEditor}with runsheet trust ${trustArgumentOf(home, name)}`;
}

/** Why a required hook, a direct step or a command would fail the run, and a warning for each optional hook that will fail. */
export async function checkTrust(
  home: RunHome,
  { name, hooks, steps }: RunPlan,
): Promise<{ refusals: string[]; warnings: string[] }> {
  const { root } = home;
  const called = hooks.filter(({ agent }) => !agent);
  const callsTools = called.length > 0 || steps.some(({ direct }) => direct);
  const servers = callsTools ? discoverServers(root).servers : [];
  function serverRefusal({ call }: Pick<TrustedCall, 'call'>): string | undefined {
    const server = servers.find((one) => one.name === call.server);
    if (!server) return `No config defines its server "${call.server}". Add that to .mcp.json.`;
    if (isServerTrusted(server)) return undefined;
    return `The user has not trusted its server. Only they can trust it: in the editor's Servers panel, or with runsheet trust ${shellWord(server.name)}`;
  }

  const refusals: string[] = [];
  const warnings: string[] = [];
  for (const hook of called) {
    for (const cause of [trustRefusal(home, name, hook, 'hook'), serverRefusal(hook)]) {
      if (!cause) continue;
      if (hook.required) refusals.push(`The required hook "${hook.name}" would fail. ${cause}`);
      else warnings.push(`Tell the user now that the hook "${hook.name}" will fail. ${cause}`);
    }
  }
  for (const { id, title, direct } of steps) {
    if (!direct) continue;
    const trusted = { when: triggerOfDirectStep(id), call: direct.call };
    for (const cause of [trustRefusal(home, name, trusted, 'step'), serverRefusal(direct)]) {
      if (cause) refusals.push(`The direct step "${title}" would fail. ${cause}`);
    }
  }
  if (steps.some(({ command }) => command)) {
    const { commandRefusal } = await import('./shell.ts');
    const file = trustArgumentOf(home, name);
    refusals.push(...steps.flatMap((step) => commandRefusal(home, step, file) ?? []));
  }
  return { refusals, warnings };
}
