import type { Attachment } from '../../workflow/document.ts';
import { nameClaimer, toName } from '../../workflow/names.ts';
import { percentDecoded, staysInside } from '../../workflow/values.ts';
import { withoutDots } from '../companions.ts';
import { type Log, type NotedCode, quoted } from '../report.ts';
import type { Skill } from './skill.ts';

/** The target of a link, with or without angle brackets, or a path that starts at the skill's folder. */
const LINKED_PATH =
  /\]\(<(?<bracketed>[^<>\n]+)>|(?:\]\(|\$\{CLAUDE_SKILL_DIR\}\/|\{baseDir\}\/)(?<bare>[\p{L}\p{N}_.%/~:-]+)/gu;
/** A path that starts with `./`. */
const RELATIVE_PATH = /(?<![\w./])(?<bare>\.\/[\p{L}\p{N}_.%/-]+)/gu;
const IN_PLUGIN_ROOT = /\$\{?CLAUDE_PLUGIN_ROOT\}?["']?\/([\p{L}\p{N}_./-]+)/gu;
/** Claude Code loads everything in these folders of a plugin. */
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
  const attached = found.filter(({ path }) => !ignored.has(path) && !isIgnoredFolder(path));
  noteEach([...ignored], log, 'FILE_NOT_ATTACHED', 'is not attached, because git ignores it.');
  noteEach(
    [...missing],
    log,
    'FILE_MISSING',
    'is missing, too large or outside the folder. If it is needed, attach it in Settings.',
  );
  const attachedPaths = attached.map((file) => file.as);
  noteEach(attachedPaths, log, 'FILE_ATTACHED', 'became an attachment.');

  const claim = nameClaimer();
  return attached.map(({ path, ...destination }) => ({
    name: claim(toName(withoutFolderAndExtension(path), 'file')),
    path: withoutDots(`${skill.folder}/${path}`),
    ...destination,
  }));
}

/** A list of files gives a folder that git ignores as one path, which ends in a slash. */
const isIgnoredFolder = (path: string): boolean => path.endsWith('/');

const withoutFolderAndExtension = (path: string): string => path.replace(/^.*\//s, '').replace(/(?<=.)\.\w+$/, '');

function noteEach(paths: string[], log: Log, code: NotedCode, what: string): void {
  for (const path of paths.slice(0, MAX_NOTES)) log.note(code, `${quoted(path)} ${what}`);
  if (paths.length > MAX_NOTES) log.note(code, `Each of ${paths.length - MAX_NOTES} more files ${what}`);
}

/** The relative paths of files that a pattern finds in a text. */
function pathsIn(text: string, pattern: RegExp): string[] {
  const paths: string[] = [];
  for (const { groups } of text.matchAll(pattern)) {
    const written = groups?.bracketed ?? groups?.bare ?? '';
    if (written.length > MAX_PATH) continue;
    // The full stop or colon after a path belongs to its sentence.
    const path = percentDecoded(written.replace(/[.:]+$/, ''));
    const hasExtension = /\.\w+$/.test(path);
    const isAbsoluteOrUrl = /^[/~]|:/.test(path);
    if (hasExtension && !isAbsoluteOrUrl) paths.push(withoutDots(path));
  }
  return paths;
}

/** The files in the entry file's folder that are to be attached. Adds to `missing` those that should be there. */
function filesBeside(skill: Skill, missing: Set<string>): string[] {
  const body = skill.text.slice(skill.bodyStart);
  const sideFiles = skill.hasOwnFolder ? skill.sideFiles : [];
  const expected = new Set([...sideFiles, ...pathsIn(body, LINKED_PATH)]);
  // A path such as `./build.sh` more often names a file of the project, so it does not count as missing.
  const mayBeProjectFiles = pathsIn(body, RELATIVE_PATH);
  const candidates = new Set([...expected, ...mayBeProjectFiles]);
  const entryFile = skill.place.path?.replace(/^.*\//, '') ?? 'SKILL.md';
  candidates.delete(entryFile);

  const isReadable = (path: string): boolean => staysInside(path) && skill.readFile(path) !== undefined;
  const found: string[] = [];
  for (const path of candidates) {
    // An ignored folder is returned too, so that the caller reports it as not attached.
    if (isIgnoredFolder(path) || isReadable(path)) found.push(path);
    else if (expected.has(path)) missing.add(path);
  }
  return found;
}

/**
 * The plugin's root, as a path from the entry file's folder. It is the nearest of the three folders above that has a
 * manifest. If none has, the entry file is taken to be at `skills/NAME/SKILL.md` or `commands/NAME.md`.
 */
function pluginRootOf(skill: Skill): string {
  const isRoot = (folder: string): boolean => skill.readFile(`${folder}.claude-plugin/plugin.json`) !== undefined;
  const usualRoot = skill.hasOwnFolder ? '../../' : '../';
  return ['../', '../../', '../../../'].find(isRoot) ?? usualRoot;
}

/**
 * The paths from the plugin's root that the text names. Those in the skill's own folder are left out, because
 * `filesBeside` finds a skill's own files.
 */
function pathsNamedInPlugin({ text, name, hasOwnFolder }: Skill): Set<string> {
  const written = Array.from(text.matchAll(IN_PLUGIN_ROOT), ([, path = '']) => withoutDots(path));
  // The full stop after a path belongs to its sentence.
  const named = written.map((path) => path.replace(/\.+$/, ''));
  const isInOwnFolder = (path: string): boolean => hasOwnFolder && `${path}/`.startsWith(`skills/${name}/`);
  return new Set(named.filter((path) => staysInside(path) && !isInOwnFolder(path)));
}

/** The readable files to attach for a file or folder that the text names. All paths start at the plugin's `root`. */
function filesNeededFor(path: string, root: string, skill: Skill): string[] {
  const [topFolder = ''] = path.split('/');
  // A script may import its neighbours, so its whole top folder is attached, unless Claude Code would load all of that.
  const attachedPath = LOADED_FOLDERS.includes(topFolder) ? path : topFolder;
  const filesInside = skill.listFiles(root + attachedPath).map((inner) => `${attachedPath}/${inner}`);
  return [path, ...filesInside].filter((file) => skill.readFile(root + file) !== undefined);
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
    const files = filesNeededFor(path, root, skill);
    // The path may name a folder, so any file under it shows that it exists.
    const exists = files.some((file) => file.startsWith(path));
    if (!exists) missing.add(root + path);
    for (const file of files) paths.add(file);
  }
  return [...paths].map((path) => ({ path: root + path, as: path, inPluginRoot: true }));
}
