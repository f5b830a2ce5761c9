import { EARLIER } from '../../export/wording.ts';
import { FRONTMATTER, hunksOf, textOfUnits, type Unit, unitsOf } from './units.ts';

/** A hand edit that no field of the workflow can hold. */
export interface Leftover {
  path: string;
  section: string;
  added?: string;
  removed?: string;
}

/** Each trial reads the export again. Past this many, an edit is left in the file, which loses nothing. */
const MAX_TRIALS = 300;

export interface EditedFile {
  path: string;
  /** Absent where it is not known. */
  exported: string | undefined;
  current: string;
  edited: string;
  /** Its export once the edits are in the workflow, if that has no errors. */
  pulled: string | undefined;
  /** All the words that the workflow then has. */
  words: ReadonlySet<string>;
  /** Whether the workflow would be the same if the file read like this. */
  meansTheSame(text: string): boolean;
}

export const wordsIn = (text: string): string[] => text.toLowerCase().match(/\p{L}+/gu) ?? [];

const placeOf = ({ section, key }: Unit): string => `${section}\n${key}`;
const unnumbered = (unit: Unit): string => placeOf(unit).replace(/\d+/g, '');
/** Lines whose second word, too, varies between releases. */
const VARYING = /^(?:Report `.*`\.$| +- matcher: "\^)/;
const isChart = (unit: Unit | undefined): boolean => unit?.text.startsWith('```mermaid') ?? false;
const openingOf = (text: string): string => wordsIn(text).slice(0, 2).join();

/** An edit has found its place if taking it back would change the workflow, and none of its words is lost. */
export function leftoversOf({ path, exported, current, edited, pulled, words, meansTheSame }: EditedFile): Leftover[] {
  const [before, after] = [unitsOf(exported ?? current), unitsOf(edited)];
  const inPulled = new Set(unitsOf(pulled ?? '').map(placeOf));
  const openings = new Set([...before.map(({ text }) => text), ...Object.values(EARLIER)].map(openingOf));
  const moved = new Set(after.map(unnumbered));
  let trials = 0;

  function isPlaced(unit: Unit, old: Unit | undefined): boolean {
    if (inPulled.has(placeOf(unit))) return true;
    // The chart is drawn again from the steps.
    if (old && isChart(old) && isChart(unit) && !inPulled.has(placeOf(old))) return true;
    // With nothing to compare, a line that begins like one of ours is taken for an earlier release's wording.
    if (exported === undefined && (openings.has(openingOf(unit.text)) || VARYING.test(unit.text))) return true;
    const known = new Set(wordsIn(old?.text ?? ''));
    if (!wordsIn(unit.text).every((word) => words.has(word) || known.has(word)) || trials++ >= MAX_TRIALS) return false;
    return !meansTheSame(
      textOfUnits(after.flatMap((one) => (one === unit ? (old ? { ...old, gap: one.gap } : []) : one))),
    );
  }

  return hunksOf(before, after).flatMap(({ removed, added }): Leftover[] => {
    const unpaired = new Set(removed);
    const likeness = ({ text, section }: Unit): string =>
      section === FRONTMATTER ? (wordsIn(text)[0] ?? '') : openingOf(text);
    const additions = added.flatMap((unit, index) => {
      const old =
        [...unpaired].find((one) => likeness(one) === likeness(unit) && one.section === unit.section) ??
        (removed.length === added.length && removed[index]?.section === unit.section ? removed[index] : undefined);
      if (old) unpaired.delete(old);
      if (isPlaced(unit, old)) return [];
      const replaced = old && (pulled === undefined || inPulled.has(placeOf(old))) ? old.text : undefined;
      return { path, section: unit.section, added: unit.text, removed: replaced };
    });
    const deletions = exported === undefined ? [] : [...unpaired].filter((unit) => inPulled.has(placeOf(unit)));
    return [
      ...additions,
      ...deletions.flatMap((unit) =>
        moved.has(unnumbered(unit)) ? [] : { path, section: unit.section, removed: unit.text },
      ),
    ];
  });
}
