import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, sep } from 'node:path';
import { parse } from 'yaml';
import { decodeText } from '../import/decode.ts';
import { UserError } from '../workflow/errors.ts';
import { isRecord } from '../workflow/values.ts';

export interface LibraryItem {
  name: string;
  description: string;
  scope: 'project' | 'user';
  /** With forward slashes: relative to the project, or starting with `~`, so it is fit to commit. */
  path: string;
}

/** The skills and sub-agents that already exist, the project's first. */
export interface Library {
  skills: LibraryItem[];
  agents: LibraryItem[];
}

const MAX_AGENT_DEPTH = 6;
const MAX_FILE_BYTES = 1024 * 1024;

export async function readLibrary(root: string): Promise<Library> {
  const project = join(root, '.claude');
  const user = process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
  const places = [
    { scope: 'project' as const, folder: project, label: '.claude' },
    ...(user === project ? [] : [{ scope: 'user' as const, folder: user, label: '~/.claude' }]),
  ];
  const library: Library = { skills: [], agents: [] };
  for (const { scope, folder, label } of places) {
    const add = async (items: LibraryItem[], file: string, fallbackName: string): Promise<void> => {
      const fields = await readFrontmatter(file);
      if (!fields) return;
      const path = [label, ...relative(folder, file).split(sep)].join('/');
      items.push({ name: fields.name || fallbackName, description: fields.description, scope, path });
    };
    for (const name of await namesIn(join(folder, 'skills'))) {
      const file = join(folder, 'skills', name, 'SKILL.md');
      await add(library.skills, file, basename(dirname(file)));
    }
    for (const file of await markdownUnder(join(folder, 'agents'), new Set())) {
      await add(library.agents, file, basename(file, '.md'));
    }
  }
  return library;
}

async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).sort();
}

/** Follows links, as people keep shared agents that way, but enters no folder twice. */
async function markdownUnder(folder: string, seen: Set<string>, depth = 0): Promise<string[]> {
  const real = await realpath(folder).catch(() => undefined);
  if (!real || seen.has(real) || depth > MAX_AGENT_DEPTH) return [];
  seen.add(real);
  const files: string[] = [];
  for (const name of await namesIn(folder)) {
    const path = join(folder, name);
    files.push(...(name.endsWith('.md') ? [path] : await markdownUnder(path, seen, depth + 1)));
  }
  return files;
}

async function readFrontmatter(file: string): Promise<{ name: string; description: string } | undefined> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
  let text: string;
  try {
    text = decodeText(await readFile(file));
  } catch (error) {
    return error instanceof UserError ? { name: '', description: error.message } : undefined;
  }
  const block = /^---[ \t]*\n(.*?)\n---/s.exec(text.trimStart().replace(/\r\n?/g, '\n'))?.[1] ?? '';
  const fields = parseLeniently(block);
  const field = (key: string): string =>
    typeof fields[key] === 'string' || typeof fields[key] === 'number' ? String(fields[key]).trim() : '';
  return { name: field('name'), description: field('description') };
}

/** Frontmatter is often not YAML (`description: Use when: ...`), and agents load it all the same. */
function parseLeniently(block: string): Record<string, unknown> {
  try {
    const fields: unknown = parse(block, { logLevel: 'error' });
    return isRecord(fields) ? fields : {};
  } catch {
    const lines = [...block.matchAll(/^(\w+):(.*)$/gm)];
    return Object.fromEntries(lines.map(([, key, value = '']) => [key, value.trim().replace(/^(["'])(.*)\1$/, '$2')]));
  }
}
