// What a text says, apart from how it is formatted. It loads two parsers, so it is imported only on need.
import { fromMarkdown } from 'mdast-util-from-markdown';
import { parse as parseYaml } from 'yaml';
import { preprocessedIn } from '../export/markdown/preprocessing.ts';
import { splitAtFrontmatter } from '../workflow/frontmatter.ts';

/** Gives the code of any other language than markdown, JSON and YAML in a form that can be compared. */
export type NormalizeCode = (language: string, code: string) => string;

/** Normalises the white space in prose. The parser reads a table as prose, so its padding is removed too. */
function proseContent(text: string): string {
  const spacesAroundPipe = / ?\| ?/g;
  const dashesUnderTableHeader = /(?<=\|:?)-+(?=:?\|)/g;
  return text.replace(/\s+/g, ' ').replace(spacesAroundPipe, '|').replace(dashesUnderTableHeader, '-');
}

/** Returns a value that is equal for two markdown texts if they differ only in formatting. */
function markdownContent(text: string, normalize: NormalizeCode): unknown {
  const { yaml, body } = splitAtFrontmatter(text);
  const tree = JSON.stringify(fromMarkdown(body), (key, value) => {
    // `spread` says only whether there are blank lines between the items of a list.
    if (key === 'position' || key === 'spread') return undefined;
    if (value?.type === 'text') return proseContent(value.value);
    if (value?.type === 'code') return [value.lang, value.meta, contentOf(value.lang ?? '', value.value, normalize)];
    return value;
  });
  // A comment in the frontmatter names the workflow's file, so it counts as content.
  const comments = yaml.match(/^#.*/gm);
  // The tree is the same for `\$1` and `$1`, but Claude Code fills in only the second. `preprocessedIn` tells them
  // apart.
  return [contentOf('yaml', yaml), tree, preprocessedIn(body), comments];
}

/**
 * Returns a value that is equal for two texts if they differ only in formatting. `language` is a file's extension, or
 * the word after the opening of a fence.
 */
export function contentOf(language: string, text: string, normalize: NormalizeCode = (_, code) => code): unknown {
  try {
    if (language === 'json') return JSON.parse(text);
    if (/^ya?ml$/.test(language)) return parseYaml(text, { logLevel: 'error' });
  } catch {
    // Text that cannot be parsed is compared as it is.
    return text;
  }
  if (/^(?:md|markdown)$/.test(language)) return markdownContent(text, normalize);
  // The lookbehind lets a match start only at the first space of a run, which keeps the time linear.
  const withoutTrailingSpaces = text.replace(/(?<![ \t])[ \t]+$/gm, '').trimEnd();
  return normalize(language, withoutTrailingSpaces);
}
