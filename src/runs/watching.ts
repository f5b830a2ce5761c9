import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { splitRules } from '../export/permissions.ts';
import { entryPath, TARGETS } from '../export/targets.ts';
import { decodeText } from '../import/decode.ts';
import { splitAsClaudeCode } from '../workflow/frontmatter.ts';
import { claudeProcess, readNote, type SessionNote, writeNote } from './notes.ts';
import { homeOf, runFile } from './places.ts';
import type { RunKey } from './run-paths.ts';

/** In a skill's hook, Claude Code names the skill's own folder, or the root of the plugin that holds it. */
function loadedSkill(name: string): string | undefined {
  const named = process.env.CLAUDE_PLUGIN_ROOT;
  return (named ? [join(named, 'skills', name), named] : []).find((folder) => existsSync(join(folder, 'SKILL.md')));
}

/**
 * Reads the allowed tools from the file that Claude Code loaded. The plan is not used, because the agent can edit it
 * without a prompt.
 */
function allowedTools(root: string, name: string, skill?: string): string[] {
  const entries = (['claude-skill', 'claude-command'] as const).map((id) => join(root, entryPath(TARGETS[id], name)));
  const entry = skill ? join(skill, 'SKILL.md') : entries.find(existsSync);
  try {
    const { yaml } = splitAsClaudeCode(decodeText(readFileSync(entry ?? '')));
    return splitRules([parse(yaml)['allowed-tools']].flat().join());
  } catch {
    return [];
  }
}

/** Records that the session has loaded the export. It is called when one of the export's own hooks fires. */
export function noteLoading(folder: string, key: RunKey): SessionNote | undefined {
  const loaded = loadedSkill(key.name);
  const home = homeOf(folder, key, loaded);
  if (!home) return undefined;
  const { root, skill } = home;
  const [earlier, file] = [readNote(key), runFile(root, key)];
  const hasRun = earlier?.file === file ? earlier.hasRun : undefined;
  const allowed = allowedTools(root, key.name, loaded);
  const note = { ...earlier, root, skill, file, hasRun, allowed, loadedIn: claudeProcess() };
  writeNote(key, note);
  return note;
}
