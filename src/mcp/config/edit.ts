import { applyEdits, type JSONPath, modify } from 'jsonc-parser';

/** Sets one value in a JSON text, or removes it if `value` is undefined. Comments, indents and line ends are kept. */
export function editJson(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = {
    insertSpaces: indent[0] === ' ',
    tabSize: indent.length,
    eol: text.includes('\r\n') ? '\r\n' : '\n',
  };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}
