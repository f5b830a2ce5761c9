import { checkRequiredChecks } from '../workflow/checks/required-checks.ts';
import type { Workflow } from '../workflow/document.ts';
import { pluginHookKey } from '../workflow/plugin-hook.ts';
import { finding, type Problem } from '../workflow/problem.ts';
import type { Analysis } from './analysis.ts';
import type { PhasedFlow } from './phases.ts';
import type { Rules } from './rules.ts';

/** What the user is shown before anything changes. */
export interface Review {
  analysis: Analysis;
  /** Phase by phase, in running order. */
  hooks: ReviewedPluginHook[];
  questions: PhaseQuestion[];
  /** Errors first. */
  problems: Problem[];
}

export interface ReviewedPluginHook {
  phase: string;
  plugin: string;
  hook: string;
  required: boolean;
  reason: string;
  /**
   * - `restore`: the hook exists, but is disabled or optional.
   * - `move`: it exists, but outside its phase or in the wrong order.
   * - `change`: it exists, with other inputs.
   * - `unplaced`: it waits for an answer about its phase.
   * - `leftOut`: it is optional, and the workflow has none of its phases.
   */
  status: 'add' | 'present' | 'restore' | 'move' | 'change' | 'unplaced' | 'skipped' | 'leftOut';
  server: string;
  tools: string[];
  inputs: string[];
  outputs: string[];
  /** The steps or groups that it follows. */
  nodeIds: string[];
}

/** A phase that a hook needs and the workflow does not have. */
export interface PhaseQuestion {
  phase: string;
  /** Each is `PLUGIN/HOOK`. */
  hooks: string[];
  /** The steps that these hooks can follow without breaking a required-after rule. */
  steps: { id: string; name: string; title: string }[];
  answered: boolean;
}

export const changesWorkflow = ({ status }: ReviewedPluginHook): boolean =>
  ['add', 'restore', 'move', 'change'].includes(status);
export const isDropped = ({ status }: ReviewedPluginHook): boolean => status === 'skipped' || status === 'leftOut';

/** The problems that the validator will report for the required checks once the hooks are added. */
export const requiredCheckProblems = (workflow: Workflow, { graph, order }: PhasedFlow): Problem[] => [
  ...checkRequiredChecks({ workflow, flow: workflow, graph, order }),
];

/** Maps each plugin whose server is not configured in the project to that server's name. */
export function unconfiguredServers(hooks: ReviewedPluginHook[], configured: string[]): Map<string, string> {
  const unconfigured = hooks.filter((hook) => !isDropped(hook) && !configured.includes(hook.server));
  return new Map(unconfigured.map(({ plugin, server }) => [plugin, server]));
}

export function* hookProblems(
  hooks: ReviewedPluginHook[],
  rules: Rules,
  { configuredServers }: InjectOptions,
): Iterable<Problem> {
  const unconfigured = configuredServers ? unconfiguredServers(hooks, configuredServers) : [];
  for (const [name, server] of unconfigured) {
    const plugin = rules.plugins.find((candidate) => candidate.name === name);
    const { setup, prefixServer, file = `.runsheet/plugins/${name}.yml` } = plugin ?? {};
    yield finding('MCP_SERVER_UNKNOWN.plugin', { plugin: name, server, file, setup, prefixServer });
  }
  for (const hook of hooks.filter(({ status }) => status === 'leftOut')) {
    yield finding('OPTIONAL_HOOK_LEFT_OUT', { hook: pluginHookKey(hook), phase: hook.phase });
  }
}

/** The user's choices in a review. A hook is named `PLUGIN/HOOK`. */
export interface InjectOptions {
  skipOptional?: boolean;
  /** Optional hooks to leave out. A required one stays. */
  skip?: string[];
  /** Hooks to add though the task does not call for them. */
  add?: string[];
  /** By hook: its inputs, each a name or `name: value`, in place of the manifest's. */
  inputs?: Record<string, string[]>;
  /** By plugin: the server to call in place of the manifest's. */
  servers?: Record<string, string>;
  /** By missing phase: the name or id of the step that its hooks follow. */
  steps?: Record<string, string>;
  /** Missing phases to add as new steps; `true` adds every one that is needed. */
  addPhases?: true | string[];
  /** The servers that the project has. Without it, no server is reported as unconfigured. */
  configuredServers?: string[];
}

/** Looks up own keys only, because a user may name a phase or a plugin `constructor`. */
export function choiceFor<Value>(choices: Record<string, Value> | undefined, name: string): Value | undefined {
  return choices && Object.hasOwn(choices, name) ? choices[name] : undefined;
}
