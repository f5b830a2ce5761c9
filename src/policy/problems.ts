import { checkRequiredChecks } from '../workflow/checks/required-checks.ts';
import type { Workflow } from '../workflow/document.ts';
import { hookKey } from '../workflow/plugin-hook.ts';
import { type Problem, warning } from '../workflow/problem.ts';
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
    const sentences = [
      `${name} needs the MCP server "${server}", which is not configured.`,
      `Add it to .mcp.json, or give the name of yours as mcp_config.server_name in ${file}.`,
      ...(setup ? [setup] : []),
      ...(prefixServer ? [`By the manifest's prefix, Claude Code may know it as "${prefixServer}".`] : []),
    ];
    yield warning('MCP_SERVER_UNKNOWN', sentences.join(' '));
  }
  for (const hook of hooks.filter(({ status }) => status === 'leftOut')) {
    yield warning(
      'OPTIONAL_HOOK_LEFT_OUT',
      `The optional hook ${hookKey(hook)} is left out, because no step has the phase "${hook.phase}". Give a step that phase to get it.`,
    );
  }
}
