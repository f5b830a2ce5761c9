import type { Attachment } from '../../workflow/document.ts';
import { nameClaimer, toName } from '../../workflow/names.ts';
import { staysInside } from '../../workflow/values.ts';
import { type Log, quoted } from '../report.ts';
import { pathInProject, type Skill } from './skill.ts';

/** A word that may be a path, and what before it says that it is one beside the text. */
const MENTION = /(\]\(<?|\$\{CLAUDE_SKILL_DIR\}\/|\{baseDir\}\/)?([\p{L}\p{N}_.%/~:-]+)/gu;
const USUAL_FOLDERS = /^(?:scripts|references?|assets)\/./;
const SCRIPT = /\.(?:py|[cm]?[jt]s|sh|rb|pl|ps1)$|^[^.]+$/;
const MAX_PATH = 250;
const MAX_MISSING_NOTES = 20;

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

/** The files beside a skill that its text refers to, directly or through another. They keep their relative paths. */
export function attachmentsOf(skill: Skill, log: Log): Attachment[] {
  const texts = new Map<string, string>([['', skill.text.slice(skill.bodyStart)]]);
  const tried = new Map<string, boolean>();
  const missing = new Set<string>();

  function attach(path: string): boolean {
    if (tried.has(path)) return tried.get(path) === true;
    const content = staysInside(path) && path.toUpperCase() !== 'SKILL.MD' ? skill.readFile(path) : undefined;
    tried.set(path, content !== undefined);
    if (content === undefined) return false;
    const text = typeof content === 'string' ? content : new TextDecoder().decode(content);
    texts.set(path, /\.(?:md|txt)$/i.test(path) ? text : '');
    // A script may import its neighbours.
    if (SCRIPT.test(path) && folderOf(path)) attachFolder(folderOf(path));
    return true;
  }

  function attachFolder(folder: string): boolean {
    if (!tried.has(folder)) {
      const inside = skill.sideFiles.filter((path) => path.startsWith(folder));
      tried.set(folder, inside.length > 0);
      inside.forEach(attach);
    }
    return tried.get(folder) === true;
  }

  // Attaching a file adds to the map, and the loop then reaches it too.
  for (const [from, text] of texts) {
    for (const [, sign, word = ''] of text.matchAll(MENTION)) {
      if (word.length > MAX_PATH) continue;
      const path = word.replace(/^\.\/|[.:]+$/g, '').replaceAll('%20', ' ');
      if (!path || /^[/~]|:/.test(path) || !(sign || /[./]/.test(path))) continue;
      // A command shares its folder with other commands, so a bare name there may mean any file.
      if (!sign && !skill.hasOwnFolder && !word.startsWith('./')) continue;
      const isFound = path.endsWith('/')
        ? attachFolder(path)
        : attach(folderOf(from) + path) || attach(path) || attachFolder(`${path}/`);
      const isMeant = sign ? /\.\w+$/.test(path) || sign.endsWith('/') : USUAL_FOLDERS.test(path);
      if (!isFound && isMeant && !from && path !== 'SKILL.md') missing.add(path);
    }
  }

  const claim = nameClaimer();
  const paths = [...texts.keys()].slice(1);
  for (const path of paths) log.note('FILE_ATTACHED', `${quoted(path)} became an attachment.`);
  for (const path of [...missing].slice(0, MAX_MISSING_NOTES)) {
    const cause = staysInside(path) ? 'was not found beside it' : 'lies outside its folder';
    log.note('FILE_MISSING', `The text names ${quoted(path)}, which ${cause}. If it is needed, attach it in Settings.`);
  }
  const unnamed = skill.sideFiles.filter((path) => !texts.has(path));
  for (const path of unnamed.slice(0, MAX_MISSING_NOTES)) {
    log.note('FILE_NOT_ATTACHED', `The text does not name ${quoted(path)}, so that file is not attached.`);
  }
  return paths.map((path) => ({
    name: claim(toName(path.slice(folderOf(path).length).replace(/(?<=.)\.\w+$/, ''), 'file')),
    path: pathInProject(skill, path),
    as: path,
  }));
}
