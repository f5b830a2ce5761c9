/** The id of Claude Code's process. Loaded hooks last only as long as it does, and a resumed session has a new one. */
export const claudeProcess = (): string => (process.env.CLAUDE_PID ?? '').replace(/\D/g, '');

export const startFolder = (): string => process.env.CLAUDE_PROJECT_DIR ?? process.cwd();
