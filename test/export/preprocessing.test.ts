import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeForClaudeCode, unescapeForClaudeCode } from '../../src/export/markdown/preprocessing.ts';

const PIECES = ['!', '`', '```', '!`ls`', ' ', '\n', '\\', 'word', '@', '@file', '$', '$1', '$ARGUMENTS', '_FILE'];
const SESSION_VARIABLES = ['CLAUDE_SESSION_ID', 'user_config.key'].map((name) => `\${${name}}`);
const prose = fc
  .array(fc.constantFrom(...PIECES, ...SESSION_VARIABLES), { minLength: 1, maxLength: 6 })
  .map((pieces) => pieces.join(''));

test('every escape for Claude Code is undone', () => {
  const escapings = fc.constantFrom('everything', 'allButArguments', 'onlyCommands');
  const property = fc.property(prose, escapings, (text, escaping) => {
    const restored = unescapeForClaudeCode(escapeForClaudeCode(text, escaping), escaping);
    expect(escapeForClaudeCode(restored, escaping)).toBe(escapeForClaudeCode(text, escaping));
    if (escaping === 'allButArguments') expect(restored).toBe(text);
  });
  fc.assert(property, { seed: 18, numRuns: 3000 });
});
