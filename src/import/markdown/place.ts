import type { Opened } from '../../workflow/opened.ts';

/** It is apart from `Skill` so that the package's types do not need those of the markdown parser. */
export interface DiskAccess {
  /** The files under another folder, as paths from that folder. */
  listFiles(folder: string): string[];
  /** Returns the given paths that git ignores. */
  ignoredAmong(paths: string[]): Set<string>;
}

export interface EntryFile {
  /** What Claude Code calls it. */
  name?: string;
  /** A skill has a folder of its own, and a command shares one with others. */
  hasOwnFolder: boolean;
  place: Pick<Opened, 'target' | 'path'>;
}

const EMPTY_OR_DOTS = /^\.*$/;

/** What a file's path says about it: whether it is a skill or a command, and where an export puts it back. */
export function entryAt(fileName = ''): EntryFile {
  const folders = fileName.split(/[\\/]/).filter((part) => !EMPTY_OR_DOTS.test(part));
  const file = folders.pop();
  const stem = file?.replace(/\.\w+$/, '');
  if (!stem) return { hasOwnFolder: false, place: { target: 'claude-skill' } };
  return stem.toUpperCase() === 'SKILL' ? skillEntry(folders, stem) : commandEntry(folders, stem);
}

function skillEntry(folders: string[], stem: string): EntryFile {
  const name = folders.at(-1);
  // A skill at `.agents/skills/NAME/SKILL.md` is for agents other than Claude Code.
  const target = folders.at(-3) === '.agents' ? 'agent-skill' : 'claude-skill';
  const path = name && `${name}/${stem}.md`;
  return { name, hasOwnFolder: true, place: { target, path } };
}

/** Claude Code calls `.claude/commands/git/commit.md` by the name `git:commit`. */
function commandEntry(folders: string[], stem: string): EntryFile {
  const commandsIndex = folders.findLastIndex((part, index) => part === 'commands' && folders[index - 1] === '.claude');
  const subfolders = commandsIndex < 0 ? [] : folders.slice(commandsIndex + 1);
  const parts = [...subfolders, stem];
  return {
    name: parts.join(':'),
    hasOwnFolder: false,
    place: { target: 'claude-command', path: `${parts.join('/')}.md` },
  };
}
