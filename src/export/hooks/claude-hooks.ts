import { isGuarded } from '../../engine/guard.ts';
import { PROTOCOL, type RunPlan } from '../../engine/plan.ts';
import type { HookEvent } from '../../workflow/hooks.ts';
import { matcherOf, readRule, SHELLS } from '../../workflow/tool-patterns.ts';
import { type ExportFile, jsonFile } from '../markdown/print.ts';
import { PLUGIN_FILES, type Target } from '../targets.ts';

/** A week, in seconds. Claude Code lets a call through when its hook times out, so our own limits must come first. */
const TIMEOUT_SECONDS = 604_800;

/** In `sh` and in PowerShell alike, this keeps quiet on a machine with no Runsheet. */
const IGNORE_FAILURE = '; exit 0';

const entry = (command: string, matcher?: string): unknown[] => [
  { matcher, hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }] },
];

/** The frontmatter hooks by which Claude Code calls `runsheet hook`. Matchers keep it from calls that cannot matter. */
export function claudeHooksOf(plan: RunPlan, allowed: string[]): Record<string, unknown[]> {
  const { name, hooks, tools = [] } = plan;
  /** Registers for a Claude Code event. It matches `toolNames`, and the tools of the MCP hooks with this `trigger`. */
  function on(event: string, toolNames: string[] = [], trigger?: HookEvent): [string, unknown[]] {
    const namePatterns = toolNames.map((tool) => `^${tool.replaceAll('*', '.*')}$`);
    const hookPatterns = hooks.flatMap(({ when }) => (when.event === trigger ? matcherOf(when.tool ?? '') : []));
    const matcher = [...new Set([...namePatterns, ...hookPatterns])].join('|') || undefined;
    const ending = isGuarded(plan) ? '' : IGNORE_FAILURE;
    const command = `runsheet hook ${event} --protocol ${PROTOCOL} --workflow ${name} --json${ending}`;
    return [event, entry(command, matcher)];
  }

  const agentHookTools = hooks.flatMap(({ agent }) => agent?.tools ?? []);
  const agentStepTools = plan.steps.flatMap(({ agentCall }) => agentCall?.tool ?? []);
  const allowedTools = allowed.flatMap((rule) => readRule(rule)?.tool ?? []);
  // The shells are always matched, to approve reports and to receive relayed ones. The allowed tools are matched too,
  // because Claude Code forgets `allowed-tools` after the first turn.
  return Object.fromEntries([
    on('PreToolUse', [...SHELLS, ...allowedTools], 'beforeTool'),
    on('PostToolUse', [...SHELLS, 'Skill', 'AskUserQuestion', ...agentHookTools, ...agentStepTools], 'afterTool'),
    on('PostToolUseFailure', [...SHELLS, ...tools, ...agentHookTools]),
    on('UserPromptSubmit'),
    on('Stop'),
  ]);
}

/**
 * Exits unless this Claude Code process is marked as using the plugin. A session with no run then starts Node only once
 * for each tool call. PowerShell has no `eval`, and continues past it.
 */
const EXIT_IF_UNUSED = `eval 'test -e "$CLAUDE_PLUGIN_DATA/$CLAUDE_PID" || exit 0'; `;

const PLUGIN_EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'UserPromptSubmit', 'Stop'];

function pluginCommand(event: string): string {
  const command = `runsheet hook ${event} --protocol ${PROTOCOL} --plugin --json${IGNORE_FAILURE}`;
  const isAfterToolCall = event.startsWith('PostToolUse');
  return isAfterToolCall ? EXIT_IF_UNUSED + command : command;
}

/**
 * The files that register Runsheet's hooks in a Claude Code plugin. If the target has a `hooksPlugin`, all tracked
 * exports share that one, so each writes the same files. Otherwise the export is a plugin, and holds the hooks itself.
 */
export function pluginFiles({ hooksPlugin }: Target): ExportFile[] {
  const hooks = PLUGIN_EVENTS.map((event) => [event, entry(pluginCommand(event))]);
  const json = { hooks: Object.fromEntries(hooks) };
  if (!hooksPlugin) return [jsonFile(PLUGIN_FILES.hooks, json)];
  const description = 'Lets Runsheet follow a tracked run into sub-agents and resumed sessions.';
  return [
    jsonFile(`${hooksPlugin}/${PLUGIN_FILES.manifest}`, { name: 'runsheet-hooks', description }),
    jsonFile(`${hooksPlugin}/${PLUGIN_FILES.hooks}`, json),
  ];
}
