import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defuse, undefuse } from '../../src/export/markdown/preprocessing.ts';

const PIECES = ['!', '`', '```', '!`ls`', ' ', '\n', '\\', 'word', '@', '@file', '$', '$1', '$ARGUMENTS', '_FILE'];
const SESSION_VARIABLES = ['CLAUDE_SESSION_ID', 'user_config.key'].map((name) => `\${${name}}`);
const prose = fc
  .array(fc.constantFrom(...PIECES, ...SESSION_VARIABLES), { minLength: 1, maxLength: 6 })
  .map((pieces) => pieces.join(''));

test('every escape for Claude Code is undone', () => {
  const property = fc.property(prose, fc.constantFrom(undefined, 'arguments', 'all'), (text, live) => {
    const restored = undefuse(defuse(text, live), live);
    expect(defuse(restored, live)).toBe(defuse(text, live));
    if (live === 'arguments') expect(restored).toBe(text);
  });
  fc.assert(property, { seed: 18, numRuns: 3000 });
});
