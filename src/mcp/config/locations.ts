import { homedir } from 'node:os';
import { posix, win32 } from 'node:path';
import { type ClaudePlugin, namesIn } from '../../project/claude-code/plugins.ts';
import { foldersAbove, foldersUpToRepository, managedFolder } from '../../project/claude-code/settings.ts';
import type { ServerSource } from '../types.ts';

export interface Machine {
  platform: NodeJS.Platform;
  home: string;
  env: NodeJS.ProcessEnv;
}

/** A client's config format. It decides where the entries are, and which fields and variables they may have. */
export type Dialect =
  'shared' | 'claude' | 'vscode' | 'vscodeSettings' | 'copilot' | 'desktop' | 'cursor' | 'codex' | 'gemini';

export interface ConfigFile {
  file: string;
  dialect: Dialect;
  source: ServerSource;
  plugin?: ClaudePlugin;
  /** Used instead of the file's content when the entries are inside a plugin's manifest. */
  inline?: Record<string, unknown>;
}

export const CLAUDE_CODE = 'Claude Code';

export const thisMachine = (): Machine => ({ platform: process.platform, home: homedir(), env: process.env });

function appSettingsFolder({ platform, home, env }: Machine): string {
  if (platform === 'win32') return env.APPDATA || win32.join(home, 'AppData', 'Roaming');
  if (platform === 'darwin') return posix.join(home, 'Library', 'Application Support');
  return env.XDG_CONFIG_HOME || posix.join(home, '.config');
}

/** Every file that may define servers, in order of precedence. Claude Code's come first, as exports are written for it. */
export function configFiles(root: string, { platform, home, env }: Machine): ConfigFile[] {
  const path = platform === 'win32' ? win32 : posix;
  const { join } = path;
  const relativePath = (from: string, to: string): string => path.relative(from, to).replaceAll(path.sep, '/');
  const at = (scope: ServerSource['scope'], client: string, dialect: Dialect, ...parts: string[]): ConfigFile => {
    const file = join(...parts);
    const fromHome = file.startsWith(home + path.sep) ? `~/${relativePath(home, file)}` : file;
    const shownPath = scope === 'project' ? relativePath(root, file) : fromHome;
    return { file, dialect, source: { client, scope, path: shownPath } };
  };

  const apps = appSettingsFolder({ platform, home, env });
  const claudeJson = join(env.CLAUDE_CONFIG_DIR || home, '.claude.json');
  const withProfiles = (folder: string): string[] => {
    const profiles = namesIn(join(folder, 'profiles')).map((id) => join(folder, 'profiles', id));
    return [folder, ...profiles];
  };
  const editorFolders = [
    join(apps, 'Code', 'User'),
    join(apps, 'Code - Insiders', 'User'),
    join(home, '.vscode-server', 'data', 'User'),
  ].flatMap(withProfiles);

  const files = [
    at('managed', CLAUDE_CODE, 'claude', managedFolder(platform, env), 'managed-mcp.json'),
    at('local', CLAUDE_CODE, 'claude', claudeJson),
    ...foldersAbove(root, path).map((folder) => at('project', CLAUDE_CODE, 'shared', folder, '.mcp.json')),
    at('user', CLAUDE_CODE, 'claude', claudeJson),
    at('project', 'VS Code', 'vscode', root, '.vscode', 'mcp.json'),
    at('project', 'VS Code', 'vscodeSettings', root, '.vscode', 'settings.json'),
    ...foldersUpToRepository(root, path).map((folder) =>
      at('project', 'Copilot CLI', 'shared', folder, '.github', 'mcp.json'),
    ),
    at('project', 'Cursor', 'cursor', root, '.cursor', 'mcp.json'),
    at('project', 'Codex', 'codex', root, '.codex', 'config.toml'),
    at('project', 'Gemini CLI', 'gemini', root, '.gemini', 'settings.json'),
    ...editorFolders.flatMap((folder) => [
      at('user', 'VS Code', 'vscode', folder, 'mcp.json'),
      at('user', 'VS Code', 'vscodeSettings', folder, 'settings.json'),
    ]),
    at('user', 'Copilot CLI', 'copilot', env.COPILOT_HOME || join(home, '.copilot'), 'mcp-config.json'),
    at('user', 'Claude Desktop', 'desktop', apps, 'Claude', 'claude_desktop_config.json'),
    at('user', 'Cursor', 'cursor', home, '.cursor', 'mcp.json'),
    at('user', 'Codex', 'codex', env.CODEX_HOME || join(home, '.codex'), 'config.toml'),
    ...(platform === 'win32' ? [] : [at('user', 'Codex', 'codex', '/etc/codex/config.toml')]),
    at('user', 'Gemini CLI', 'gemini', env.GEMINI_CLI_HOME || home, '.gemini', 'settings.json'),
  ];
  // With the home folder as the project, `.cursor/mcp.json` is the user's own file and counts once.
  const userFiles = new Set(files.filter(({ source }) => source.scope === 'user').map(({ file }) => file));
  return files.filter(({ file, source }) => source.scope !== 'project' || !userFiles.has(file));
}
