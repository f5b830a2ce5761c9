const CONFLICT =
  /^<{7}(?: .*)?\r?\n([\s\S]*?)(?:^\|{7}(?: .*)?\r?\n([\s\S]*?))?^={7}\r?\n([\s\S]*?)^>{7}(?: .*)?(?:\r?\n|$)/gm;

/** The texts that git's conflict markers stand for. There is a base only where git wrote it at every conflict. */
export function splitConflict(text: string): { ours: string; theirs: string; base?: string } | undefined {
  // Without this, each stray opening marker would be searched on to the end of the file.
  const markers = text
    .match(/^(?:<{7}|={7}|>{7})(?= |\r?$)/gm)
    ?.map((marker) => marker[0])
    .join('');
  if (markers?.replaceAll('<=>', '') !== '') return undefined;
  const hasBase = [...text.matchAll(CONFLICT)].every(([, , base]) => base !== undefined);
  return {
    ours: text.replace(CONFLICT, '$1'),
    theirs: text.replace(CONFLICT, '$3'),
    base: hasBase ? text.replace(CONFLICT, '$2') : undefined,
  };
}
