import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { linkHost, packWorkflow, unpackLink } from '../../src/storage/link.ts';
import { isLink, LINK_MARK } from '../../src/storage/link-mark.ts';
import { blankWorkflow } from '../../src/workflow/edits/flow.ts';

const workflow = { ...blankWorkflow('größe', '2026-01-01T00:00:00.000Z'), description: '日本語 🙂 #workflow= %20' };
const unpacked = async (link) => JSON.parse(await (await unpackLink(link)).text());
const linkTo = (content) => LINK_MARK + gzipSync(content).toString('base64url');

test('a link gives back the workflow, also after mail has wrapped it or a sentence has ended on it', async () => {
  const fragment = await packWorkflow(workflow);
  expect(fragment).toMatch(/^#workflow=[\w-]+$/);
  for (const damage of ['', ').', '\n'])
    expect(await unpacked(`https://example.com/${fragment}${damage}`)).toEqual(workflow);
  for (const wrap of ['\r\n', '%0D%0A', '%20'])
    expect(await unpacked(fragment.replace(/.{60}/g, `$&${wrap}`))).toEqual(workflow);
});

test('a link is plain gzip in base64url, so other programs can make one', async () => {
  expect(await unpacked(linkTo(JSON.stringify(workflow)))).toEqual(workflow);
});

test('chat history stays behind, also that of a sub-flow, and other unknown fields go along', async () => {
  const conversationHistory = { messages: [{ content: 'private' }] };
  const flow = { id: 'f', name: 'f', nodes: [], connections: [] };
  const kept = { ...workflow, tour: [1], subAgentFlows: [flow] };
  const whole = { ...kept, conversationHistory, subAgentFlows: [{ ...flow, conversationHistory }] };
  expect(await unpacked(await packWorkflow(whole))).toEqual(kept);
});

test('a link that is cut anywhere, or has a wrong letter, is refused', async () => {
  const fragment = await packWorkflow(workflow);
  for (let end = LINK_MARK.length; end < fragment.length; end++)
    await expect(unpackLink(fragment.slice(0, end))).rejects.toThrow('cut short or damaged');
  const wrong = fragment.slice(0, 80) + (fragment[80] === 'A' ? 'B' : 'A') + fragment.slice(81);
  await expect(unpackLink(wrong)).rejects.toThrow('cut short or damaged');
});

test('a link that is too long, or inflates too far, is refused', async () => {
  await expect(unpackLink(LINK_MARK + 'A'.repeat(500_001))).rejects.toThrow('too large');
  await expect(unpackLink(linkTo(Buffer.alloc(5 * 2 ** 20 + 1)))).rejects.toThrow('too large');
  expect((await unpackLink(linkTo(Buffer.alloc(5 * 2 ** 20)))).size).toBe(5 * 2 ** 20);
});

test('no link is made that would be refused', async () => {
  for (const description of ['a'.repeat(5 * 2 ** 20), randomBytes(400_000).toString('base64')])
    await expect(packWorkflow({ ...workflow, description })).rejects.toThrow('Send its file instead');
});

test.each([
  [' example.com/runsheet ', 'https://example.com/runsheet/'],
  ['http://localhost:8080', 'http://localhost:8080/'],
  ['https://me:secret@example.com/a/index.html?file=x.json#workflow=abc', 'https://example.com/a/index.html'],
  ['', undefined],
  ['two words', undefined],
  ['javascript:alert(1)', undefined],
  ['file:///dist/web/', undefined],
])('the host %j is %s', (typed, host) => {
  expect(linkHost(typed)).toBe(host);
});

test('a text that only holds a link is not one', () => {
  expect(isLink(' https://example.com/#workflow=abc')).toBe(true);
  expect(isLink('{"description":"https://example.com/#workflow=abc"}')).toBe(false);
});
