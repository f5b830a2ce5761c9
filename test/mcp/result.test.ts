import { expect, it } from 'vitest';
import { cutResult, resultText, toToolResult } from '../../src/mcp/result.ts';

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

it('masks every kind of content, and gives each a line of text', () => {
  const content = [
    { type: 'resource_link', uri: 'files://hidden/a', name: 'hidden', description: 'A hidden file' },
    { type: 'resource', resource: { uri: 'files://b', text: 'It is hidden' } },
    { type: 'resource', resource: { uri: 'files://hidden/c', blob: 'AAAA' } },
    { type: 'image', mimeType: 'image/png', data: 'A'.repeat(4096) },
    { type: 'later-kind', hidden: ['hidden'] },
  ];
  const result = toToolResult({ content }, (text) => text.replaceAll('hidden', 'MASK'));
  expect(JSON.stringify(result)).not.toContain('hidden');
  const [link, text, blob, image, ...unknown] = resultText(result).split('\n');
  expect([link, text, blob, image]).toEqual([
    '[link: files://MASK/a]',
    'It is MASK',
    '[resource: files://MASK/c]',
    '[image: image/png, 3 kB]',
  ]);
  expect(JSON.parse(unknown.join(''))).toEqual({ type: 'later-kind', MASK: ['MASK'] });
});
