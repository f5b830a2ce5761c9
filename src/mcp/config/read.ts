import { readFileSync, statSync } from 'node:fs';
import { type ParseError, parse as parseJsonc, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { decodeText } from '../../import/decode.ts';
import { UserError } from '../../workflow/errors.ts';
import { isRecord } from '../../workflow/values.ts';

/** Returns undefined if there is no such file. */
export function readText(file: string): string | undefined {
  let bytes: Buffer | undefined;
  try {
    // Only a regular file is read, because reading a named pipe would wait for a writer.
    if (statSync(file).isFile()) bytes = readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new UserError('invalid', `It cannot be read (${code}). Check its permissions.`);
  }
  if (!bytes) throw new UserError('invalid', 'It is not a file. Move it away.');
  return decodeText(bytes);
}

/** An error gives the place but never quotes the file, which may hold secrets. */
export function parseConfig(text: string, format: 'json' | 'toml'): Record<string, unknown> {
  const document = format === 'toml' ? fromToml(text) : fromJson(text);
  if (!isRecord(document)) throw new UserError('invalid', 'It must hold one object, in curly brackets.');
  return document;
}

function fromToml(text: string): unknown {
  try {
    return parseToml(text);
  } catch (error) {
    const place = error instanceof TomlError ? ` at line ${error.line}, column ${error.column}` : '';
    throw new UserError('invalid', `It is not valid TOML${place}. Correct it there.`);
  }
}

/** Accepts comments and trailing commas. An empty file counts as `{}`. */
function fromJson(text: string): unknown {
  const errors: ParseError[] = [];
  const document: unknown = parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return document === undefined ? {} : document;
  const lines = text.slice(0, first.offset).split(/\r\n?|\n/);
  // This turns a code such as `CommaExpected` into "comma expected".
  const cause = printParseErrorCode(first.error)
    .replace(/(?<=.)[A-Z]/g, ' $&')
    .toLowerCase();
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  throw new UserError('invalid', `It is not valid JSON: ${cause} at ${place}. Correct it there.`);
}
