import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { REPO } from '../support/sandbox.ts';

const inDocs = readdirSync(join(REPO, 'docs')).filter((name) => name.endsWith('.md'));
export const PAGES = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...inDocs.map((name) => `docs/${name}`)];

const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];

/** The page's markdown nodes of one type, in order. */
export function nodesIn(page, type) {
  const tree = fromMarkdown(readFileSync(join(REPO, page), 'utf8'));
  return descendants(tree).filter((node) => node.type === type);
}

export const textOf = (node) =>
  descendants(node)
    .map(({ value = '' }) => value)
    .join('');

/** The text of the page's fenced blocks in one language. */
export const blocksIn = (page, language) =>
  nodesIn(page, 'code')
    .filter(({ lang }) => lang === language)
    .map(({ value }) => value);
