// Tells what a formatter did to a file from what a person did. It loads parsers, so it is imported only on need.
import { posix } from 'node:path';
import { contentOf, type NormalizeCode } from '../../changes/formatting.ts';

/** The Prettier parser for a file extension or a code block's language. Undefined if `formatCode` does not format it. */
function parserOf(language: string): string | undefined {
  if (/^(?:[cm]?jsx?|javascript)$/.test(language)) return 'babel';
  if (/^(?:[cm]?tsx?|typescript)$/.test(language)) return 'babel-ts';
  return /^(?:jsonc|json5|css|scss|less)$/.test(language) ? language : undefined;
}

/** Our own copy of Prettier gives two stylings of the same code one form. It reads no config of the project. */
async function formatCode(code: string, parser: string): Promise<string> {
  const [{ format }, ...plugins] = await Promise.all([
    import('prettier/standalone'),
    import('prettier/plugins/babel'),
    import('prettier/plugins/estree'),
    import('prettier/plugins/postcss'),
  ]);
  // Prettier throws for code that does not parse. Such code is compared as it is.
  return format(code, { parser, plugins, objectWrap: 'collapse' }).catch(() => code);
}

const lettersOf = (text: string): string => text.replace(/\P{L}+/gu, '').toLowerCase();

interface CodePiece {
  code: string;
  parser: string;
}

/** Splits a file into the code that Prettier can format, and the rest of its content in a form that can be compared. */
function separateCode(extension: string, text: string): { rest: string | undefined; pieces: CodePiece[] } {
  const pieces: CodePiece[] = [];
  const takeOut: NormalizeCode = (language, code) => {
    const parser = parserOf(language);
    if (!parser) return code;
    pieces.push({ code, parser });
    return '';
  };
  return { rest: JSON.stringify(contentOf(extension, text, takeOut)), pieces };
}

/** Whether two versions of a file differ only in what a formatter changes. `path` only tells the language. */
export async function isSameButForFormatting(path: string, one: string, other: string): Promise<boolean> {
  const extension = posix.extname(path).slice(1);
  // Parsing long markdown is slow, and nearly every real edit already shows in the letters.
  if (extension === 'md' && lettersOf(one) !== lettersOf(other)) return false;
  // Formatting is slow, so the code is compared only if all the rest is the same.
  const first = separateCode(extension, one);
  const second = separateCode(extension, other);
  if (first.rest !== second.rest) return false;

  // The rest includes the place and language of each piece of code, so the pieces pair up by index.
  for (const [index, { code, parser }] of first.pieces.entries()) {
    const otherCode = second.pieces[index]?.code ?? '';
    if (code === otherCode) continue;
    const formatted = await formatCode(code, parser);
    const otherFormatted = await formatCode(otherCode, parser);
    if (formatted !== otherFormatted) return false;
  }
  return true;
}
