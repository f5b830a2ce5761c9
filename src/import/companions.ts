/** The files that came with an imported one, as it sees them from its own folder. */
export interface Companions {
  sideFiles: string[];
  readFile(path: string): Uint8Array | undefined;
}

export function withoutDots(path: string): string {
  const parts: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..' && (parts.at(-1) ?? '..') !== '..') parts.pop();
    else if (part && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

/** The paths of `others` start from the same place as `fileName`. */
export function companionsOf(others: ReadonlyMap<string, Uint8Array>, fileName = ''): Companions {
  const folder = fileName.replace(/[^/]*$/, '');
  const inside = [...others.keys()].flatMap((path) => (path.startsWith(folder) ? path.slice(folder.length) : []));
  return {
    sideFiles: /(?:^|\/)skill\.md$/i.test(fileName) ? inside : [],
    // Files that are chosen one by one have no folders.
    readFile: (path) =>
      others.get(withoutDots(folder + path)) ?? (folder ? undefined : others.get(path.replace(/^.*\//, ''))),
  };
}
