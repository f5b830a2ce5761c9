// Claude Code rewrites a skill or a command before the model reads it, and a fence or a comment protects nothing.
import { unicodeEscape } from './escape.ts';
import type { Liveness } from './tree.ts';

/** Claude Code may replace these with nothing, which joins the text on both sides into a command. */
const GAP = String.raw`(?:\$ARGUMENTS(?:\[\d+\])?)*`;
const INLINE_COMMAND = new RegExp(`(?<=([\\s\\S])|^)!( *)(?=${GAP}\`)`, 'g');
const FENCED_COMMAND = new RegExp(`(?=[ !])(?<=(?:\`${GAP}){3})( *)!`, 'g');
/** The same two, where any substitution may be such a gap. */
const ANY_GAP = String.raw`(?:\$(?:\w+(?:\[\d+\])?|\{[\w.]*\}))*`;
const JOINED_COMMAND = new RegExp(`!(?:(?=${ANY_GAP}\`)|(?<=(?:\`${ANY_GAP}){3}!))`, 'g');
const SEPARATED_COMMAND = new RegExp(
  ` ! (?:(?=\\$)(?=${ANY_GAP}\`)|(?<=[\\w\\]}] ! )(?<=(?:\`${ANY_GAP}){3} ! ))`,
  'g',
);
const SESSION_VARIABLE = /\$(?=\{(?:CLAUDE_|user_config\.))/g;
const ANY_ARGUMENT = /(\\?)\$(?=\d|ARGUMENTS)/g;
/** Claude Code would also fill in the start of a longer name, such as `$ARGUMENTS_FILE`. */
const UNINTENDED_ARGUMENT = /(\\?)\$(?=\d|ARGUMENTS\w)/g;
const ESCAPED_UNINTENDED_ARGUMENT = /\\\$(?=\d|ARGUMENTS\w)/g;
const ESCAPED_ARGUMENT_OR_ATTACHMENT = /\\\$(?=\d|ARGUMENTS)|(?<![\w"'`\\])\\@(?=\S)/g;
/** What `defuse` puts between a `$` and its name: a word joiner, or a backslash before a session variable. */
const SEPARATOR_AFTER_DOLLAR = /(?<=\\\$)\u2060|(?<=\$)\\(?=\{(?:CLAUDE_|user_config\.))/g;
const ATTACHMENT = /(?<![\w"'`\\])@(?=\S)/g;

/**
 * Adds space between `!` and a backtick, so that Claude Code does not run a command there. `rejoinWithBacktick`
 * reverses it. A `!` with a word before it and one space after it is an ordinary end of a sentence, and stays as it is.
 * To differ from that, a `!` with a word before it and no space after it gets two spaces.
 */
function separateFromBacktick(match: string, before = ' ', spaces = ''): string {
  const followsWord = /\S/.test(before);
  if (followsWord && spaces === '') return '!  ';
  if (followsWord && spaces === ' ') return match;
  return `! ${spaces}`;
}

/** Removes the spaces that `separateFromBacktick` added. An ordinary end of a sentence got none, and stays as it is. */
function rejoinWithBacktick(match: string, before = ' ', spaces = ''): string {
  const followsWord = /\S/.test(before);
  if (followsWord && spaces === '  ') return '!';
  if (followsWord && spaces === ' ') return match;
  return `!${spaces.slice(1)}`;
}

/** Escapes everything that Claude Code would run or substitute, except what `live` allows. */
export function defuse(markdown: string, live?: Liveness): string {
  if (live === 'commands' || !/[!$@]/.test(markdown)) return markdown;
  const commandless = markdown.replace(INLINE_COMMAND, separateFromBacktick).replace(FENCED_COMMAND, '$1 !');
  // Substitutions stay live here. One that becomes empty could join a `!` to a backtick, so such a `!` is set apart.
  if (live === 'all') return commandless.replace(JOINED_COMMAND, ' ! ');
  const keepsArguments = live === 'arguments';
  const argumentToEscape = keepsArguments ? UNINTENDED_ARGUMENT : ANY_ARGUMENT;
  // Claude Code reads `\$1` as escaped, but not `\\$1`. So where the text already has a backslash, an invisible word
  // joiner is put between `$` and its name instead of a second backslash.
  const inert = commandless
    .replace(SESSION_VARIABLE, '$\\')
    .replace(argumentToEscape, (_, backslash) => (backslash ? '\\$\u2060' : '\\$'));
  return keepsArguments ? inert : inert.replace(ATTACHMENT, '\\@');
}

/** Gives back the text that `defuse` was given. */
export function undefuse(markdown: string, live?: Liveness): string {
  if (live === 'commands' || !/[!$@]/.test(markdown)) return markdown;
  let restored: string;
  if (live === 'all') {
    restored = markdown.replace(SEPARATED_COMMAND, '!');
  } else {
    const escaped = live === 'arguments' ? ESCAPED_UNINTENDED_ARGUMENT : ESCAPED_ARGUMENT_OR_ATTACHMENT;
    restored = markdown.replace(escaped, (found) => found.slice(1)).replace(SEPARATOR_AFTER_DOLLAR, '');
  }
  return restored
    .replace(FENCED_COMMAND, (found) => found.replace(' ', ''))
    .replace(INLINE_COMMAND, rejoinWithBacktick);
}

/** Whether the model reads this text unchanged. Claude Code removes the escape before a `$1`, and no other. */
export const survivesPreprocessing = (text: string): boolean =>
  defuse(text).replace(/\\\$(?=\d|ARGUMENTS)/g, '$') === text;

/** Makes JSON inert without changing its value. */
export function defuseJson(json: string): string {
  return json.replace(/!(?=`)|(?<=`)!|\$(?=\d|ARGUMENTS|\{)/g, unicodeEscape).replace(ATTACHMENT, unicodeEscape);
}

export const usesArguments = (prompt: string): boolean => /\$ARGUMENTS\b/.test(prompt);
export const usesSubstitutions = (prompt: string): boolean => /\$(?:\w|\{CLAUDE_)/.test(prompt);
export const attachesFile = (prompt: string): boolean => /(?:^|\s)@[\w./~"]/.test(prompt);

/** Each place in a text that Claude Code would act on, escaped or not. */
export const preprocessedIn = (markdown: string): string[] =>
  markdown.match(/!`|```!|\\*\$(?:\d|ARGUMENTS|\\?\{(?:CLAUDE|user))|(?<![\w"'`])\\*@(?=\S)/g) ?? [];
