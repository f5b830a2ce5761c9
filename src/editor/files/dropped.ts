import { UserError } from '../../workflow/errors.ts';

const MAX_FILES = 1000;
const SKILL_FILE = /(?:^|\/)SKILL\.md$/;
const HIDDEN_OR_GENERATED = /^\.|^(?:node_modules|__pycache__)$/;
const COMMAND_OR_WORKFLOW_FILE = /(?:^|\/)(?:commands\/.*\.md|workflows\/[^/]*\.json)$/;

async function entriesIn(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  // They come in batches, the last of which is empty.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries.filter(({ name }) => !HIDDEN_OR_GENERATED.test(name));
    entries.push(...batch);
  }
}

/** The entry's file, with its path from the dropped folder as its name, such as `review/SKILL.md`. */
async function fileNamedByPath(entry: FileSystemFileEntry): Promise<File> {
  const file = await new Promise<File>((resolve, reject) => entry.file(resolve, reject));
  const relativePath = entry.fullPath.replace(/^\//, '');
  return new File([file], relativePath);
}

/** The dropped files, including those inside dropped folders. */
export async function filesIn({ items, files }: DataTransfer): Promise<File[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  // Only the entries let us look into a folder. Without a folder, `files` already has everything.
  if (!entries.some(({ isDirectory }) => isDirectory)) return [...files];
  const found: File[] = [];
  // The loop also visits the entries that it appends.
  for (const entry of entries) {
    if (entries.length > MAX_FILES) {
      throw new UserError('invalid', 'That is over 1,000 files. Drop the folder of one skill.');
    }
    if (entry.isDirectory) entries.push(...(await entriesIn(entry as FileSystemDirectoryEntry)));
    else found.push(await fileNamedByPath(entry as FileSystemFileEntry));
  }
  return found;
}

/** Separates the files that become workflows from the attached files and agent files that came with them. */
export function separateCompanions(contents: Blob[]): { importable: Blob[]; companions: File[] } {
  const files = contents.filter((content) => content instanceof File);
  const skillFolders = files
    .filter(({ name }) => SKILL_FILE.test(name))
    .map(({ name }) => name.slice(0, -'SKILL.md'.length));
  function becomesWorkflow({ name }: File): boolean {
    const isInSkill = skillFolders.some((folder) => name.startsWith(folder));
    if (isInSkill) return SKILL_FILE.test(name);
    const wasDroppedAlone = !name.includes('/');
    return wasDroppedAlone || COMMAND_OR_WORKFLOW_FILE.test(name);
  }
  const companions = new Set<Blob>(files.filter((file) => !becomesWorkflow(file)));
  return {
    importable: contents.filter((content) => !companions.has(content)),
    companions: files.filter((file) => companions.has(file)),
  };
}
