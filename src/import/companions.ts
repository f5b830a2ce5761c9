/** The files that came with an imported file. Paths are relative to that file's folder. */
interface Companions {
  sideFiles: string[];
  readFile(path: string): Uint8Array | undefined;
}

/** Resolves the `.` and `..` parts of a path. */
export function withoutDots(path: string): string {
  const parts: string[] = [];
  for (const part of path.split('/')) {
    const hasFolderToLeave = parts.length > 0 && parts.at(-1) !== '..';
    if (part === '..' && hasFolderToLeave) parts.pop();
    else if (part && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

/**
 * Gives the imported file `fileName` access to the files that came with it, by paths from its own folder. Only a skill
 * has a folder to itself, so only a skill has `sideFiles`. The keys of `others` start from the same place as `fileName`.
 */
export function companionsOf(others: ReadonlyMap<string, Uint8Array>, fileName = ''): Companions {
  const folder = fileName.replace(/[^/]*$/, '');
  const inFolder = [...others.keys()].filter((path) => path.startsWith(folder));
  const isSkill = /(?:^|\/)skill\.md$/i.test(fileName);
  return {
    sideFiles: isSkill ? inFolder.map((path) => path.slice(folder.length)) : [],
    readFile(path) {
      const file = others.get(withoutDots(folder + path));
      if (file) return file;
      if (folder !== '') return undefined;
      // Files that the user picked one by one have no folders, so the base name must do.
      return others.get(path.replace(/^.*\//, ''));
    },
  };
}
