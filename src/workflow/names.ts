const NAME = /^[\p{L}\p{M}\p{N}_-]+$/u;

/** A step's or an input's name: letters of any script, digits, `_` and `-`. */
export const isValidName = (name: string): boolean => NAME.test(name);

/** The name or id of something in a called workflow. A user's own names have no slash, so the two never conflict. */
export const inCall = (call: string, inner: string): string => `${call}/${inner}`;

/** Makes a valid name from any text. `fallback` is used if none of its characters is allowed. */
export function toName(text: string, fallback: string): string {
  if (isValidName(text)) return text;
  return text.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, '-').replace(/^-|-$/g, '') || fallback;
}

/** Returns a function that makes names unique, by adding `-2`, `-3` and so on to a name that is taken. */
export function nameClaimer(taken: Iterable<string> = []): (wanted: string) => string {
  const used = new Set(taken);
  // Each stem's count resumes where it stopped, so that many equal names do not each try every number from 2.
  const nextNumber = new Map<string, number>();
  return (wanted) => {
    // A number of up to four digits is replaced, so a second `build-2` becomes `build-3` and not `build-2-2`.
    const stem = wanted.replace(/-\d{1,4}$/, '');
    let name = wanted;
    let number = nextNumber.get(stem) ?? 2;
    while (used.has(name)) name = `${stem}-${number++}`;
    nextNumber.set(stem, number);
    used.add(name);
    return name;
  };
}

/** Random rather than counted, so that steps added on two git branches do not collide. */
export function newId(prefix: string): string {
  // A page served over plain HTTP has no `randomUUID`.
  const digits = [...crypto.getRandomValues(new Uint8Array(5))].map((byte) => byte.toString(16).padStart(2, '0'));
  return `${prefix}-${digits.join('')}`;
}

const MAX_EDITS_IN_MISSPELLING = 2;

/** The candidate that `typed` is most likely a misspelling of. */
export function closestName(typed: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  // Fewer than half of the typed characters may be wrong, so a short name allows fewer edits.
  let maxDistance = Math.min(MAX_EDITS_IN_MISSPELLING, Math.ceil(typed.length / 2) - 1);
  for (const candidate of candidates) {
    // The distance is at least the difference in length, which is quicker to find.
    if (Math.abs(candidate.length - typed.length) > maxDistance) continue;
    const distance = editDistance(typed.toLowerCase(), candidate.toLowerCase());
    if (distance <= maxDistance) {
      best = candidate;
      // A later candidate wins only if it is closer.
      maxDistance = distance - 1;
    }
  }
  return best;
}

/** The Levenshtein distance: how many characters must be added, removed or replaced to turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  // Item `j` of a row is the distance from the part of `a` that has been read to the first `j` characters of `b`.
  let previousRow = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const byRemoving = (previousRow[j + 1] ?? 0) + 1;
      const byAdding = (row[j] ?? 0) + 1;
      const byReplacing = (previousRow[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      row.push(Math.min(byRemoving, byAdding, byReplacing));
    }
    previousRow = row;
  }
  return previousRow[b.length] ?? 0;
}
