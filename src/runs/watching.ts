import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { splitRules } from '../export/permissions.ts';
import { entryPath, TARGETS } from '../export/targets.ts';
import { decodeText } from '../import/decode.ts';
import { projectOf, type RunKey } from './fast-path.ts';
import { claudeProcess, readNote, type SessionNote, writeNote } from './notes.ts';
import { runFile } from './places.ts';

/** From the file that Claude Code loaded. The plan would not do: the agent may edit that with no prompt. */
function allowedTools(root: string, name: string): string[] {
  const skillFolder = process.env.CLAUDE_PLUGIN_ROOT;
  const entries = (['claude-skill', 'claude-command'] as const).map((id) => join(root, entryPath(TARGETS[id], name)));
  const entry = [...(skillFolder ? [join(skillFolder, 'SKILL.md')] : []), ...entries].find(existsSync);
  try {
    const [, frontmatter = ''] = decodeText(readFileSync(entry ?? '')).split(/^---\r?$/m);
    return splitRules([parse(frontmatter)['allowed-tools']].flat().join());
  } catch {
    return [];
  }
}

/** Notes that the session has loaded the export, which one of the export's own hooks proves by firing. */
export function noteLoading(folder: string, key: RunKey): SessionNote | undefined {
  const root = projectOf(folder, key);
  if (!root) return undefined;
  const [earlier, file] = [readNote(key), runFile(root, key)];
  const hasRun = earlier?.file === file ? earlier.hasRun : undefined;
  const note = { ...earlier, root, file, hasRun, allowed: allowedTools(root, key.name), loadedIn: claudeProcess() };
  writeNote(key, note);
  return note;
}
