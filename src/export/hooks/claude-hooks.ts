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
  /** It matches `toolNames`, and the tools of the workflow's hooks that have this `trigger`. */
  function on(event: string, toolNames: string[] = [], trigger?: HookEvent): [string, unknown[]] {
    const ofNames = toolNames.map((tool) => `^${tool.replaceAll('*', '.*')}$`);
    const ofHooks = hooks.flatMap(({ when }) => (when.event === trigger ? matcherOf(when.tool ?? '') : []));
    const matcher = [...new Set([...ofNames, ...ofHooks])].join('|') || undefined;
    const ending = isGuarded(plan) ? '' : IGNORE_FAILURE;
    return [event, entry(`runsheet hook ${event} --protocol ${PROTOCOL} --workflow ${name} --json${ending}`, matcher)];
  }

  const ofAgent = hooks.flatMap(({ agent }) => agent?.tools ?? []);
  const ofSteps = plan.steps.flatMap(({ agentCall }) => agentCall?.tool ?? []);
  // The shells are always matched, to approve reports and to receive relayed ones. The allowed tools are matched too,
  // because Claude Code forgets `allowed-tools` after the first turn.
  return Object.fromEntries([
    on('PreToolUse', [...SHELLS, ...allowed.flatMap((rule) => readRule(rule)?.tool ?? [])], 'beforeTool'),
    on('PostToolUse', [...SHELLS, 'Skill', 'AskUserQuestion', ...ofAgent, ...ofSteps], 'afterTool'),
    on('PostToolUseFailure', [...SHELLS, ...tools, ...ofAgent]),
    on('UserPromptSubmit'),
    on('Stop'),
  ]);
}

/**
 * Saves a session with no run a second Node start for each tool call. PowerShell has no `eval`, and continues past it.
 */
const IF_IN_USE = `eval 'test -e "$CLAUDE_PLUGIN_DATA/$CLAUDE_PID" || exit 0'; `;

/**
 * All tracked exports share one hooks plugin, so each writes the same files. An exported plugin holds the hooks itself.
 */
export function pluginFiles({ hooksPlugin }: Target): ExportFile[] {
  const hooks = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'UserPromptSubmit', 'Stop'].map((event) => {
    const condition = event.startsWith('Post') ? IF_IN_USE : '';
    return [event, entry(`${condition}runsheet hook ${event} --protocol ${PROTOCOL} --plugin --json${IGNORE_FAILURE}`)];
  });
  const json = { hooks: Object.fromEntries(hooks) };
  if (!hooksPlugin) return [jsonFile(PLUGIN_FILES.hooks, json)];
  const description = 'Lets Runsheet follow a tracked run into sub-agents and resumed sessions.';
  return [
    jsonFile(`${hooksPlugin}/${PLUGIN_FILES.manifest}`, { name: 'runsheet-hooks', description }),
    jsonFile(`${hooksPlugin}/${PLUGIN_FILES.hooks}`, json),
  ];
}
