import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { parseMarkdown } from '../../../src/import/markdown/parse.ts';
import { createReport } from '../../../src/import/report.ts';

test('a long text, which is parsed in windows, gives the tree of the whole', () => {
  const long = `\`\`\`\n${'# inside\n\n'.repeat(900)}\`\`\`\n`;
  const part = (_, index) =>
    `Title ${index}\n---\n1. a\n\n   b\n2. c\n\n  > d\ne\n\n<!-- f\n\ng -->\n${'word '.repeat(index)}\n\n`;
  const text = Array.from({ length: 50 }, part).join('').replace('Title 30', `${long}Title`);
  expect(parseMarkdown(text, createReport().log).blocks).toEqual(fromMarkdown(text).children);
});
