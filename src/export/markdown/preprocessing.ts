// Claude Code rewrites a skill or a command before the model reads it, and a fence or a comment protects nothing.
import { unicodeEscape } from './escape.ts';
import type { Escaping } from './tree.ts';

/** Claude Code may replace these with nothing, which joins the text on both sides into a command. */
const OPTIONAL_ARGUMENTS = String.raw`(?:\$ARGUMENTS(?:\[\d+\])?)*`;
/** A `!` before a backtick. It captures the character before the `!`, if there is one, and the spaces after it. */
const BANG_BEFORE_BACKTICK = new RegExp(`(?<=([\\s\\S])|^)!( *)(?=${OPTIONAL_ARGUMENTS}\`)`, 'g');
/** A `!` after three backticks. It captures the spaces between them. */
const BANG_AFTER_FENCE = new RegExp(`(?=[ !])(?<=(?:\`${OPTIONAL_ARGUMENTS}){3})( *)!`, 'g');
/** Like `OPTIONAL_ARGUMENTS`, for a text in which no substitution is escaped. */
const OPTIONAL_SUBSTITUTIONS = String.raw`(?:\$(?:\w+(?:\[\d+\])?|\{[\w.]*\}))*`;
/** A `!` that would touch a backtick or a fence if the substitutions between them were empty. */
const JOINED_COMMAND = new RegExp(`!(?:(?=${OPTIONAL_SUBSTITUTIONS}\`)|(?<=(?:\`${OPTIONAL_SUBSTITUTIONS}){3}!))`, 'g');
/** A `JOINED_COMMAND` after `escapeForClaudeCode` has put a space on each side of its `!`. */
const SEPARATED_COMMAND = new RegExp(
  ` ! (?:(?=\\$)(?=${OPTIONAL_SUBSTITUTIONS}\`)|(?<=[\\w\\]}] ! )(?<=(?:\`${OPTIONAL_SUBSTITUTIONS}){3} ! ))`,
  'g',
);
/** The `$` of a variable such as `${CLAUDE_SESSION_ID}`. */
const SESSION_VARIABLE = /\$(?=\{(?:CLAUDE_|user_config\.))/g;
/** The `$` of `$1` or `$ARGUMENTS`. It captures a backslash before it. */
const ANY_ARGUMENT = /(\\?)\$(?=\d|ARGUMENTS)/g;
/** The `$` of `$1`, or of a longer name such as `$ARGUMENTS_FILE`, whose start Claude Code would fill in. */
const NUMBERED_OR_LONGER_ARGUMENT = /(\\?)\$(?=\d|ARGUMENTS\w)/g;
const ESCAPED_NUMBERED_OR_LONGER_ARGUMENT = /\\\$(?=\d|ARGUMENTS\w)/g;
const ESCAPED_ARGUMENT_OR_ATTACHMENT = /\\\$(?=\d|ARGUMENTS)|(?<![\w"'`\\])\\@(?=\S)/g;
/** What `escapeForClaudeCode` puts between a `$` and its name: a word joiner, or a backslash before a session variable. */
const SEPARATOR_AFTER_DOLLAR = /(?<=\\\$)\u2060|(?<=\$)\\(?=\{(?:CLAUDE_|user_config\.))/g;
const ATTACHMENT = /(?<![\w"'`\\])@(?=\S)/g;
/** Claude Code changes nothing in a text that has none of these. */
const SPECIAL_CHARACTER = /[!$@]/;
const WORD_JOINER = '\u2060';

/** `charBefore` is the character before a `!`, and is undefined at the start of the text. */
const followsWord = (charBefore: string | undefined): boolean => charBefore !== undefined && /\S/.test(charBefore);

/**
 * Claude Code runs "!`x`" as a command, so this adds a space after each `!` before a backtick. "Done! `x`" is ordinary
 * prose and stays as it is. "Done!`x`" gets two spaces, so that `rejoinWithBacktick` can tell it from that prose.
 */
function separateFromBacktick(markdown: string): string {
  return markdown.replace(BANG_BEFORE_BACKTICK, (bangAndSpaces, charBefore: string | undefined, spaces: string) => {
    if (followsWord(charBefore) && spaces === ' ') return bangAndSpaces;
    if (followsWord(charBefore) && spaces === '') return '!  ';
    return `${bangAndSpaces} `;
  });
}

/**
 * Undoes `separateFromBacktick` by removing one space between each `!` and a backtick. Directly after a word, one space
 * is the author's ("Done! `x`"), and two spaces were both added (to "Done!`x`").
 */
function rejoinWithBacktick(markdown: string): string {
  return markdown.replace(BANG_BEFORE_BACKTICK, (bangAndSpaces, charBefore: string | undefined, spaces: string) => {
    if (followsWord(charBefore) && spaces === ' ') return bangAndSpaces;
    if (followsWord(charBefore) && spaces === '  ') return '!';
    return bangAndSpaces.replace(' ', '');
  });
}

function separateCommands(markdown: string): string {
  return separateFromBacktick(markdown).replace(BANG_AFTER_FENCE, (match) => ` ${match}`);
}

function rejoinCommands(markdown: string): string {
  const withoutAddedSpace = (match: string): string => match.replace(' ', '');
  return rejoinWithBacktick(markdown.replace(BANG_AFTER_FENCE, withoutAddedSpace));
}

/**
 * Claude Code reads `\$1` as escaped, but not `\\$1`. So where the text already has a backslash, an invisible word
 * joiner is put between `$` and its name instead of a second backslash.
 */
const escapeArgument = (_match: string, backslash: string): string => (backslash ? `\\$${WORD_JOINER}` : '\\$');

/** Escapes `${CLAUDE_…}` and `$1`. For `everything`, it also escapes `$ARGUMENTS` and `@path`. */
function escapeSubstitutions(markdown: string, escaping: 'everything' | 'allButArguments'): string {
  const escaped = markdown.replace(SESSION_VARIABLE, (dollar) => `${dollar}\\`);
  if (escaping === 'allButArguments') return escaped.replace(NUMBERED_OR_LONGER_ARGUMENT, escapeArgument);
  return escaped.replace(ANY_ARGUMENT, escapeArgument).replace(ATTACHMENT, '\\@');
}

/** Undoes `escapeSubstitutions`. If that left `$ARGUMENTS` and `@path` alone, a backslash before them is the author's. */
function unescapeSubstitutions(markdown: string, escaping: 'everything' | 'allButArguments'): string {
  const addedEscapes =
    escaping === 'allButArguments' ? ESCAPED_NUMBERED_OR_LONGER_ARGUMENT : ESCAPED_ARGUMENT_OR_ATTACHMENT;
  const withoutBackslash = (match: string): string => match.slice(1);
  return markdown.replace(addedEscapes, withoutBackslash).replace(SEPARATOR_AFTER_DOLLAR, '');
}

/** Escapes the `!` commands that Claude Code would run, and the substitutions, such as `$1`, that it would fill in. */
export function escapeForClaudeCode(markdown: string, escaping: Escaping = 'everything'): string {
  if (escaping === 'nothing' || !SPECIAL_CHARACTER.test(markdown)) return markdown;
  const withoutCommands = separateCommands(markdown);
  // A substitution that becomes empty could join a `!` to a backtick, so such a `!` is set apart too.
  if (escaping === 'onlyCommands') return withoutCommands.replace(JOINED_COMMAND, ' ! ');
  return escapeSubstitutions(withoutCommands, escaping);
}

/** Undoes `escapeForClaudeCode`, given the same `escaping`. */
export function unescapeForClaudeCode(markdown: string, escaping: Escaping): string {
  if (escaping === 'nothing' || !SPECIAL_CHARACTER.test(markdown)) return markdown;
  if (escaping === 'onlyCommands') return rejoinCommands(markdown.replace(SEPARATED_COMMAND, '!'));
  return rejoinCommands(unescapeSubstitutions(markdown, escaping));
}

/** Whether the model reads this text unchanged. Claude Code removes only the escapes of `$1` and `$ARGUMENTS`. */
export const survivesPreprocessing = (text: string): boolean =>
  escapeForClaudeCode(text).replace(/\\\$(?=\d|ARGUMENTS)/g, '$') === text;

/** Makes JSON inert without changing its value. */
export function escapeJsonForClaudeCode(json: string): string {
  return json.replace(/!(?=`)|(?<=`)!|\$(?=\d|ARGUMENTS|\{)/g, unicodeEscape).replace(ATTACHMENT, unicodeEscape);
}

export const usesArguments = (prompt: string): boolean => /\$ARGUMENTS\b/.test(prompt);
export const usesSubstitutions = (prompt: string): boolean => /\$(?:\w|\{CLAUDE_)/.test(prompt);
export const attachesFile = (prompt: string): boolean => /(?:^|\s)@[\w./~"]/.test(prompt);

/** Each place in a text that Claude Code would act on, escaped or not. */
export const preprocessedIn = (markdown: string): string[] =>
  markdown.match(/!`|```!|\\*\$(?:\d|ARGUMENTS|\\?\{(?:CLAUDE|user))|(?<![\w"'`])\\*@(?=\S)/g) ?? [];
