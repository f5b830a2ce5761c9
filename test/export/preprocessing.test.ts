import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeForClaudeCode, unescapeForClaudeCode } from '../../src/export/markdown/preprocessing.ts';

const PIECES = ['!', '`', '```', '!`ls`', ' ', '\n', '\\', 'word', '@', '@file', '$', '$1', '$ARGUMENTS', '_FILE'];
const SESSION_VARIABLES = ['CLAUDE_SESSION_ID', 'user_config.key'].map((name) => `\${${name}}`);
const prose = fc
  .array(fc.constantFrom(...PIECES, ...SESSION_VARIABLES), { minLength: 1, maxLength: 6 })
  .map((pieces) => pieces.join(''));

test('every escape for Claude Code is undone', () => {
  const property = fc.property(prose, fc.constantFrom(undefined, 'arguments', 'all'), (text, leftUnescaped) => {
    const restored = unescapeForClaudeCode(escapeForClaudeCode(text, leftUnescaped), leftUnescaped);
    expect(escapeForClaudeCode(restored, leftUnescaped)).toBe(escapeForClaudeCode(text, leftUnescaped));
    if (leftUnescaped === 'arguments') expect(restored).toBe(text);
  });
  fc.assert(property, { seed: 18, numRuns: 3000 });
});
