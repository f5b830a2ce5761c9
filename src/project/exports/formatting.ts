// Tells what a formatter did to a file from what a person did. It loads two parsers, so it is imported only on need.
import { posix } from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { parse as parseYaml } from 'yaml';
import { preprocessedIn } from '../../export/markdown/preprocessing.ts';

const FRONTMATTER = /^---\n([\s\S]*?)\n---\n/;
const CODE = /^(?:[cm]?[jt]sx?|javascript|typescript|json[c5]|css|scss|less|graphql|gql)$/;
const COMMENT = /(?<!:)\/\/[^\n]*|\/\*.*?(?:\*\/|$)/;
const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|\$\{(?:[^{}]|\{[^{}]*\})*\}|\$(?!\{)|[^`\\$])*`/;
const PATTERN = /\/(?<=(?:[(,=:[!&|?{;>]|\breturn)\s*\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\//;
const tokenOf = (...kinds: RegExp[]): RegExp => new RegExp(kinds.map(({ source }) => source).join('|'), 'gs');
const SCRIPT_TOKEN = tokenOf(COMMENT, STRING, PATTERN, /[\w$]+|\+\+|--|\S/);
const STYLE_TOKEN = tokenOf(COMMENT, STRING, /[\w$-]+|\S/);
const PLACEHOLDER = /\$\{((?:[^{}]|\{[^{}]*\})*)\}/g;

/** A text in any kind of quotes. Only a key, or an attribute's value, means the same without them. */
function quotedContent(token: string, isName: boolean): string {
  const text = token.slice(1, -1).replace(/\\(.)/gs, (escaped, char) => (`'"`.includes(char) ? char : escaped));
  return isName && /^[\w$]+$/.test(text) ? text : `"${text}"`;
}

const isComment = (token: string): boolean => /^\/[/*]/.test(token);

/** Without white space, the kind of quotes, the brackets of a lone parameter, and commas and semicolons that are optional. */
function codeContent(language: string, code: string): string {
  const isStyle = /^(?:s?css|less)$/.test(language);
  // The selectors `a .b` and `a.b` differ, and so does a `return` whose value begins on the next line.
  const spaced = isStyle
    ? code.replace(/(?<=[\w\])&*])\s+(?=[.#[]|:[:a-z])/g, ' ␣')
    : code.replace(/\(([\w$]+)\)(?=\s*=>)/g, '$1').replace(/\breturn(?=[ \t]*[;\n}])/g, '$& ␣');
  const tokens = spaced.match(isStyle ? STYLE_TOKEN : SCRIPT_TOKEN) ?? [];
  /** Each open bracket, after the token before it. */
  const open: string[] = [];
  let closed = '';
  const contents = tokens.flatMap((token, index) => {
    const [before = '', next = '', second = ''] = [tokens[index - 1], tokens[index + 1], tokens[index + 2]];
    const after = isComment(next) ? second : next;
    if (/^[([{]$/.test(token)) open.push(before + token);
    if (/^[)\]}]$/.test(token)) closed = open.pop() ?? '';
    if (token === ',' && /^[)\]}]$/.test(after)) return [];
    if (token === ';') {
      const isInHead = open.at(-1) === 'for(' || (before === ')' && /^(?:if|for)\($/.test(closed));
      const parts = isStyle ? /^[^}]/.test(after) : /^[([`]/.test(after) && /[^{};]$/.test(before);
      return isInHead || parts ? token : [];
    }
    if (isComment(token)) return token.replace(/\s+/g, ' ').trim();
    if (/^`./s.test(token)) return token.replace(PLACEHOLDER, (_, inner) => `\${${codeContent(language, inner)}}`);
    if (!/^['"]./s.test(token)) return token;
    const isKey = after === ':' && before !== '?' && before !== 'case';
    return quotedContent(token, isKey || (before === '=' && isStyle));
  });
  return contents.join('\n');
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
