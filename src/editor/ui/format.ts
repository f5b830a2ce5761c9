export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** Each unit of time with its length in milliseconds, the longest first. */
const UNITS = [
  ['year', 365 * 86_400_000],
  ['month', 30 * 86_400_000],
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export function timeAgo(at: number): string {
  const elapsed = Date.now() - at;
  for (const [unit, length] of UNITS) {
    if (elapsed >= length) return new Intl.RelativeTimeFormat('en').format(-Math.floor(elapsed / length), unit);
  }
  return 'just now';
}
