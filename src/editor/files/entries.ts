// The browser's calls for reading a dropped folder, as promises.

const HIDDEN_OR_GENERATED = /^\.|^(?:node_modules|__pycache__)$/;

export const isFile = (entry: FileSystemEntry): entry is FileSystemFileEntry => entry.isFile;
export const isFolder = (entry: FileSystemEntry): entry is FileSystemDirectoryEntry => entry.isDirectory;

/** A folder's entries in the order of their names, without the hidden and generated ones. */
export async function entriesIn(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  // They come in batches, the last of which is empty.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) break;
    entries.push(...batch);
  }
  return entries.filter(({ name }) => !HIDDEN_OR_GENERATED.test(name)).sort((a, b) => a.name.localeCompare(b.name));
}

/** The entry's file, with its path from the dropped folder as its name, such as `review/SKILL.md`. */
export async function fileNamedByPath(entry: FileSystemFileEntry): Promise<File> {
  const file = await new Promise<File>((resolve, reject) => entry.file(resolve, reject));
  const relativePath = entry.fullPath.replace(/^\//, '');
  return new File([file], relativePath);
}

/** Returns undefined if there is no such folder. */
export async function folderAt(
  parent: FileSystemDirectoryEntry,
  path: string,
): Promise<FileSystemDirectoryEntry | undefined> {
  const entry = await new Promise<FileSystemEntry | undefined>((resolve) =>
    parent.getDirectory(path, {}, resolve, () => resolve(undefined)),
  );
  return entry && isFolder(entry) ? entry : undefined;
}

/** Returns undefined if there is no such file. */
export async function fileAt(parent: FileSystemDirectoryEntry, path: string): Promise<File | undefined> {
  const entry = await new Promise<FileSystemEntry | undefined>((resolve) =>
    parent.getFile(path, {}, resolve, () => resolve(undefined)),
  );
  return entry && isFile(entry) ? fileNamedByPath(entry) : undefined;
}
