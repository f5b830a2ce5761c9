// Claude Code rewrites a skill or a command before the model reads it, and a fence or a comment protects nothing.
import { unicodeEscape } from './escape.ts';

/** May be replaced by nothing, which joins its neighbours. */
const GAP = String.raw`(?:\$ARGUMENTS(?:\[\d+\])?)*`;
const INLINE_COMMAND = new RegExp(`!(?=${GAP}\`)`, 'g');
const FENCED_COMMAND = new RegExp(`!(?<=(?:\`${GAP}){3}!)`, 'g');
const SESSION_VARIABLE = /\$(?=\{(?:CLAUDE_|user_config\.))/g;
const ANY_ARGUMENT = /(\\?)\$(?=\d|ARGUMENTS)/g;
const POSITIONAL_ARGUMENT = /(\\?)\$(?=\d)/g;
const ATTACHMENT = /(?<![\w"'`\\])@(?=\S)/g;

/** Makes markdown inert. In the author's own prompt (`live`), `$ARGUMENTS` and `@path` are left to work. */
export function defuse(markdown: string, live: boolean): string {
  if (!/[!$@]/.test(markdown)) return markdown;
  const inert = markdown
    .replace(INLINE_COMMAND, '! ')
    .replace(FENCED_COMMAND, ' !')
    .replace(SESSION_VARIABLE, '$\\')
    // One backslash is the escape, and two escape nothing. After the text's own, a word joiner parts `$` from its name.
    .replace(live ? POSITIONAL_ARGUMENT : ANY_ARGUMENT, (_, backslash) => (backslash ? '\\$\u2060' : '\\$'));
  return live ? inert : inert.replace(ATTACHMENT, '\\@');
}

/** Makes JSON inert without changing its value. */
export function defuseJson(json: string): string {
  return json.replace(/!(?=`)|(?<=`)!|\$(?=\d|ARGUMENTS|\{)/g, unicodeEscape).replace(ATTACHMENT, unicodeEscape);
}

export const usesArguments = (prompt: string): boolean => prompt.includes('$ARGUMENTS');
export const attachesFile = (prompt: string): boolean => /(?:^|\s)@[\w./~"]/.test(prompt);
