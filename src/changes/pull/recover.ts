import { hunksOf, textOfUnits, type Unit, unitsOf } from './units.ts';

/** Characters to try in all, which is about a second of hashing. */
const BUDGET = 100_000_000;

/** What takes one difference back: for each of some lines, what stood there. */
type Reversal = [Unit, Unit[]][];

/**
 * Release 1.3.0 recorded only a digest of what it wrote. Where the edited file differs from today's export, it has
 * either that release's wording or an edit, so this takes back a few differences at a time until the digest fits.
 */
export function recoverExported(current: string, edited: string, fits: (text: string) => boolean): string | undefined {
  const units = unitsOf(edited);
  const reversals = hunksOf(unitsOf(current), units).flatMap(({ removed, added }): Reversal[] => {
    const pairs = added.map((unit): Reversal[number] => {
      const old = removed.find(({ text }) => text.slice(0, 2) === unit.text.slice(0, 2));
      return [unit, old ? [{ ...old, gap: unit.gap }] : []];
    });
    const inserted = pairs.filter(([, old]) => old.length === 0);
    return [
      ...pairs.filter(([, old]) => old.length > 0).map((pair) => [pair]),
      ...(inserted.length > 0 ? [inserted] : []),
    ];
  });
  const trials = [{ reversal: [] as Reversal, next: 0 }];
  for (const { reversal, next } of trials) {
    const earlier = new Map(reversal);
    const text = textOfUnits(units.flatMap((unit) => earlier.get(unit) ?? unit));
    if (fits(text)) return text;
    for (let at = next; at < reversals.length && trials.length * Math.max(edited.length, 5000) < BUDGET; at++)
      trials.push({ reversal: [...reversal, ...(reversals[at] ?? [])], next: at + 1 });
  }
}
