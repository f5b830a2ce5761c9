import { applyEdits, findNodeAtLocation, type JSONPath, modify, parseTree, stripComments } from 'jsonc-parser';

const indentOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
const lineEndOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

/** Sets one value in a JSON text, or removes it if `value` is undefined. Comments, indents and line ends are kept. */
export function editJson(text: string, path: JSONPath, value: unknown): string {
  const indent = indentOf(text);
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length, eol: lineEndOf(text) };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}

/**
 * Adds a new value as the last of its object or list. `editJson` would also format the value before it, and move that
 * one's comment.
 */
export function appendJson(text: string, path: JSONPath, value: unknown): string {
  const [parentPath, key] = [path.slice(0, -1), path.at(-1)];
  const root = parseTree(text);
  const parent = root && findNodeAtLocation(root, parentPath);
  if (root && !parent) return appendJson(text, parentPath, typeof key === 'string' ? { [key]: value } : [value]);
  const last = parent?.children?.at(-1);
  const hasOwnLine = parent && last && text.slice(parent.offset, last.offset).includes('\n');
  if (!hasOwnLine) return editJson(text, path, value);

  const lastEnd = last.offset + last.length;
  const comments = text.slice(lastEnd, parent.offset + parent.length - 1).trimEnd();
  const comma = stripComments(comments).includes(',') ? '' : ',';
  const lastLine = text.slice(text.lastIndexOf('\n', last.offset) + 1, last.offset);
  const newLine = lineEndOf(text) + (/^[ \t]*/.exec(lastLine)?.[0] ?? '');
  const name = typeof key === 'string' ? `${JSON.stringify(key)}: ` : '';
  const added = `\n${name}${JSON.stringify(value, null, indentOf(text))}`.replaceAll('\n', newLine);
  return text.slice(0, lastEnd) + comma + comments + added + text.slice(lastEnd + comments.length);
}
