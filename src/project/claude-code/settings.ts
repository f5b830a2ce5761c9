import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import nativePath, { join } from 'node:path';
import { type JsonObject, recordOf } from '../../workflow/values.ts';
import { readJsonOrEmpty } from '../json-file.ts';

export interface SettingsFile {
  /** For display: relative to the project, or starting with `~`. */
  path: string;
  isProject: boolean;
  values: JsonObject;
}

/** The user's own `.claude`. */
export const userFolder = (): string => process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');

export function managedFolder(platform = process.platform, env = process.env): string {
  if (platform === 'win32') return nativePath.win32.join(env.ProgramFiles || 'C:\\Program Files', 'ClaudeCode');
  return platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
}

/** A folder and all its parents, nearest first. `pathModule` is `node:path` for the platform that `folder` is on. */
export function foldersAbove(folder: string, pathModule = nativePath): string[] {
  const parent = pathModule.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersAbove(parent, pathModule)];
}

/** The project's folder and its parents as far as the git root. Outside a repository, it is only the folder. */
export function foldersUpToRepository(root: string, pathModule = nativePath): string[] {
  const folders = foldersAbove(root, pathModule);
  const gitRootIndex = folders.findIndex((folder) => existsSync(pathModule.join(folder, '.git')));
  return gitRootIndex < 0 ? [root] : folders.slice(0, gitRootIndex + 1);
}

/** Claude Code's settings for a project. Later files override earlier ones. Like it, we ignore an unreadable file. */
export function readSettings(root: string): SettingsFile[] {
  const managed = join(managedFolder(), 'managed-settings.json');
  return [
    { path: '~/.claude/settings.json', isProject: false, values: readJsonOrEmpty(join(userFolder(), 'settings.json')) },
    ...['.claude/settings.json', '.claude/settings.local.json'].map((path) => ({
      path,
      isProject: true,
      values: readJsonOrEmpty(join(root, path)),
    })),
    { path: managed, isProject: false, values: readJsonOrEmpty(managed) },
  ];
}

/** Merges a setting that maps names to values. For each name, the last file that has it wins. */
export const mergedSetting = (settings: SettingsFile[], key: string): JsonObject =>
  Object.assign({}, ...settings.map(({ values }) => recordOf(values[key])));
