import type { Attachment } from '../../workflow/document.ts';
import { nameClaimer, toName } from '../../workflow/names.ts';
import { staysInside } from '../../workflow/values.ts';
import { withoutDots } from '../companions.ts';
import { type Log, quoted } from '../report.ts';
import type { Skill } from './skill.ts';

/** The target of a link, or a path that starts at the skill's folder. */
const LINKED = /\]\(<([^<>\n]+)>|(?:\]\(|\$\{CLAUDE_SKILL_DIR\}\/|\{baseDir\}\/)([\p{L}\p{N}_.%/~:-]+)/gu;
/** This may lie beside the text, but more often means a file of the project. */
const RELATIVE = /(?<![\w./])(\.\/[\p{L}\p{N}_.%/-]+)/gu;
const IN_PLUGIN_ROOT = /\$\{?CLAUDE_PLUGIN_ROOT\}?["']?\/([\p{L}\p{N}_./-]+)/gu;
/** Claude Code loads all that lies in these folders of a plugin, so only a file that is named comes along. */
const LOADED_FOLDERS = ['commands', 'skills', 'agents', 'hooks', '.claude-plugin'];
const MAX_PATH = 250;
const MAX_NOTES = 20;

interface Found {
  /** From the entry file's folder. */
  path: string;
  as: string;
  inPluginRoot?: true;
}

/** Every file in a skill's folder, the files that a command links to, and those that either uses in its plugin. */
export function attachmentsOf(skill: Skill, log: Log): Attachment[] {
  const missing = new Set<string>();
  const besideEntry = filesBeside(skill, missing).map((path): Found => ({ path, as: path }));
  const found = [...besideEntry, ...pluginFiles(skill, missing, log)];

  const ignored = skill.ignoredAmong(found.map(({ path }) => path));
  const attached = found.filter(({ path }) => !ignored.has(path) && !path.endsWith('/'));
  noteEach([...ignored], log, 'FILE_NOT_ATTACHED', 'is not attached, because git ignores it.');
  noteEach(
    [...missing],
    log,
    'FILE_MISSING',
    'is missing, too large or outside the folder. If it is needed, attach it in Settings.',
  );
  const attachedPaths = attached.map(({ as }) => as);
  noteEach(attachedPaths, log, 'FILE_ATTACHED', 'became an attachment.');

  const claim = nameClaimer();
  return attached.map(({ path, ...destination }) => ({
    name: claim(toName(path.replace(/^.*\//s, '').replace(/(?<=.)\.\w+$/, ''), 'file')),
    path: withoutDots(`${skill.folder}/${path}`),
    ...destination,
  }));
}

function noteEach(paths: string[], log: Log, code: Parameters<Log['note']>[0], what: string): void {
  for (const path of paths.slice(0, MAX_NOTES)) log.note(code, `${quoted(path)} ${what}`);
  if (paths.length > MAX_NOTES) log.note(code, `Each of ${paths.length - MAX_NOTES} more files ${what}`);
}

function pathsIn(text: string, pattern: RegExp): string[] {
  const words = Array.from(text.matchAll(pattern), ([, first, second]) => first ?? second ?? '');
  return words
    .filter((word) => word.length <= MAX_PATH)
    .map((word) => word.replace(/[.:]+$/, '').replaceAll('%20', ' '))
    .filter((path) => /\.\w+$/.test(path) && !/^[/~]|:/.test(path))
    .map(withoutDots);
}

function filesBeside(skill: Skill, missing: Set<string>): string[] {
  const body = skill.text.slice(skill.bodyStart);
  const expected = new Set([...(skill.hasOwnFolder ? skill.sideFiles : []), ...pathsIn(body, LINKED)]);
  const candidates = new Set([...expected, ...pathsIn(body, RELATIVE)]);
  candidates.delete(skill.place.path?.replace(/^.*\//, '') ?? 'SKILL.md');
  return [...candidates].filter((path) => {
    // A whole folder is listed only where git ignores it.
    const isThere = path.endsWith('/') || (staysInside(path) && skill.readFile(path) !== undefined);
    if (!isThere && expected.has(path)) missing.add(path);
    return isThere;
  });
}

function pluginFiles(skill: Skill, missing: Set<string>, log: Log): Found[] {
  if (!skill.text.includes('CLAUDE_PLUGIN_ROOT')) return [];
  log.note(
    'PLUGIN_ROOT_USED',
    'The text uses CLAUDE_PLUGIN_ROOT, which is set only inside a plugin. Export it as a plugin, which takes along the files that it uses there.',
  );
  const isRoot = (folder: string): boolean => skill.readFile(`${folder}.claude-plugin/plugin.json`) !== undefined;
  const root = ['../', '../../', '../../../'].find(isRoot) ?? (skill.hasOwnFolder ? '../../' : '../');
  const named = Array.from(skill.text.matchAll(IN_PLUGIN_ROOT), ([, path = '']) =>
    withoutDots(path).replace(/\.+$/, ''),
  );
  const ownFolder = `skills/${skill.name}/`;
  const paths = new Set<string>();
  for (const path of new Set(named.filter((one) => staysInside(one) && !`${one}/`.startsWith(ownFolder)))) {
    const [top = ''] = path.split('/');
    // A script may import its neighbours.
    const folder = LOADED_FOLDERS.includes(top) ? path : top;
    const files = [path, ...skill.listFiles(root + folder).map((inner) => `${folder}/${inner}`)];
    const readable = files.filter((file) => skill.readFile(root + file) !== undefined);
    if (!readable.some((file) => file.startsWith(path))) missing.add(root + path);
    for (const file of readable) paths.add(file);
  }
  return [...paths].map((path) => ({ path: root + path, as: path, inPluginRoot: true }));
}
