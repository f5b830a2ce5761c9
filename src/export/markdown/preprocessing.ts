// Claude Code rewrites a skill or a command before the model reads it, and a fence or a comment protects nothing.
import { unicodeEscape } from './escape.ts';
import type { Liveness } from './tree.ts';

/** Claude Code may replace these with nothing, which joins the text on both sides into a command. */
const GAP = String.raw`(?:\$ARGUMENTS(?:\[\d+\])?)*`;
/** A `!` before a backtick. It captures the character before the `!`, if there is one, and the spaces after it. */
const INLINE_COMMAND = new RegExp(`(?<=([\\s\\S])|^)!( *)(?=${GAP}\`)`, 'g');
/** A `!` after three backticks. It captures the spaces between them. */
const FENCED_COMMAND = new RegExp(`(?=[ !])(?<=(?:\`${GAP}){3})( *)!`, 'g');
/** Like `GAP`, for a text in which every substitution is live. */
const ANY_GAP = String.raw`(?:\$(?:\w+(?:\[\d+\])?|\{[\w.]*\}))*`;
/** A `!` that would touch a backtick or a fence if the substitutions between them were empty. */
const JOINED_COMMAND = new RegExp(`!(?:(?=${ANY_GAP}\`)|(?<=(?:\`${ANY_GAP}){3}!))`, 'g');
/** A `JOINED_COMMAND` after `defuse` has put a space on each side of its `!`. */
const SEPARATED_COMMAND = new RegExp(
  ` ! (?:(?=\\$)(?=${ANY_GAP}\`)|(?<=[\\w\\]}] ! )(?<=(?:\`${ANY_GAP}){3} ! ))`,
  'g',
);
/** The `$` of a variable such as `${CLAUDE_SESSION_ID}`. */
const SESSION_VARIABLE = /\$(?=\{(?:CLAUDE_|user_config\.))/g;
/** The `$` of `$1` or `$ARGUMENTS`. It captures a backslash before it. */
const ANY_ARGUMENT = /(\\?)\$(?=\d|ARGUMENTS)/g;
/** Claude Code would also fill in the start of a longer name, such as `$ARGUMENTS_FILE`. */
const UNINTENDED_ARGUMENT = /(\\?)\$(?=\d|ARGUMENTS\w)/g;
const ESCAPED_UNINTENDED_ARGUMENT = /\\\$(?=\d|ARGUMENTS\w)/g;
const ESCAPED_ARGUMENT_OR_ATTACHMENT = /\\\$(?=\d|ARGUMENTS)|(?<![\w"'`\\])\\@(?=\S)/g;
/** What `defuse` puts between a `$` and its name: a word joiner, or a backslash before a session variable. */
const SEPARATOR_AFTER_DOLLAR = /(?<=\\\$)\u2060|(?<=\$)\\(?=\{(?:CLAUDE_|user_config\.))/g;
const ATTACHMENT = /(?<![\w"'`\\])@(?=\S)/g;
/** Claude Code changes nothing in a text that has none of these. */
const SPECIAL_CHARACTER = /[!$@]/;
const WORD_JOINER = '\u2060';

/** `previous` is the character before a `!`, and is undefined at the start of the text. */
const followsWord = (previous: string | undefined): boolean => previous !== undefined && /\S/.test(previous);

/**
 * Replaces an `INLINE_COMMAND` so that Claude Code does not run it. It adds one space after the `!`, with two
 * exceptions after a word:
 * - "Done! `x`" is an ordinary end of a sentence, and stays as it is.
 * - "Done!`x`" gets two spaces, so that `rejoinWithBacktick` can tell it from that end of a sentence.
 */
function separateFromBacktick(match: string, previous: string | undefined, spaces: string): string {
  const isEndOfSentence = followsWord(previous) && spaces.length === 1;
  if (isEndOfSentence) return match;
  const getsTwoSpaces = followsWord(previous) && spaces.length === 0;
  return getsTwoSpaces ? '!  ' : `! ${spaces}`;
}

/** Removes the spaces that `separateFromBacktick` added. */
function rejoinWithBacktick(match: string, previous: string | undefined, spaces: string): string {
  const isEndOfSentence = followsWord(previous) && spaces.length === 1;
  if (isEndOfSentence) return match;
  const gotTwoSpaces = followsWord(previous) && spaces.length === 2;
  const addedSpaces = gotTwoSpaces ? 2 : 1;
  return `!${spaces.slice(addedSpaces)}`;
}

function separateCommands(markdown: string): string {
  return markdown.replace(INLINE_COMMAND, separateFromBacktick).replace(FENCED_COMMAND, (match) => ` ${match}`);
}

function rejoinCommands(markdown: string): string {
  const withoutAddedSpace = (match: string): string => match.replace(' ', '');
  return markdown.replace(FENCED_COMMAND, withoutAddedSpace).replace(INLINE_COMMAND, rejoinWithBacktick);
}

/**
 * Claude Code reads `\$1` as escaped, but not `\\$1`. So where the text already has a backslash, an invisible word
 * joiner is put between `$` and its name instead of a second backslash.
 */
const escapeArgument = (_match: string, backslash: string): string => (backslash ? `\\$${WORD_JOINER}` : '\\$');

/** Escapes session variables, arguments and `@path`. With `arguments`, `$ARGUMENTS` and `@path` stay live. */
function escapeSubstitutions(markdown: string, live?: 'arguments'): string {
  const escaped = markdown.replace(SESSION_VARIABLE, (dollar) => `${dollar}\\`);
  if (live === 'arguments') return escaped.replace(UNINTENDED_ARGUMENT, escapeArgument);
  return escaped.replace(ANY_ARGUMENT, escapeArgument).replace(ATTACHMENT, '\\@');
}

function unescapeSubstitutions(markdown: string, live?: 'arguments'): string {
  const escapes = live === 'arguments' ? ESCAPED_UNINTENDED_ARGUMENT : ESCAPED_ARGUMENT_OR_ATTACHMENT;
  const withoutBackslash = (match: string): string => match.slice(1);
  return markdown.replace(escapes, withoutBackslash).replace(SEPARATOR_AFTER_DOLLAR, '');
}

/**
 * Escapes everything that Claude Code would run or substitute, except what `live` allows. `commands` allows everything,
 * and `all` allows every substitution but no command.
 */
export function defuse(markdown: string, live?: Liveness): string {
  if (live === 'commands' || !SPECIAL_CHARACTER.test(markdown)) return markdown;
  const withoutCommands = separateCommands(markdown);
  // A live substitution that becomes empty could join a `!` to a backtick, so such a `!` is set apart too.
  if (live === 'all') return withoutCommands.replace(JOINED_COMMAND, ' ! ');
  return escapeSubstitutions(withoutCommands, live);
}

/** Gives back the text that `defuse` was given, by undoing its steps in reverse order. */
export function undefuse(markdown: string, live?: Liveness): string {
  if (live === 'commands' || !SPECIAL_CHARACTER.test(markdown)) return markdown;
  if (live === 'all') return rejoinCommands(markdown.replace(SEPARATED_COMMAND, '!'));
  return rejoinCommands(unescapeSubstitutions(markdown, live));
}

/** Whether the model reads this text unchanged. Claude Code removes only the escapes of `$1` and `$ARGUMENTS`. */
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
