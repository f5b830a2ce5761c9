// Turns the parser's error codes into messages that say where the fault is and how to correct it.
import { type ParseErrorCode, printParseErrorCode, visit } from 'jsonc-parser';
import { holdsSecret } from '../workflow/secrets.ts';
import { excerpt } from '../workflow/values.ts';
import { placeOf } from './refusal.ts';

const SYNTAX_ERRORS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: 'a key in double quotes is expected',
  ValueExpected: 'a value is expected',
  ColonExpected: 'a colon is expected',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: '"}" is expected',
  CloseBracketExpected: '"]" is expected',
  EndOfFileExpected: 'more text follows the end of the workflow',
  UnexpectedEndOfString: 'the text has no closing quote on its line (write a line break as \\n)',
  InvalidEscapeCharacter: 'the text has a lone backslash (write it as \\\\)',
  InvalidUnicode: 'the text has a broken \\u escape',
  InvalidCharacter: 'the text has a tab or a control character (write a tab as \\t)',
};

/** The message for a parser's error at the token that `offset` and `length` mark. */
export function describeError(text: string, code: ParseErrorCode, offset: number, length: number): string {
  const name = printParseErrorCode(code);
  const end = text.trimEnd().length;
  const isClosingBracket = text[offset] === '}' || text[offset] === ']';
  const isLastToken = offset + length >= end;
  // A fault in the last token suggests that the file was cut there, unless that token is a closing bracket.
  const reachesEnd = offset >= end || (isLastToken && !isClosingBracket);
  // Stray text after a complete JSON value reaches the end too, but nothing is missing there.
  if (reachesEnd && !isComplete(text, offset)) {
    return `The file is cut short: it ends at ${placeOf(text, end)} before its JSON does. Restore it from git or copy it again in full.`;
  }
  const fault = describeToken(text.slice(offset, offset + length), SYNTAX_ERRORS[name]);
  return `The JSON is broken at ${placeOf(text, offset)}: ${fault}. Correct it there.`;
}

function describeToken(token: string, syntaxError: string | undefined): string {
  if (/^['‘’“”]/.test(token)) return 'JSON needs straight double quotes';
  // The parser skips plain white space, so a token can start only with an unusual kind.
  if (/^\s/.test(token)) return 'a no-break space is used instead of a plain space';
  // A secret that was pasted there must not reach a log.
  const shown = holdsSecret(token, []) ? 'a text that looks like a secret' : JSON.stringify(excerpt(token, 30));
  return syntaxError ?? `${shown} does not belong there`;
}

/** Whether the top-level value had closed before `offset`. */
function isComplete(text: string, offset: number): boolean {
  let complete = true;
  const onError = (): void => {
    complete = false;
  };
  visit(text.slice(0, offset), { onError }, { allowTrailingComma: true });
  return complete;
}
