import type { Workflow } from '../workflow/document.ts';
import { commandName, exportNameOf, openedPathOf } from './file-names.ts';

/** The targets that write into the project. */
export const EXPORT_TARGETS = ['claude-skill', 'claude-command', 'agent-skill', 'prompt'] as const;
export const ALL_TARGETS = [...EXPORT_TARGETS, 'claude-user', 'claude-plugin'] as const;
export type ExportTarget = (typeof ALL_TARGETS)[number];

export const DEFAULT_TARGET = 'claude-skill' satisfies ExportTarget;
export const AGENTS_FOLDER = '.claude/agents';

/** Holds what Runsheet needs to follow a run of each tracked export. */
export const TRACKED_FOLDER = '.runsheet/tracked';
/** The plan's name inside a skill's own folder, where it lets the skill work in any project. */
export const SKILL_PLAN_FILE = 'runsheet-plan.json';

/** These paths start at a plugin's root. */
export const PLUGIN_FILES = {
  manifest: '.claude-plugin/plugin.json',
  marketplace: '.claude-plugin/marketplace.json',
  hooks: 'hooks/hooks.json',
  readme: 'README.md',
};

/** A plugin is its own marketplace, and Claude Code refuses to add a marketplace under any of these names. */
const RESERVED_NAMES = [
  /^(?:inline|builtin|skills-dir|synced|healthcare|life-sciences|(?:anthropic-)?agent-skills)$/,
  /^(?:knowledge-work|financial-services|first-party)-plugins$/,
  /^claude-(?:code-(?:marketplace|plugins)|community|for-legal|for-financial-services|tag-plugins|plugin-test)$/,
  /^(?:anthropic|claude)-?(?:marketplace|plugins|official|director(?:y|ies))/,
  /official-?(?:anthropic|claude)|(?:anthropic|claude)-?official/,
  /^claudeai-/,
];

export function pluginNameError(name: string): string | undefined {
  if (!/^(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name)) {
    return 'A plugin needs a name of up to 64 small letters, digits and single hyphens, such as team-tools.';
  }
  if (RESERVED_NAMES.some((pattern) => pattern.test(name))) {
    return `Claude Code reserves the name ${name}, and would not install the plugin. Give the plugin another name.`;
  }
  return undefined;
}

/** What Claude Code keeps of a skill when it compacts a conversation. */
const KEPT_TOKENS = 5000;

/** What the agent that reads an export can do, and what it calls things. */
interface Host {
  /** It fills in `$ARGUMENTS` and attaches `@path` in the entry file, and would run a `!` command there. */
  preprocesses?: boolean;
  /** The frontmatter takes the workflow's settings: model, fork, allowed tools and shell hooks. */
  takesSettings?: boolean;
  /** It tells Runsheet what happens, so that a run is tracked and its MCP hooks are enforced. */
  tracksRuns?: boolean;
  /** Claude Code loads a folder among the skills as a plugin. All tracked exports share this one, for its hooks. */
  hooksPlugin?: string;
  /** It knows a tool as `mcp__server__tool`. */
  qualifiesTools?: boolean;
  /** It finds servers, skills and agents by Claude Code's rules. Otherwise any client's server will do. */
  readsClaudeConfig?: boolean;
  /** Where it finds the agents that an export defines. Without one, their work is written out. */
  agentsFolder?: string;
  skillTool?: string;
  questionTool?: string;
  /** How the user branches a session. */
  sideSession?: string;
  /** What to tell the user once the export is written. */
  howToRun(name: string, entryPath: string): string;
}

export interface Target extends Host {
  title: string;
  summary: string;
  /** Holds this target's exports. */
  folder: string;
  /** Each export is a folder, with room for side files, rather than one file. */
  sideFiles?: boolean;
  frontmatter?: { named: boolean; maxDescription?: number };
  /** An entry file with more tokens than this is laid out as an outline. */
  keptTokens: number;
  /** The export runs in other projects than the workflow's. */
  runsInOtherProjects?: boolean;
  /** The name of the plugin, which goes before those of its skills and agents. */
  plugin?: string;
  /** The entry file of an opened skill, from `folder`. It need not be a name that Runsheet would choose. */
  entry?: string;
  /** A command that was opened keeps the files that it links to beside it. */
  keepsLinkedFiles?: boolean;
}

const CLAUDE_CODE: Host = {
  preprocesses: true,
  takesSettings: true,
  tracksRuns: true,
  qualifiesTools: true,
  readsClaudeConfig: true,
  agentsFolder: AGENTS_FOLDER,
  hooksPlugin: '.claude/skills/runsheet-hooks',
  skillTool: 'Skill',
  questionTool: 'AskUserQuestion',
  sideSession: 'a side session (`/branch`, then `/resume` to return)',
  howToRun: (name) => `Run /${name} in Claude Code.`,
};

/** A skill for use in any project. Its paths start at the user's own `.claude`, or at a plugin's root. */
const PORTABLE_SKILL = {
  ...CLAUDE_CODE,
  folder: 'skills',
  agentsFolder: 'agents',
  sideFiles: true,
  frontmatter: { named: true },
  keptTokens: KEPT_TOKENS,
  runsInOtherProjects: true,
};

const ANY_AGENT: Host = { howToRun: (_, path) => `See ${path}.` };

export const TARGETS: Record<ExportTarget, Target> = {
  'claude-skill': {
    ...CLAUDE_CODE,
    title: 'Claude Code skill',
    summary: 'Runs as a slash command, or when Claude finds it relevant.',
    folder: '.claude/skills',
    sideFiles: true,
    frontmatter: { named: true },
    keptTokens: KEPT_TOKENS,
  },
  'claude-command': {
    ...CLAUDE_CODE,
    title: 'Claude Code command',
    summary: 'A slash command in a single file.',
    folder: '.claude/commands',
    frontmatter: { named: false },
    keptTokens: KEPT_TOKENS,
  },
  'agent-skill': {
    ...ANY_AGENT,
    title: 'Agent Skill',
    summary: 'For Copilot, Codex, Cursor, Gemini, Zoo and Antigravity.',
    tracksRuns: true,
    folder: '.agents/skills',
    sideFiles: true,
    frontmatter: { named: true, maxDescription: 1024 },
    keptTokens: KEPT_TOKENS,
  },
  prompt: {
    ...ANY_AGENT,
    title: 'Prompt',
    summary: 'One self-contained text to paste into any agent.',
    folder: '.runsheet/prompts',
    keptTokens: Infinity,
  },
  'claude-user': {
    ...PORTABLE_SKILL,
    title: 'Claude Code skill, for all my projects',
    summary: 'Goes into your own Claude Code folder, outside this project.',
    hooksPlugin: 'skills/runsheet-hooks',
    howToRun: (name) => `Run /${name} in Claude Code, in any project.`,
  },
  'claude-plugin': {
    ...PORTABLE_SKILL,
    title: 'Claude Code plugin',
    summary: 'A folder that others can install. Workflows that are already in it stay.',
    hooksPlugin: undefined,
    howToRun: () => 'Its README says how to install it.',
  },
};

export function entryPath({ folder, sideFiles, entry }: Target, name: string): string {
  if (entry) return `${folder}/${entry}`;
  return sideFiles ? `${folder}/${name}/SKILL.md` : `${folder}/${name}.md`;
}

type Named = Pick<Workflow, 'name' | 'opened'>;

/** The form that a workflow was opened from, or else a skill. */
export const defaultTargetOf = ({ opened }: Named): (typeof EXPORT_TARGETS)[number] => opened?.target ?? DEFAULT_TARGET;

/**
 * Adapts a target to one workflow. Until it is renamed, an opened skill or command keeps its path within the target's
 * folder, so an export to the target that it came from writes the file that was opened. An opened command that is
 * exported as a command also keeps the files that it links to, although it has no folder of its own.
 */
export function targetFor(workflow: Named, targetName: ExportTarget): Target {
  const wasCommand = workflow.opened?.target === 'claude-command';
  const target = { ...TARGETS[targetName], keepsLinkedFiles: wasCommand && targetName === 'claude-command' };
  const openedPath = openedPathOf(workflow);
  if (!openedPath) return target;

  const writesSkillFolder = target.sideFiles;
  const hasSameLayout = wasCommand ? !writesSkillFolder : writesSkillFolder;
  if (hasSameLayout) return { ...target, entry: openedPath };
  // A command that becomes a skill, or the reverse, keeps its name. A name with a colon is changed, since Windows
  // allows no colon in a file name.
  const name = exportNameOf(workflow);
  const stem = name.includes(':') ? commandName(name) : name;
  return { ...target, entry: writesSkillFolder ? `${stem}/SKILL.md` : `${stem}.md` };
}

export const entryPathOf = (workflow: Named, targetName: ExportTarget): string =>
  entryPath(targetFor(workflow, targetName), commandName(workflow.name));

/** The files that a target's workflows share: those of its hooks plugin, or of the plugin that it is itself. */
export function commonFiles({ runsInOtherProjects, hooksPlugin }: Target): string[] {
  if (hooksPlugin) return [PLUGIN_FILES.manifest, PLUGIN_FILES.hooks].map((path) => `${hooksPlugin}/${path}`);
  return runsInOtherProjects ? Object.values(PLUGIN_FILES) : [];
}

/** The conflict of an exported file that the user has edited since Runsheet wrote it. */
export const EDITED_BY_HAND = 'it was edited by hand';
