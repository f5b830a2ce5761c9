import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { parse } from 'yaml';
import { splitRules } from '../../../export/permissions.ts';
import { slugOf } from '../../../export/slug.ts';
import { TARGETS } from '../../../export/targets.ts';
import { decodeText } from '../../../import/decode.ts';
import { splitAsClaudeCode } from '../../../workflow/frontmatter.ts';
import { readNote, type SessionNote, writeNote } from '../../notes.ts';
import { findPlanLocation, runFile } from '../../places.ts';
import type { RunKey } from '../../run-paths.ts';
import { findSkillFolder, projectSkill } from '../plan-paths.ts';
import { claudeProcess } from './environment.ts';

/** In a skill's hook, Claude Code names the skill's own folder, or the root of the plugin that holds it. */
function loadedSkillFolder(name: string): string | undefined {
  const pluginRoot = process.env.CLAUDE_PLUGIN_ROOT;
  if (!pluginRoot) return undefined;
  const candidates = [findSkillFolder(join(pluginRoot, 'skills'), name), pluginRoot];
  return candidates.find((folder) => existsSync(join(folder, 'SKILL.md')));
}

/** The project's skill or command for a run. */
function projectEntryFile(root: string, name: string): string | undefined {
  const commands = join(root, TARGETS['claude-command'].folder);
  const skillFile = join(root, projectSkill(root, name), 'SKILL.md');
  const commandFile = join(commands, `${name}.md`);
  if (existsSync(skillFile)) return skillFile;
  if (existsSync(commandFile)) return commandFile;
  return findOpenedCommand(commands, name);
}

/** Finds a command that was opened in the editor, and has kept its file name: `git/ship_it.md` runs as `git-ship-it`. */
function findOpenedCommand(commands: string, name: string): string | undefined {
  if (!existsSync(commands)) return undefined;
  // A command in a folder is named with colons, as in `git:ship_it`. The run's name is the slug of that name.
  const runNameOf = (file: string): string => slugOf(file.slice(0, -'.md'.length).replaceAll(sep, ':'));
  const files = readdirSync(commands, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.md'));
  const matches = files.filter((file) => runNameOf(file) === name);
  const [match] = matches;
  // With two matches, the pre-approvals could be those of another command.
  return match !== undefined && matches.length === 1 ? join(commands, match) : undefined;
}

/**
 * Reads the allowed tools from the file that Claude Code loaded. The plan is not used, because the agent can edit it
 * without a prompt.
 */
function allowedTools(root: string, name: string, skillFolder?: string): string[] {
  const entry = skillFolder ? join(skillFolder, 'SKILL.md') : projectEntryFile(root, name);
  if (!entry) return [];
  try {
    const { yaml } = splitAsClaudeCode(decodeText(readFileSync(entry)));
    // The field is one text or a list of them.
    const rules = [parse(yaml)['allowed-tools']].flat();
    return splitRules(rules.join());
  } catch {
    // If the file or its frontmatter cannot be read, no call is approved in advance.
    return [];
  }
}

/** Records that the session has loaded the export. It is called when one of the export's own hooks fires. */
export function noteLoading(folder: string, key: RunKey): SessionNote | undefined {
  const loadedFolder = loadedSkillFolder(key.name);
  const planLocation = findPlanLocation(folder, key, loadedFolder);
  if (!planLocation) return undefined;
  const { root, skill } = planLocation;
  const earlier = readNote(key);
  const file = runFile(root, key);
  // `hasRun` says that the noted file has been written, so it does not carry over to another file.
  const hasRun = earlier?.file === file ? earlier.hasRun : undefined;
  const allowed = allowedTools(root, key.name, loadedFolder);
  const note = { ...earlier, agent: 'claude', root, skill, file, hasRun, allowed, loadedIn: claudeProcess() };
  writeNote(key, note);
  return note;
}
