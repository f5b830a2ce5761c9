import type { FieldReader } from './fields.ts';
import type { McpHook } from './hooks.ts';
import type { McpAction, ToolSnapshot } from './mcp/action.ts';
import { MIN_TASK_LENGTH, trimmedLength } from './mcp/check.ts';
import { toName } from './names.ts';
import { patched, withoutUndefined } from './values.ts';

const FAILURE_MODES = ['fail_workflow', 'warn', 'skip'];

/** What a manifest's hook and a Nexus workflow's `mcp_hooks` entry both describe. */
export interface PluginHook {
  plugin: string;
  hook: string;
  description?: string;
  server: string;
  tools: ToolSnapshot[];
  /** Each is a name, or `name: value`. */
  inputs: string[];
  outputs: string[];
  required: boolean;
  reason?: string;
  policy?: string;
  failureMode?: string;
  failureCriteria?: string;
}

type Origin = Pick<PluginHook, 'plugin' | 'hook'>;

/** How policies, options and messages name a hook: `mcp-supabase/security-audit`. */
export const pluginHookKey = ({ plugin, hook }: Origin): string => `${plugin}/${hook}`;

/** The id is the same in every injection, so a hook is recognised after the user has moved it. */
export const pluginHookId = ({ plugin, hook }: Origin, phase: string): string =>
  toName(`${plugin}-${hook}-${phase}`, 'hook');

/** The server of a plugin that names none. */
export const usualServerOf = (plugin: string): string => plugin.replace(/^mcp-(?=.)/, '');

export function readFailureMode(fields: FieldReader): string | undefined {
  const mode = fields.text('failure_mode');
  if (mode === undefined || FAILURE_MODES.includes(mode)) return mode;
  throw fields.refusal('failure_mode', `must be one of ${FAILURE_MODES.join(', ')}.`);
}

/** The hook's description. One that is too short to be a valid task gets a sentence in front of it. */
function intentFor({ plugin, hook, description = '' }: PluginHook): string {
  if (trimmedLength(description) >= MIN_TASK_LENGTH) return description;
  return `Carry out "${hook}" of the plugin ${plugin}. ${description}`.trim();
}

/**
 * Manifests have no schemas, so the agent chooses the arguments. If there are several tools, it also chooses the
 * tool.
 */
function actionOf(source: PluginHook): McpAction {
  const { server: serverId, tools } = source;
  const intent = intentFor(source);
  const onlyTool = tools.length === 1 ? tools[0] : undefined;
  if (!onlyTool) {
    const fullNaturalLanguageConfig = { taskDescription: intent, availableTools: tools };
    return { serverId, mode: 'fullNaturalLanguage', toolName: '', fullNaturalLanguageConfig };
  }
  return patched<McpAction>(
    { serverId, mode: 'naturalLanguageParam', toolName: onlyTool.name },
    { annotations: onlyTool.annotations, naturalLanguageParamConfig: { description: intent } },
  );
}

/** An ordinary hook that runs after a step or group. */
export function toMcpHook(source: PluginHook, id: string, nodeId: string): McpHook {
  const { plugin, hook, policy, required, reason, inputs, outputs, failureCriteria } = source;
  return patched<McpHook>(
    { id, name: hook, enabled: true, when: { event: 'afterStep', nodeId }, action: actionOf(source), required },
    {
      reason,
      origin: withoutUndefined({ plugin, hook, policy }),
      tools: source.tools.map(({ name }) => name),
      inputs,
      outputs,
      failureMode: source.failureMode ?? (required ? 'fail_workflow' : 'warn'),
      failureCriteria,
    },
  );
}

/** A tool may be written the way Claude Code calls it: `mcp__supabase__get_advisors`. */
export function splitToolName(written: string): { server?: string; name: string } {
  const [, server, name = written] = /^mcp__(.+?)__(.*)$/.exec(written) ?? [];
  return { server, name };
}
