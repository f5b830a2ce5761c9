export const EXPORT_TARGETS = ['claude-skill', 'claude-command', 'agent-skill', 'prompt'] as const;
export type ExportTarget = (typeof EXPORT_TARGETS)[number];

export const DEFAULT_TARGET: ExportTarget = 'claude-skill';
export const AGENTS_FOLDER = '.claude/agents';

/** Holds what Runsheet needs to follow a run of each tracked export. */
export const TRACKED_FOLDER = '.runsheet/tracked';

/** Claude Code loads a folder among the skills as a plugin, if it has a manifest. All tracked exports share this one. */
export const PLUGIN_FILES = {
  manifest: '.claude/skills/runsheet-hooks/.claude-plugin/plugin.json',
  hooks: '.claude/skills/runsheet-hooks/hooks/hooks.json',
};

export const isPluginFile = (path: string): boolean => Object.values(PLUGIN_FILES).includes(path);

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
  /** An entry file that passes this is laid out as an outline. */
  keptTokens: number;
}

const CLAUDE_CODE: Host = {
  preprocesses: true,
  takesSettings: true,
  tracksRuns: true,
  qualifiesTools: true,
  readsClaudeConfig: true,
  agentsFolder: AGENTS_FOLDER,
  skillTool: 'Skill',
  questionTool: 'AskUserQuestion',
  sideSession: 'a side session (`/branch`, then `/resume` to return)',
  howToRun: (name) => `Run /${name} in Claude Code.`,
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
};

export function entryPath({ folder, sideFiles }: Target, name: string): string {
  return sideFiles ? `${folder}/${name}/SKILL.md` : `${folder}/${name}.md`;
}
