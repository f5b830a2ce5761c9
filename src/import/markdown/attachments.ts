import type { Attachment } from '../../workflow/document.ts';
import { nameClaimer, toName } from '../../workflow/names.ts';
import { staysInside } from '../../workflow/values.ts';
import { withoutDots } from '../companions.ts';
import { type Log, type NotedCode, quoted } from '../report.ts';
import type { Skill } from './skill.ts';

/** The target of a link, or a path that starts at the skill's folder. */
const LINKED_PATH = /\]\(<([^<>\n]+)>|(?:\]\(|\$\{CLAUDE_SKILL_DIR\}\/|\{baseDir\}\/)([\p{L}\p{N}_.%/~:-]+)/gu;
/** Such a path may name a file beside the skill, but more often one of the project. So it is not reported if missing. */
const RELATIVE_PATH = /(?<![\w./])(\.\/[\p{L}\p{N}_.%/-]+)/gu;
const IN_PLUGIN_ROOT = /\$\{?CLAUDE_PLUGIN_ROOT\}?["']?\/([\p{L}\p{N}_./-]+)/gu;
/** Claude Code loads everything in these folders of a plugin, so only the files that the text names are attached. */
const LOADED_FOLDERS = ['commands', 'skills', 'agents', 'hooks', '.claude-plugin'];
const MAX_PATH = 250;
const MAX_NOTES = 20;

interface FoundFile {
  /** From the entry file's folder. */
  path: string;
  /** Where the export puts it. */
  as: string;
  inPluginRoot?: true;
}

/** Every file in a skill's folder, the files that a command links to, and those that either uses in its plugin. */
export function attachmentsOf(skill: Skill, log: Log): Attachment[] {
  const missing = new Set<string>();
  const besideEntry = filesBeside(skill, missing).map((path): FoundFile => ({ path, as: path }));
  const found = [...besideEntry, ...pluginFiles(skill, missing, log)];

  const ignored = skill.ignoredAmong(found.map(({ path }) => path));
  // A path that ends in a slash is a folder that git ignores, so there is no file to attach.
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
    name: claim(toName(withoutFolderAndExtension(path), 'file')),
    path: withoutDots(`${skill.folder}/${path}`),
    ...destination,
  }));
}

const withoutFolderAndExtension = (path: string): string => path.replace(/^.*\//s, '').replace(/(?<=.)\.\w+$/, '');

function noteEach(paths: string[], log: Log, code: NotedCode, what: string): void {
  for (const path of paths.slice(0, MAX_NOTES)) log.note(code, `${quoted(path)} ${what}`);
  if (paths.length > MAX_NOTES) log.note(code, `Each of ${paths.length - MAX_NOTES} more files ${what}`);
}

/** The relative paths of files that a pattern finds in a text. */
function pathsIn(text: string, pattern: RegExp): string[] {
  const paths: string[] = [];
  for (const [, firstGroup, secondGroup] of text.matchAll(pattern)) {
    const written = firstGroup ?? secondGroup ?? '';
    if (written.length > MAX_PATH) continue;
    // The full stop or colon after a path belongs to its sentence.
    const path = written.replace(/[.:]+$/, '').replaceAll('%20', ' ');
    const hasExtension = /\.\w+$/.test(path);
    const isAbsoluteOrUrl = /^[/~]|:/.test(path);
    if (hasExtension && !isAbsoluteOrUrl) paths.push(withoutDots(path));
  }
  return paths;
}

/** The files in the entry file's folder that are to be attached. Adds to `missing` those that should be there. */
function filesBeside(skill: Skill, missing: Set<string>): string[] {
  const body = skill.text.slice(skill.bodyStart);
  const expected = new Set([...(skill.hasOwnFolder ? skill.sideFiles : []), ...pathsIn(body, LINKED_PATH)]);
  const candidates = new Set([...expected, ...pathsIn(body, RELATIVE_PATH)]);
  const entryFile = skill.place.path?.replace(/^.*\//, '') ?? 'SKILL.md';
  candidates.delete(entryFile);
  return [...candidates].filter((path) => {
    // A path that ends in a slash is a folder that git ignores. It stays, so that it is reported as not attached.
    const exists = path.endsWith('/') || (staysInside(path) && skill.readFile(path) !== undefined);
    if (!exists && expected.has(path)) missing.add(path);
    return exists;
  });
}

/** The plugin's root, as a path from the entry file's folder. */
function pluginRootOf(skill: Skill): string {
  const isRoot = (folder: string): boolean => skill.readFile(`${folder}.claude-plugin/plugin.json`) !== undefined;
  const usualRoot = skill.hasOwnFolder ? '../../' : '../';
  return ['../', '../../', '../../../'].find(isRoot) ?? usualRoot;
}

/** The paths from the plugin's root that the text names, other than those in the skill's own folder. */
function pathsNamedInPlugin({ text, name }: Skill): Set<string> {
  const named = Array.from(text.matchAll(IN_PLUGIN_ROOT), ([, path = '']) => withoutDots(path).replace(/\.+$/, ''));
  const ownFolder = `skills/${name}/`;
  return new Set(named.filter((path) => staysInside(path) && !`${path}/`.startsWith(ownFolder)));
}

/** The files of the plugin that the text uses. Adds to `missing` those that are not there. */
function pluginFiles(skill: Skill, missing: Set<string>, log: Log): FoundFile[] {
  if (!skill.text.includes('CLAUDE_PLUGIN_ROOT')) return [];
  log.note(
    'PLUGIN_ROOT_USED',
    'The text uses CLAUDE_PLUGIN_ROOT, which is set only inside a plugin. Export it as a plugin, which takes along the files that it uses there.',
  );
  const root = pluginRootOf(skill);
  const paths = new Set<string>();
  for (const path of pathsNamedInPlugin(skill)) {
    const [top = ''] = path.split('/');
    // A script may import its neighbours, so its whole top folder is attached.
    const folder = LOADED_FOLDERS.includes(top) ? path : top;
    const files = [path, ...skill.listFiles(root + folder).map((inner) => `${folder}/${inner}`)];
    const readable = files.filter((file) => skill.readFile(root + file) !== undefined);
    if (!readable.some((file) => file.startsWith(path))) missing.add(root + path);
    for (const file of readable) paths.add(file);
  }
  return [...paths].map((path) => ({ path: root + path, as: path, inPluginRoot: true }));
}
