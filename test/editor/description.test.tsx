// @vitest-environment jsdom
import { render } from '@testing-library/react';
import { expect, test } from 'vitest';
import { Description, summaryOf } from '../../src/editor/servers/Description.tsx';

const shown = (text) => render(<Description text={text} />).container;

test('markdown is rendered, and a link shows its address', () => {
  const text = '# Use\n\n- Give a **full** `path`\n\nSee [the guide](https://example.com/guide).';
  const page = shown(text);
  expect(page.querySelector('li strong').textContent).toBe('full');
  expect(page.querySelector('a').textContent).toBe('https://example.com/guide');
  expect(summaryOf(text)).toBe('Use Give a full path See the guide.');
});

test.each([
  '<b>Bold</b>',
  '<!-- a comment -->',
  '![chart](https://example.com/chart.png)',
  '[file](file:///notes.txt)',
  '[guide](https://example.com "a title")',
  '[note]: https://example.com',
])('%s is shown as written', (text) => {
  const page = shown(text);
  expect(page.textContent).toBe(text);
  expect(page.querySelector('a, b, img')).toBeNull();
});

test('deeply nested text is still shown', () => {
  expect(shown(`${'>'.repeat(500)} deep`).textContent).toContain('deep');
});
