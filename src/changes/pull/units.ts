// An exported file as a list of lines, in which a fence counts as one. It needs no parser, so every export can use it.
import { diffArrays } from 'diff';

export interface Unit {
  text: string;
  /** Without what a formatter may change. */
  key: string;
  /** The blank lines before it. */
  gap: string;
  /** The title of its section, without a step's number. */
  section: string;
}

/** The lines of one file that a pull could not place: those that somebody added, and those of ours that they took out. */
export interface Kept {
  added: string[];
  /** Each with its section's title as a first line, since other steps may say the same. */
  removed: string[];
}

const inSection = ({ section, text }: Pick<Unit, 'section' | 'text'>): string => `${section}\n${text}`;

export const keptOf = (edits: { section: string; added?: string; removed?: string }[]): Kept => ({
  added: edits.flatMap(({ added }) => added ?? []),
  removed: edits.flatMap(({ section, removed }) => (removed ? inSection({ section, text: removed }) : [])),
});

export const FRONTMATTER = 'Frontmatter';

const UNIT =
  /((?:[ \t]*\n)*)( {0,3}(`{3,}(?![^\n]*`)|~{3,})[^\n]*\n(?:[\s\S]*?\n)?? {0,3}\3[`~]*[ \t]*(?=\n|$)|[^\n]+)\n?/gy;
const HEADING = /^#{1,3} +(?:\d+\. )?(.*)/;

const keyOf = (text: string): string => text.replace(/^\s*[*+] /, '-').replace(/[\s\\"']/g, '');

export function unitsOf(file: string): Unit[] {
  let section = '';
  return Array.from(file.trimEnd().matchAll(UNIT), ([, gap = '', text = ''], index) => {
    if (text === '---' && (index === 0 || section === FRONTMATTER)) section = index === 0 ? FRONTMATTER : '';
    else if (section !== FRONTMATTER) section = HEADING.exec(text)?.[1] ?? section;
    return { text, key: keyOf(text), gap, section };
  });
}

export const textOfUnits = (units: Unit[]): string => units.map(({ gap, text }) => `${gap}${text}\n`).join('');

/** Some lines that both have, then some that only one has. */
interface Hunk {
  same: Unit[];
  removed: Unit[];
  added: Unit[];
}

export function hunksOf(before: Unit[], after: Unit[], key = (unit: Unit): string => unit.key): Hunk[] {
  const hunks: Hunk[] = [];
  const [rest, more] = [before.toReversed(), after.toReversed()];
  const next = (units: Unit[], count: number): Unit[] => units.splice(units.length - count).reverse();
  for (const { added, removed, count } of diffArrays(before.map(key), after.map(key))) {
    if (hunks.length === 0 || !(added || removed)) hunks.push({ same: [], removed: [], added: [] });
    const [old, fresh] = [added ? [] : next(rest, count), removed ? [] : next(more, count)];
    Object.assign(hunks.at(-1) ?? {}, added ? { added: fresh } : removed ? { removed: old } : { same: old });
  }
  return hunks;
}

const settingOf = ({ section, text }: Unit): string | undefined =>
  section === FRONTMATTER ? /^[\w-]+(?=: )/.exec(text)?.[0] : undefined;

/** A new export with the `kept` edits that the file in its `place` still has, and which of them those are. */
export function withKept(fresh: string, place: string, kept: Kept): { text: string; kept: Kept } {
  const [added, removed] = [new Set(kept.added.map(keyOf)), new Set(kept.removed.map(keyOf))];
  const isRemoved = (unit: Unit): boolean => removed.has(keyOf(inSection(unit)));
  const left: Kept = { added: [], removed: [] };
  // New step numbers must not move a line into another step.
  const key = (unit: Unit): string =>
    added.has(unit.key) || isRemoved(unit) ? unit.key : unit.key.replace(/\d+/g, '');
  const hunks = hunksOf(unitsOf(fresh), unitsOf(place), key);
  const settings = new Set(
    hunks.flatMap((hunk) => hunk.added.flatMap((unit) => (added.has(unit.key) && settingOf(unit)) || [])),
  );
  const isGone = (unit: Unit): boolean => isRemoved(unit) || settings.has(settingOf(unit) ?? '');
  const isHeading = ({ text }: Unit): boolean => HEADING.test(text);
  const units = hunks.flatMap((hunk) => {
    const own = hunk.added.filter((unit) => added.has(unit.key));
    const ours = hunk.removed.filter((unit) => !isGone(unit));
    left.added.push(...own.map(({ text }) => text));
    left.removed.push(...hunk.removed.filter(isGone).map(inSection));
    const isBelowHeading = own[0] && hunk.added.slice(0, hunk.added.indexOf(own[0])).some(isHeading);
    const at = isBelowHeading || !ours.some(isHeading) ? ours.length : ours.findIndex(isHeading);
    return [...hunk.same, ...ours.slice(0, at), ...own, ...ours.slice(at)];
  });
  return { text: left.added.length + left.removed.length > 0 ? textOfUnits(units) : fresh, kept: left };
}
