import fc from 'fast-check';
import { expect, it } from 'vitest';
import { mergeText } from '../../src/changes/merge-text.ts';

/** The merged text, or undefined if the two sides conflict. */
function mergeTextCleanly(texts) {
  let hasConflict = false;
  const merged = mergeText(texts, ({ ours }) => {
    hasConflict = true;
    return ours;
  });
  return hasConflict ? undefined : merged;
}

const lines = (text) => text.replaceAll(' ', '\n');
const merged = (base, ours, theirs) =>
  mergeTextCleanly({ base: lines(base), ours: lines(ours), theirs: lines(theirs) })?.replaceAll('\n', ' ');

it.each([
  ['distant lines', 'A b c', 'a b C', 'A b C'],
  ['neighbouring lines', 'A b c', 'a B c', 'A B c'],
  ['a new last line and a change to the old one', 'a b c d', 'a b C', 'a b C d'],
  ['the same change', 'a B c', 'a B c d', 'a B c d'],
  ['the same change, and another beside it', 'a B c', 'a B C', 'a B C'],
  ['a removal and a distant addition', 'b c', 'a b c d', 'b c d'],
  ['one line changed in two ways', 'a X c', 'a Y c', undefined],
  ['a line that is changed and removed', 'a X c', 'a c', undefined],
  ['two additions in one place', 'a b c x', 'a b c y', undefined],
  ['an addition beside a removal', 'a c', 'a b x c', undefined],
])('%s', (_, ours, theirs, expected) => {
  expect([merged('a b c', ours, theirs), merged('a b c', theirs, ours)]).toEqual([expected, expected]);
});

it('asks only about the lines in conflict', () => {
  const asked = [];
  const text = mergeText(
    { base: lines('a b c d e'), ours: lines('A b X d e'), theirs: lines('a b Y D e') },
    (found) => {
      asked.push(found);
      return found.theirs;
    },
  );
  expect([text, asked]).toEqual([lines('A b Y D e'), [{ base: ['c'], ours: ['X'], theirs: ['Y'], line: 3 }]]);
});

it('loses no new line, and keeps no line that a side removed unless that is a conflict', () => {
  const edits = fc.array(fc.constantFrom('keep', 'keep', 'keep', 'change', 'remove', 'add'), {
    minLength: 8,
    maxLength: 8,
  });
  const base = [...'abcdefgh'];
  const apply = (kinds, side) =>
    base.flatMap((line, at) => ({ keep: line, change: line + side, remove: [], add: [line, line + side] })[kinds[at]]);
  const property = fc.property(edits, edits, (one, other) => {
    const [ours, theirs] = [apply(one, 1), apply(other, 2)];
    const texts = { base: base.join('\n'), ours: ours.join('\n'), theirs: theirs.join('\n') };
    const wanted = [...ours, ...theirs].filter(
      (line) => line.length > 1 || (ours.includes(line) && theirs.includes(line)),
    );
    expect(mergeText(texts, (found) => [...found.ours, ...found.theirs]).split('\n')).toEqual(
      expect.arrayContaining(wanted),
    );
    const clean = mergeTextCleanly(texts);
    if (clean) expect(clean.split('\n').sort()).toEqual([...new Set(wanted)].sort());
  });
  fc.assert(property, { seed: 24, numRuns: 500 });
});
