import { isGuarded } from '../../engine/guard.ts';
import { PROTOCOL, type RunPlan } from '../../engine/plan.ts';
import type { HookEvent } from '../../workflow/hooks.ts';
import { matcherOf, parsePermissionRule, SHELLS } from '../../workflow/tool-patterns.ts';
import { type ExportFile, jsonFile } from '../markdown/print.ts';
import { PLUGIN_FILES, type Target } from '../targets.ts';

/** A week, in seconds. Claude Code lets a call through when its hook times out, so our own limits must come first. */
const TIMEOUT_SECONDS = 604_800;

/** In `sh` and in PowerShell alike, this keeps quiet on a machine with no Runsheet. */
const IGNORE_FAILURE = '; exit 0';

/** The value of one event in Claude Code's `hooks`. Without a `matcher`, the command runs for every such event. */
const eventEntries = (command: string, matcher?: string): unknown[] => [
  { matcher, hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }] },
];

/** A matcher for the named tools, and for the tools of the plan's MCP hooks that have this `trigger`. */
function toolMatcher({ hooks }: RunPlan, toolNames: string[], trigger?: HookEvent): string {
  const namePatterns = toolNames.map((tool) => `^${tool.replaceAll('*', '.*')}$`);
  const triggered = hooks.filter(({ when }) => when.event === trigger);
  const hookPatterns = triggered.map(({ when }) => matcherOf(when.tool ?? ''));
  return [...new Set([...namePatterns, ...hookPatterns])].join('|');
}

function skillCommand(plan: RunPlan, event: string): string {
  const command = `runsheet hook ${event} --protocol ${PROTOCOL} --workflow ${plan.name} --json`;
  // If the run has something to enforce, a missing Runsheet is not hidden.
  return isGuarded(plan) ? command : command + IGNORE_FAILURE;
}

/**
 * The frontmatter hooks by which Claude Code calls `runsheet hook`. Matchers keep it from calls that cannot matter.
 * `allowedRules` are the permission rules in the skill's `allowed-tools`.
 */
export function claudeHooksOf(plan: RunPlan, allowedRules: string[]): Record<string, unknown[]> {
  const mcpStepTools = plan.tools ?? [];
  const agentHookTools = plan.hooks.flatMap(({ agent }) => agent?.tools ?? []);
  const agentCallTools = plan.steps.flatMap(({ agentCall }) => agentCall?.tool ?? []);
  // Claude Code forgets `allowed-tools` after the first turn, so Runsheet has to approve those tools.
  const allowedTools = allowedRules.flatMap((rule) => parsePermissionRule(rule)?.tool ?? []);

  // The shells are always matched. Runsheet approves a report before it runs, and finishes a sandboxed or slow one
  // afterwards.
  const beforeCall = [...SHELLS, ...allowedTools];
  // A `Skill` call may invoke the workflow, and `AskUserQuestion` brings the user's answer to a question step. Calls
  // for a hook are recorded, and a step's exact call counts as its report.
  const afterCall = [...SHELLS, 'Skill', 'AskUserQuestion', ...agentHookTools, ...agentCallTools];
  // A failed call to any of the workflow's tools is added to history, or fails its step.
  const afterFailure = [...SHELLS, ...mcpStepTools, ...agentHookTools];

  const entriesFor = (event: string, matcher?: string): unknown[] => eventEntries(skillCommand(plan, event), matcher);
  return {
    PreToolUse: entriesFor('PreToolUse', toolMatcher(plan, beforeCall, 'beforeTool')),
    PostToolUse: entriesFor('PostToolUse', toolMatcher(plan, afterCall, 'afterTool')),
    PostToolUseFailure: entriesFor('PostToolUseFailure', toolMatcher(plan, afterFailure)),
    UserPromptSubmit: entriesFor('UserPromptSubmit'),
    Stop: entriesFor('Stop'),
  };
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
  const hooks = PLUGIN_EVENTS.map((event) => [event, eventEntries(pluginCommand(event))]);
  const json = { hooks: Object.fromEntries(hooks) };
  if (!hooksPlugin) return [jsonFile(PLUGIN_FILES.hooks, json)];
  const description = 'Lets Runsheet follow a tracked run into sub-agents and resumed sessions.';
  return [
    jsonFile(`${hooksPlugin}/${PLUGIN_FILES.manifest}`, { name: 'runsheet-hooks', description }),
    jsonFile(`${hooksPlugin}/${PLUGIN_FILES.hooks}`, json),
  ];
}
