import { homedir } from 'node:os';
import { type PlatformPath, posix, win32 } from 'node:path';
import { type ClaudePlugin, namesIn } from '../../project/claude-code/plugins.ts';
import { foldersAbove, foldersUpToRepository, managedFolder } from '../../project/claude-code/settings.ts';
import type { ServerSource } from '../types.ts';

interface Machine {
  platform: NodeJS.Platform;
  home: string;
  env: NodeJS.ProcessEnv;
}

/**
 * A client's config format. It decides where the entries are, and which fields and variables they may have. `shared` is
 * the format of `.mcp.json`, which several clients read. `claude` is that of the files that only Claude Code reads.
 */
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

const pathModuleOf = (platform: NodeJS.Platform): PlatformPath => (platform === 'win32' ? win32 : posix);

/** Each folder that may hold a user's VS Code settings: one for each edition, and one for each of its profiles. */
function vscodeUserFolders(machine: Machine): string[] {
  const { join } = pathModuleOf(machine.platform);
  const appSettings = appSettingsFolder(machine);
  const editions = [
    join(appSettings, 'Code', 'User'),
    join(appSettings, 'Code - Insiders', 'User'),
    join(machine.home, '.vscode-server', 'data', 'User'),
  ];
  return editions.flatMap((folder) => {
    const profiles = namesIn(join(folder, 'profiles')).map((id) => join(folder, 'profiles', id));
    return [folder, ...profiles];
  });
}

/** The path to show. A project's file is relative to the project, and the home folder is written as `~`. */
function displayPath(file: string, scope: ServerSource['scope'], root: string, { platform, home }: Machine): string {
  const { relative, sep } = pathModuleOf(platform);
  const relativeTo = (folder: string): string => relative(folder, file).replaceAll(sep, '/');
  if (scope === 'project') return relativeTo(root);
  return file.startsWith(home + sep) ? `~/${relativeTo(home)}` : file;
}

/** Every file that may define servers, in order of precedence. Claude Code's come first, as exports are written for it. */
export function configFiles(root: string, machine: Machine): ConfigFile[] {
  const { platform, home, env } = machine;
  const path = pathModuleOf(platform);
  const { join } = path;
  function configAt(scope: ServerSource['scope'], client: string, dialect: Dialect, ...parts: string[]): ConfigFile {
    const file = join(...parts);
    return { file, dialect, source: { client, scope, path: displayPath(file, scope, root, machine) } };
  }

  const claudeJson = join(env.CLAUDE_CONFIG_DIR || home, '.claude.json');
  const files = [
    configAt('managed', CLAUDE_CODE, 'claude', managedFolder(platform, env), 'managed-mcp.json'),
    configAt('local', CLAUDE_CODE, 'claude', claudeJson),
    ...foldersAbove(root, path).map((folder) => configAt('project', CLAUDE_CODE, 'shared', folder, '.mcp.json')),
    configAt('user', CLAUDE_CODE, 'claude', claudeJson),
    configAt('project', 'VS Code', 'vscode', root, '.vscode', 'mcp.json'),
    configAt('project', 'VS Code', 'vscodeSettings', root, '.vscode', 'settings.json'),
    ...foldersUpToRepository(root, path).map((folder) =>
      configAt('project', 'Copilot CLI', 'shared', folder, '.github', 'mcp.json'),
    ),
    configAt('project', 'Cursor', 'cursor', root, '.cursor', 'mcp.json'),
    configAt('project', 'Codex', 'codex', root, '.codex', 'config.toml'),
    configAt('project', 'Gemini CLI', 'gemini', root, '.gemini', 'settings.json'),
    ...vscodeUserFolders(machine).flatMap((folder) => [
      configAt('user', 'VS Code', 'vscode', folder, 'mcp.json'),
      configAt('user', 'VS Code', 'vscodeSettings', folder, 'settings.json'),
    ]),
    configAt('user', 'Copilot CLI', 'copilot', env.COPILOT_HOME || join(home, '.copilot'), 'mcp-config.json'),
    configAt('user', 'Claude Desktop', 'desktop', appSettingsFolder(machine), 'Claude', 'claude_desktop_config.json'),
    configAt('user', 'Cursor', 'cursor', home, '.cursor', 'mcp.json'),
    configAt('user', 'Codex', 'codex', env.CODEX_HOME || join(home, '.codex'), 'config.toml'),
    ...(platform === 'win32' ? [] : [configAt('user', 'Codex', 'codex', '/etc/codex/config.toml')]),
    configAt('user', 'Gemini CLI', 'gemini', env.GEMINI_CLI_HOME || home, '.gemini', 'settings.json'),
  ];
  // With the home folder as the project, `.cursor/mcp.json` is the user's own file and counts once.
  const userFiles = new Set(files.filter(({ source }) => source.scope === 'user').map(({ file }) => file));
  return files.filter(({ file, source }) => source.scope !== 'project' || !userFiles.has(file));
}
