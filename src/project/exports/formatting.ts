// Tells what a formatter did to a file from what a person did. It loads parsers, so it is imported only on need.
import { posix } from 'node:path';
import { contentOf, type NormalizeCode } from '../../changes/formatting.ts';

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
  // Prettier leaves code that does not parse as it is.
  return format(code, { parser, plugins, objectWrap: 'collapse' }).catch(() => code);
}

const lettersOf = (text: string): string => text.replace(/\P{L}+/gu, '').toLowerCase();

export async function isSameButForFormatting(path: string, one: string, other: string): Promise<boolean> {
  const extension = posix.extname(path).slice(1);
  // Parsing long markdown is slow, and nearly every real edit already shows in the letters.
  if (extension === 'md' && lettersOf(one) !== lettersOf(other)) return false;
  const areSame = (normalize: NormalizeCode): boolean =>
    JSON.stringify(contentOf(extension, one, normalize)) === JSON.stringify(contentOf(extension, other, normalize));

  // Formatting is slow, so the first comparison leaves the code out and only collects it.
  const pieces: { code: string; parser: string }[] = [];
  const isRestSame = areSame((language, code) => {
    const parser = parserOf(language);
    if (!parser) return code;
    pieces.push({ code, parser });
    return '';
  });
  if (!isRestSame) return false;

  const count = pieces.length / 2;
  for (const [index, { code, parser }] of pieces.slice(0, count).entries()) {
    const otherCode = pieces[count + index]?.code ?? '';
    if (code !== otherCode && (await formatCode(code, parser)) !== (await formatCode(otherCode, parser))) return false;
  }
  return true;
}
