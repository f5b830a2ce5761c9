import type { Opened } from '../../workflow/opened.ts';
import { type ReadFile, textOf } from '../decode.ts';
import { namingFile } from '../index.ts';
import type { Log } from '../report.ts';
import { type Markdown, parseMarkdown } from './parse.ts';
import type { DiskAccess, EntryFile } from './place.ts';

/** An entry file, with access to the files around it. */
export interface Skill extends Markdown, EntryFile, DiskAccess {
  /** The file's text with its own line ends. */
  originalText: string;
  encoding: Opened['encoding'];
  /** The folder of the entry file, from the project's root. An attachment's `path` starts with it. */
  folder: string;
  /** The other files in a skill's folder, where they can be listed. */
  sideFiles: string[];
  readFile: ReadFile;
  knownSecrets: readonly string[];
}

function readSideFile(skill: Skill, path: string, log: Log): Markdown | undefined {
  const source = skill.readFile(path);
  if (source === undefined) return undefined;
  const logWithPath: Log = { ...log, note: (code, message) => log.note(code, `${path}: ${message}`) };
  return namingFile(path, () => parseMarkdown(textOf(source), logWithPath));
}

/** `agents/` is beside `commands/` and `skills/`, and a command may be in a folder of its own. */
const AGENT_FOLDERS = ['../agents', '../../agents', '../../../agents'];

/** Reads `agents/NAME.md` near the skill. A name with a slash is not read, because it could reach any other file. */
export function readAgentFile(skill: Skill, name: string, log: Log): Markdown | undefined {
  if (/[\\/]/.test(name)) return undefined;
  const path = AGENT_FOLDERS.map((folder) => `${folder}/${name}.md`).find((one) => skill.readFile(one) !== undefined);
  return path === undefined ? undefined : readSideFile(skill, path, log);
}
