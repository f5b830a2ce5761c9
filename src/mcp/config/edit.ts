import {
  applyEdits,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  parseTree,
  stripComments,
} from 'jsonc-parser';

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
  const parentPath = path.slice(0, -1);
  const key = path.at(-1);
  const isProperty = typeof key === 'string';
  const root = parseTree(text);
  const parent = root && findNodeAtLocation(root, parentPath);
  if (root && !parent) {
    // The parent does not exist yet, so it is appended to its own parent, with the value already inside it.
    const newParent = isProperty ? { [key]: value } : [value];
    return appendJson(text, parentPath, newParent);
  }

  // `editJson` will do if there is no earlier value to disturb, or if the values are not on lines of their own.
  const last = parent?.children?.at(-1);
  if (!parent || !last) return editJson(text, path, value);
  const isOnOneLine = !text.slice(parent.offset, last.offset).includes('\n');
  if (isOnOneLine) return editJson(text, path, value);

  const name = isProperty ? `${JSON.stringify(key)}: ` : '';
  return insertAfterLast(text, parent, last, name + JSON.stringify(value, null, indentOf(text)));
}

/** Puts `entry` on a new line after `last`, the last child of `parent`, and gives it the same indent. */
function insertAfterLast(text: string, parent: Node, last: Node, entry: string): string {
  const lastEnd = last.offset + last.length;
  const closingBracket = parent.offset + parent.length - 1;
  // The last value may be followed by comments and a trailing comma. They stay before the new value.
  const afterLast = text.slice(lastEnd, closingBracket).trimEnd();
  const comma = stripComments(afterLast).includes(',') ? '' : ',';
  const added = `\n${entry}`.replaceAll('\n', lineEndOf(text) + indentOfLineAt(text, last.offset));
  return text.slice(0, lastEnd) + comma + afterLast + added + text.slice(lastEnd + afterLast.length);
}

function indentOfLineAt(text: string, offset: number): string {
  const lineStart = text.lastIndexOf('\n', offset) + 1;
  return /^[ \t]*/.exec(text.slice(lineStart, offset))?.[0] ?? '';
}
