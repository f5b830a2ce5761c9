import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { REPO } from '../support/sandbox.ts';
import { nodesIn, PAGES, textOf } from './support.ts';

/** GitHub makes a heading's anchor in this way. */
const anchorOf = (heading) =>
  textOf(heading)
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

const anchors = new Map(PAGES.map((page) => [page, nodesIn(page, 'heading').map(anchorOf)]));

function linksIn(page) {
  const urls = [...nodesIn(page, 'link'), ...nodesIn(page, 'image')].map(({ url }) => url);
  return urls
    .filter((url) => !url.startsWith('https:'))
    .map((url) => {
      const [path, anchor] = url.split('#');
      return { url, anchor, file: path ? posix.join(posix.dirname(page), path) : page };
    });
}

test.each(PAGES)('each link in %s leads to a file and a heading', (page) => {
  const isBroken = ({ file, anchor }) =>
    anchor ? !anchors.get(file)?.includes(anchor) : !existsSync(join(REPO, file));
  const broken = linksIn(page).filter(isBroken);
  expect(broken.map(({ url }) => url)).toEqual([]);
});

test('the README links to every page', () => {
  const linked = new Set(linksIn('README.md').map(({ file }) => file));
  expect(PAGES.filter((page) => page !== 'README.md' && !linked.has(page))).toEqual([]);
});
