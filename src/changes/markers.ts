export const DEFAULT_MARKER_SIZE = 7;

/**
 * Returns the length of the conflict markers in a text, which git's `conflict-marker-size` attribute can change. It is
 * the greatest length for which the text has an opening, a middle and a closing marker.
 */
function markerSizeIn(text: string): number {
  const sizesOf = (pattern: RegExp): Set<number> => new Set(text.match(pattern)?.map(({ length }) => length));
  const middles = sizesOf(/^=+(?=\r?$)/gm);
  const closings = sizesOf(/^>+(?= |\r?$)/gm);
  const openings = sizesOf(/^<+(?= |\r?$)/gm);
  const complete = [...openings].filter((size) => middles.has(size) && closings.has(size));
  return complete.length > 0 ? Math.max(...complete) : DEFAULT_MARKER_SIZE;
}

/** Whether the text has markers, and they all come in sets of an opening, a middle and a closing one. */
function hasCompleteMarkers(text: string, size: number): boolean {
  const markers = text.match(new RegExp(`^(?:<{${size}}|={${size}}|>{${size}})(?= |\\r?$)`, 'gm'));
  if (!markers) return false;
  const firstCharacters = markers.map((marker) => marker[0]).join('');
  return firstCharacters.replaceAll('<=>', '') === '';
}

/** Splits a text with git's conflict markers into its versions. There is a base only where git wrote it at every conflict. */
export function splitConflict(text: string): { ours: string; theirs: string; base?: string } | undefined {
  const size = markerSizeIn(text);
  // The markers must come in complete sets, or the search below would run from each stray one to the end of the file.
  if (!hasCompleteMarkers(text, size)) return undefined;
  const line = (character: string): string => `^[${character}]{${size}}(?: .*)?(?:\\r?\\n|$)`;
  const lines = '([\\s\\S]*?)';
  // The three groups capture our lines, the base's lines and their lines.
  const conflict = new RegExp(`${line('<')}${lines}(?:${line('|')}${lines})?${line('=')}${lines}${line('>')}`, 'gm');
  const hasBase = [...text.matchAll(conflict)].every(([, , base]) => base !== undefined);
  return {
    ours: text.replace(conflict, '$1'),
    theirs: text.replace(conflict, '$3'),
    base: hasBase ? text.replace(conflict, '$2') : undefined,
  };
}
