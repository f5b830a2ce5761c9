import { INPUT_PORT, OUTPUT_PORT } from '../../workflow/kinds/kind.ts';
import type { ReadFile } from '../decode.ts';
import { textOf } from '../decode.ts';
import { namingFile } from '../index.ts';
import type { Fields, Log } from '../report.ts';
import { type Markdown, parseMarkdown } from './parse.ts';

/** An entry file, and what lies around it. */
export interface Skill extends Markdown {
  /** From its path: a skill's folder, or a command's file. */
  name: string | undefined;
  /** The folder of the entry file, from the project's root. An attachment's `path` starts with it. */
  folder: string;
  /** A skill has; a command shares its folder with others. */
  hasOwnFolder: boolean;
  /** The other files in a skill's folder, where they can be listed. */
  sideFiles: string[];
  readFile: ReadFile;
}

/**
 * Gives a document in the current format, or nothing for markdown that is not of its kind.
 * Positions and the ids of wires may be left out.
 */
export type Reader = (skill: Skill, log: Log) => Fields | undefined;

function readSideFile(skill: Skill, path: string, log: Log): Markdown | undefined {
  const source = skill.readFile(path);
  const inFile: Log = { ...log, note: (code, message) => log.note(code, `${path}: ${message}`) };
  return source === undefined ? undefined : namingFile(path, () => parseMarkdown(textOf(source), inFile));
}

/** `agents/` lies beside `commands/` and `skills/`, and a command may be in a folder of its own. */
const AGENT_FOLDERS = ['../agents', '../../agents', '../../../agents'];

export function readAgentFile(skill: Skill, name: string, log: Log): Markdown | undefined {
  if (/[\\/]/.test(name)) return undefined;
  const path = AGENT_FOLDERS.map((folder) => `${folder}/${name}.md`).find((one) => skill.readFile(one) !== undefined);
  return path === undefined ? undefined : readSideFile(skill, path, log);
}

export const pathInProject = ({ folder }: Skill, path: string): string => (folder ? `${folder}/${path}` : path);

export const wire = (from: string, to: string, fromPort = OUTPUT_PORT): Fields => ({
  from,
  to,
  fromPort,
  toPort: INPUT_PORT,
});
