import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { finderOf } from '../../src/secrets/finder.ts';
import { occurrencesOf } from '../../src/secrets/occurrences.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { step, workflowOf } from '../support/workflows.ts';

it('finds the same occurrences as a regular expression, in texts that are full of near matches', () => {
  const text = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b'), minLength: 1, maxLength, size: 'max' });
  const property = fc.property(text(8), text(200), (wanted, searched) => {
    const expected = Array.from(searched.matchAll(new RegExp(wanted, 'g')), ({ index }) => index);
    expect(occurrencesOf(wanted, searched)).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

it('finds long and short texts in order and at their places, and prefers the longest', () => {
  const long = 'ab.'.repeat(1000);
  const longer = `${long}c`;
  const finder = finderOf(['ab.', long, longer]);
  const text = `${long} ab.${longer} abc ab.`;
  expect(finder.matchesIn(text)).toEqual([long, 'ab.', longer, 'ab.']);
  expect(finder.replaceIn(text, (match, index) => `<${match.length} at ${index}>`)).toBe(
    '<3000 at 0> <3 at 3001><3001 at 3004> abc <3 at 6010>',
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
