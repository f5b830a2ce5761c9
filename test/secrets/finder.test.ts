import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { finderOf } from '../../src/secrets/finder.ts';
import { linearIndexOf } from '../../src/secrets/linear-index-of.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { step, workflowOf } from '../support/workflows.ts';

/** A text of two letters, which is full of near matches. */
const lettersUpTo = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b'), minLength: 1, maxLength, size: 'max' });

it('the linear search agrees with indexOf', () => {
  const property = fc.property(lettersUpTo(8), lettersUpTo(200), fc.nat(50), (wanted, text, from) => {
    expect(linearIndexOf(wanted, text, from) ?? -1).toBe(text.indexOf(wanted, from));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

it('finds the same long texts as a regular expression does', () => {
  const lengthened = (letters) => letters.replaceAll('a', 'a'.repeat(2001)).replaceAll('b', `${'a'.repeat(2000)}b`);
  const wantedTexts = fc.array(lettersUpTo(3).map(lengthened), { minLength: 1, maxLength: 3 });
  const property = fc.property(wantedTexts, lettersUpTo(10).map(lengthened), (wanted, text) => {
    const pattern = new RegExp([...wanted].sort((a, b) => b.length - a.length).join('|'), 'g');
    const lengthOf = (match) => `<${match.length}>`;
    expect(finderOf(wanted).replaceIn(text, lengthOf)).toBe(text.replace(pattern, lengthOf));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

it('finds long and short texts in order and at their places, and prefers the longest', () => {
  const long = 'ab.'.repeat(1000);
  const longer = `${long}c`;
  const finder = finderOf(['ab.', long, longer]);
  const text = `${long} ab. ${longer} abc ab.`;
  expect(finder.matchesIn(text)).toEqual([long, 'ab.', longer, 'ab.']);
  expect(finder.replaceIn(text, (match, index) => `<${match.length} at ${index}>`)).toBe(
    '<3000 at 0> <3 at 3001> <3001 at 3005> abc <3 at 6011>',
  );
});

it('finds nothing if it is given no text to find', () => {
  expect(finderOf([]).matchesIn('abc')).toEqual([]);
});

it('keeps a long token out of every regular expression, where it would take quadratic time', () => {
  const token = 'Word7'.repeat(20_000);
  const prompt = `Use token=${token} or ${token.slice(0, 1000)}`;
  const workflow = workflowOf('start>a a>end', [step('a', 'prompt', { prompt })]);
  const patternLengths = [];
  const RecordingRegExp = new Proxy(RegExp, {
    construct(target, [source, flags]) {
      patternLengths.push(String(source).length);
      return new target(source, flags);
    },
  });
  vi.stubGlobal('RegExp', RecordingRegExp);
  onTestFinished(() => vi.unstubAllGlobals());

  expect(validateWorkflow(workflow).map(({ code }) => code)).toContain('SECRET_FOUND');
  expect(Math.max(...patternLengths)).toBeLessThan(token.length / 10);
});
