import { checkRequiredChecks } from '../workflow/checks/required-checks.ts';
import type { Workflow } from '../workflow/document.ts';
import { hookKey } from '../workflow/plugin-hook.ts';
import { finding, type Problem } from '../workflow/problem.ts';
import type { InjectOptions } from './options.ts';
import type { Course } from './phases.ts';
import { isDropped, type ReviewedHook } from './review.ts';
import type { Rules } from './rules.ts';

/** What the validator will say of the required checks, once the hooks are in. */
export const avoidedChecks = (workflow: Workflow, { graph }: Course): Problem[] => [
  ...checkRequiredChecks({ workflow, flow: workflow, graph }),
];

/** The plugins whose hooks would call a server that the project lacks, each with that server. */
export function unconfiguredServers(hooks: ReviewedHook[], configured: string[]): Map<string, string> {
  const lacking = hooks.filter((hook) => !isDropped(hook) && !configured.includes(hook.server));
  return new Map(lacking.map(({ plugin, server }) => [plugin, server]));
}

export function* hookProblems(
  hooks: ReviewedHook[],
  rules: Rules,
  { configuredServers }: InjectOptions,
): Iterable<Problem> {
  for (const [name, server] of configuredServers ? unconfiguredServers(hooks, configuredServers) : []) {
    const {
      setup,
      prefixServer,
      file = `.runsheet/plugins/${name}.yml`,
    } = rules.plugins.find((one) => one.name === name) ?? {};
    yield finding('MCP_SERVER_UNKNOWN.plugin', { plugin: name, server, file, setup, prefixServer });
  }
  for (const hook of hooks.filter(({ status }) => status === 'leftOut')) {
    yield finding('OPTIONAL_HOOK_LEFT_OUT', { hook: hookKey(hook), phase: hook.phase });
  }
}
