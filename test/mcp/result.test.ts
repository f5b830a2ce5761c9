import { expect, it } from 'vitest';
import { cutResult } from '../../src/mcp/result.ts';

it('leaves a small result as it is', () => {
  const result = { content: [{ type: 'text', text: 'a' }], structuredContent: { a: 1 } };
  expect(cutResult(result)).toBe(result);
});

it.each([
  ['an image', { content: [{ type: 'image', mimeType: 'image/png', data: 'A'.repeat(9e6) }] }],
  ['a resource', { content: [{ type: 'resource', resource: { uri: 'a:b', text: 'x'.repeat(1e6) } }] }],
  ['structured content', { content: [], structuredContent: { rows: 'x'.repeat(1e6) } }],
  ['many items', { content: Array(50_000).fill({ type: 'text', text: 'x' }) }],
])('cuts %s, and says so', (_what, result) => {
  const cut = cutResult(result);
  expect(cut.cut).toContain('so it was cut');
  expect(cut.content).not.toEqual([]);
  expect(JSON.stringify(cut).length).toBeLessThan(210_000);
});
