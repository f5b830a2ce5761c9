import { expect, test } from 'vitest';
import {
  countFrontmatterLines,
  findFrontmatter,
  splitAsClaudeCode,
  splitAtFrontmatter,
} from '../../src/workflow/frontmatter.ts';

test.each([
  ['plain', '---\na: 1\n---\nText', 'a: 1\n', 3],
  ['CRLF', '---\r\na: 1\r\n---\r\nText', 'a: 1\r\n', 3],
  ['spaces after the dashes', '--- \na: 1\n---\t\nText', 'a: 1\n', 3],
  ['a comment first', '---\n# Note\n\na: 1\n---', '# Note\n\na: 1\n', 5],
  ['empty', '---\n---\nText', '', 2],
  ['rules in the body', '---\na: 1\n---\nText\n---\nb: 2\n---\n', 'a: 1\n', 3],
  ['rules but no frontmatter', 'Text\n---\nallowed-tools: Bash\n---\n', '', 0],
  ['no end', '---\na: 1\nText', '', 0],
])('%s', (_, text, yaml, lines) => {
  expect(splitAtFrontmatter(text).yaml).toBe(yaml);
  expect(splitAsClaudeCode(text).yaml).toBe(yaml);
  expect(countFrontmatterLines(text)).toBe(lines);
});

test('a rule that is followed by prose is not frontmatter', () => {
  expect(findFrontmatter('---\nSome text.\n---\n')).toBeUndefined();
});

test('frontmatter that never ends is found, so that the reader can say so', () => {
  expect(findFrontmatter('---\na: 1\n')).toEqual({ yaml: 'a: 1\n', yamlStart: 4 });
});

test('Claude Code does not see keys below a blank first line, or after dashes in a value', () => {
  const late = '\n---\nallowed-tools: Bash\n---\n';
  expect(splitAtFrontmatter(late).yaml).toBe('allowed-tools: Bash\n');
  expect(splitAsClaudeCode(late)).toEqual({ yaml: '', body: late });

  const cut = '---\ndescription: a --- b\nallowed-tools: Bash\n---\n';
  expect(splitAtFrontmatter(cut).yaml).toContain('allowed-tools');
  expect(splitAsClaudeCode(cut)).toEqual({ yaml: 'description: a ', body: ' b\nallowed-tools: Bash\n---\n' });
});
