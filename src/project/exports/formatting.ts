// Tells what a formatter did to a file from what a person did. It loads two parsers, so it is imported only on need.
import { posix } from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { parse as parseYaml } from 'yaml';
import { preprocessedIn } from '../../export/markdown/preprocessing.ts';

const FRONTMATTER = /^---\n([\s\S]*?)\n---\n/;
const CODE = /^(?:[cm]?[jt]sx?|javascript|typescript|json[c5]|css|scss|less|graphql|gql|html|vue)$/;
const TOKEN =
  /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|\$\{(?:[^{}]|\{[^{}]*\})*\}|\$(?!\{)|[^`\\$])*`|[\w$]+|\S/gs;
const PLACEHOLDER = /\$\{((?:[^{}]|\{[^{}]*\})*)\}/g;

/** A text in any kind of quotes. Only a key, or an attribute's value, means the same without them. */
function quotedContent(token: string, isName: boolean): string {
  const text = token.slice(1, -1).replace(/\\(.)/gs, (escaped, char) => (`'"`.includes(char) ? char : escaped));
  return isName && /^[\w$]+$/.test(text) ? text : `"${text}"`;
}

/** Without white space, semicolons, trailing commas, the kind of quotes, and the brackets of a lone parameter. */
function codeContent(language: string, code: string): string {
  const isStyle = /^(?:s?css|less)$/.test(language);
  // The selectors `a .b` and `a.b` differ.
  const spaced = isStyle ? code.replace(/(?<=[\w\])])\s+(?=[.#[])/g, ' ␣') : code;
  const tokens = (spaced.replace(/\(([\w$]+)\)(?=\s*=>)/g, '$1').match(TOKEN) ?? []).filter((token) => token !== ';');
  const contents = tokens.flatMap((token, index) => {
    const [before = '', after = ''] = [tokens[index - 1], tokens[index + 1]];
    if (token === ',' && /^[)\]}]$/.test(after)) return [];
    if (/^`./s.test(token)) return token.replace(PLACEHOLDER, (_, inner) => `\${${codeContent(language, inner)}}`);
    if (!/^['"]./s.test(token)) return token;
    const isKey = after === ':' && before !== '?' && before !== 'case';
    return quotedContent(token, isKey || (before === '=' && (isStyle || /^(?:html|vue)$/.test(language))));
  });
  return contents.join(' ');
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
  return CODE.test(language) ? codeContent(language, text) : text.replace(/(?<![ \t])[ \t]+$/gm, '').trimEnd();
}

export function isSameButForFormatting(path: string, one: string, other: string): boolean {
  const content = (text: string): string => JSON.stringify(contentOf(posix.extname(path).slice(1), text));
  return content(one) === content(other);
}
