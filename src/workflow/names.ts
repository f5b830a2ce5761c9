const NAME = /^[\p{L}\p{M}\p{N}_-]+$/u;

/** A step's or an input's name: letters of any script, digits, `_` and `-`. */
export const isValidName = (name: string): boolean => NAME.test(name);

/** The name or id of something in a called workflow. A user's own names have no slash, so the two never conflict. */
export const inCall = (call: string, inner: string): string => `${call}/${inner}`;

export function toName(text: string, fallback: string): string {
  if (isValidName(text)) return text;
  return text.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, '-').replace(/^-|-$/g, '') || fallback;
}

/** Returns a function that makes names unique, by adding `-2`, `-3` and so on to a name that is taken. */
export function nameClaimer(taken: Iterable<string> = []): (wanted: string) => string {
  const used = new Set(taken);
  const nextNumber = new Map<string, number>();
  return (wanted) => {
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

/** The candidate that `typed` is most likely a misspelling of. */
export function closestName(typed: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.min(3, Math.ceil(typed.length / 2));
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - typed.length) >= bestDistance) continue;
    const distance = editDistance(typed.toLowerCase(), candidate.toLowerCase());
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

function editDistance(a: string, b: string): number {
  const row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    let diagonal = i - 1;
    row[0] = i;
    for (let j = 1; j <= b.length; j++) {
      const above = row[j] ?? 0;
      row[j] = Math.min(above + 1, (row[j - 1] ?? 0) + 1, diagonal + Number(a[i - 1] !== b[j - 1]));
      diagonal = above;
    }
  }
  return row[b.length] ?? 0;
}
