export const EXPORT_TARGETS = ['claude-skill', 'claude-command', 'agent-skill', 'prompt'] as const;
export type ExportTarget = (typeof EXPORT_TARGETS)[number];

export const DEFAULT_TARGET: ExportTarget = 'claude-skill';
export const AGENTS_FOLDER = '.claude/agents';

/** Holds what Runsheet needs to follow a run of each tracked export. */
export const TRACKED_FOLDER = '.runsheet/tracked';

export interface Target {
  title: string;
  summary: string;
  /** Claude Code reads it: the entry file is preprocessed, and agents have files of their own. */
  claudeCode: boolean;
  /** Holds this target's exports. */
  folder: string;
  /** Each export is a folder, with room for side files, rather than one file. */
  sideFiles: boolean;
}

export const TARGETS: Record<ExportTarget, Target> = {
  'claude-skill': {
    title: 'Claude Code skill',
    summary: 'Runs as a slash command, or when Claude finds it relevant.',
    claudeCode: true,
    folder: '.claude/skills',
    sideFiles: true,
  },
  'claude-command': {
    title: 'Claude Code command',
    summary: 'A slash command in a single file.',
    claudeCode: true,
    folder: '.claude/commands',
    sideFiles: false,
  },
  'agent-skill': {
    title: 'Agent Skill',
    summary: 'For Copilot, Codex, Cursor, Gemini, Zoo and Antigravity.',
    claudeCode: false,
    folder: '.agents/skills',
    sideFiles: true,
  },
  prompt: {
    title: 'Prompt',
    summary: 'One self-contained text to paste into any agent.',
    claudeCode: false,
    folder: '.runsheet/prompts',
    sideFiles: false,
  },
};

export function entryPath({ folder, sideFiles }: Target, name: string): string {
  return sideFiles ? `${folder}/${name}/SKILL.md` : `${folder}/${name}.md`;
}
