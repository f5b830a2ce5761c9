// Tells what a formatter did to a file from what a person did. It loads two parsers, so it is imported only on need.
import { posix } from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { parse as parseYaml } from 'yaml';
import { preprocessedIn } from '../../export/markdown/preprocessing.ts';

const FRONTMATTER = /^---\n([\s\S]*?)\n---\n/;
const CODE = /^(?:[cm]?[jt]sx?|javascript|typescript|json[c5]|css|scss|less|graphql|gql|html|vue)$/;
const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w$]+|\S/g;

/** Without white space, semicolons, trailing commas, the kind of quotes, and the brackets of a lone parameter. */
function codeContent(code: string): string {
  const plain = code.replace(/\(([\w$]+)\)(?=\s*=>)/g, '$1').replace(/,(?=\s*[)\]}])/g, '');
  const tokens = (plain.match(TOKEN) ?? []).filter((token) => token !== ';');
  return tokens.map((token) => token.replace(/\\?['"]/g, '"').replace(/^"([\w$]+)"$/, '$1')).join(' ');
}

/** The parser knows no tables, so they arrive as text, whose cells a formatter pads. */
const proseContent = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .replace(/ ?\| ?/g, '|')
    .replace(/(?<=\|:?)-+(?=:?\|)/g, '-');

function markdownContent(text: string): unknown {
  const [head = '', frontmatter = ''] = FRONTMATTER.exec(text) ?? [];
  const body = text.slice(head.length);
  const tree = JSON.stringify(fromMarkdown(body), (key, value) => {
    if (key === 'position' || key === 'spread') return undefined;
    if (value?.type === 'text') return proseContent(value.value);
    return value?.type === 'code' ? [value.lang, value.meta, contentOf(value.lang ?? '', value.value)] : value;
  });
  // To markdown, `\$1` and `$1` are the same text. To Claude Code they are not.
  return [contentOf('yaml', frontmatter), tree, preprocessedIn(body)];
}

function contentOf(language: string, text: string): unknown {
  try {
    if (language === 'json') return JSON.parse(text);
    if (/^ya?ml$/.test(language)) return parseYaml(text, { logLevel: 'error' });
  } catch {
    return text;
  }
  if (/^(?:md|markdown)$/.test(language)) return markdownContent(text);
  return CODE.test(language) ? codeContent(text) : text.replace(/(?<![ \t])[ \t]+$/gm, '').trimEnd();
}

export function isSameButForFormatting(path: string, one: string, other: string): boolean {
  const content = (text: string): string => JSON.stringify(contentOf(posix.extname(path).slice(1), text));
  return content(one) === content(other);
}
