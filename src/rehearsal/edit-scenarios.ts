// Changes the text of a scenario file, and keeps its comments. This loads the YAML library, so import it on demand.
import { type Document, isMap, isNode, isScalar, type Node, type Scalar, stringify, visit } from 'yaml';
import { refusal } from '../import/refusal.ts';
import { isValidName } from '../workflow/names.ts';
import { canonicalJson, isRecord } from '../workflow/values.ts';
import { readScenarios } from './read-scenarios.ts';
import { nameEditsFor, type Renames } from './renames.ts';
import type { KeyPath, Scenario } from './scenario.ts';
import { documentOf, entriesAlong, withLineFeeds } from './yaml-document.ts';

/** The path of a scenario, `['scenarios', index]`, has this many keys. */
const SCENARIO_PATH_LENGTH = 2;
/** From this depth within a scenario, a value takes one line. That holds for a step's entries, and for the path. */
const ONE_LINE_DEPTH = 2;

function withLineEndsOf(original: string, text: string): string {
  return original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

function editableDocumentOf(text: string): Document {
  const document = documentOf(text);
  if (document.errors.length > 0) {
    throw refusal('The file is not plain YAML. Remove its code fence, and indent with spaces.');
  }
  return document;
}

/** Prints a document in the style of the text that it was parsed from. */
function print(document: Document, original: string): string {
  const hasUnindentedList = /^scenarios:.*\n(?:\s*#.*\n|\s*\n)*-/m.test(original);
  const style = { lineWidth: 0, flowCollectionPadding: original.includes('{ '), indentSeq: !hasUnindentedList };
  try {
    return withLineEndsOf(original, document.toString(style));
  } catch {
    throw refusal('Another scenario uses an anchor (&) in this one. Change the file in a text editor.');
  }
}

interface NodePlace {
  /** The depth of the value within its scenario. */
  depth?: number;
  /** The node that was there before. The new node takes its comments. */
  replaced?: unknown;
}

function createNode(document: Document, value: unknown, { depth = 0, replaced }: NodePlace = {}): Node {
  const node: Node = document.createNode(value, { aliasDuplicateObjects: false });
  visit(node, {
    Collection(_, collection, ancestors) {
      // Each level of a map adds two ancestors: the map and the pair.
      collection.flow = depth + ancestors.length / 2 >= ONE_LINE_DEPTH;
    },
  });
  if (isNode(replaced)) {
    node.comment = replaced.comment;
    node.commentBefore = replaced.commentBefore;
  }
  return node;
}

function nodeAt(document: Document, keyPath: KeyPath): unknown {
  const keepScalarNode = true;
  return document.getIn(keyPath, keepScalarNode);
}

/** Changes only what differs, so that comments on the rest stay. */
function update(document: Document, keyPath: KeyPath, before: unknown, after: unknown): void {
  if (canonicalJson(before) === canonicalJson(after)) return;
  const node = nodeAt(document, keyPath);
  const depth = keyPath.length - SCENARIO_PATH_LENGTH;
  // A value that takes one line is replaced as a whole.
  const takesOneLine = depth >= ONE_LINE_DEPTH;
  if (after === undefined) {
    document.deleteIn(keyPath);
  } else if (!takesOneLine && isMap(node) && isRecord(before) && isRecord(after)) {
    for (const key of Object.keys({ ...before, ...after })) {
      update(document, [...keyPath, key], before[key], after[key]);
    }
  } else if (isScalar(node) && typeof after === 'string') {
    // Changing the node in place keeps its style of quotes.
    node.value = after;
  } else {
    document.setIn(keyPath, createNode(document, after, { depth, replaced: node }));
  }
}

/** Adds scenarios. One that has the name of an existing scenario replaces it. */
export function withScenarios(text: string, added: Scenario[]): string {
  const existing = readScenarios(text);
  const document = editableDocumentOf(text);
  if (!isMap(document.contents)) document.contents = createNode(document, {}, { replaced: document.contents });
  if (existing.length === 0) {
    // The list may be missing, null or a `[]` on one line. A new list gives each scenario lines of its own.
    const emptyList = createNode(document, [], { replaced: nodeAt(document, ['scenarios']) });
    document.set('scenarios', emptyList);
  }

  for (const scenario of added) {
    const index = existing.findIndex(({ name }) => name === scenario.name);
    if (index >= 0) {
      update(document, ['scenarios', index], existing[index], scenario);
    } else {
      const node = createNode(document, scenario);
      const isFirstInFile = existing.length === 0 && scenario === added[0];
      node.spaceBefore = !isFirstInFile;
      document.addIn(['scenarios'], node);
    }
  }
  return print(document, text);
}

/** Removing the last scenario returns no text, which deletes the file. A file with no scenarios would fail the tests. */
export function withoutScenario(text: string, name: string): string {
  const existing = readScenarios(text);
  const index = existing.findIndex((scenario) => scenario.name === name);
  if (index < 0) return text;
  if (existing.length === 1) return '';
  const document = editableDocumentOf(text);
  document.deleteIn(['scenarios', index]);
  return print(document, text);
}

/** Whether a renamed scalar keeps its quotes even if its new name needs none. */
function keepsQuotes(scalar: Scalar, source: string, scalarEnd: number): boolean {
  if (scalar.type === 'PLAIN') return false;
  // A key loses them, so that renaming `a: 1` to `"yes": 1` and back restores the text. The space is part of the test,
  // because the key in `{"a":1}` is valid only with quotes.
  const isKeyBeforeSpace = source.startsWith(': ', scalarEnd);
  return !isKeyBeforeSpace;
}

/** Returns the YAML for a name that replaces `scalar`. */
function yamlOfName(name: string, scalar: Scalar, { alwaysQuote }: { alwaysQuote: boolean }): string {
  // YAML 1.1 has the stricter rules: it also quotes words such as `yes` and `off`.
  const needsQuotes = !isValidName(name) || stringify(name, { version: '1.1' }) !== `${name}\n`;
  const yaml = needsQuotes || alwaysQuote ? JSON.stringify(name) : name;
  // The range of a block scalar includes its last line break.
  return scalar.type?.startsWith('BLOCK') ? `${yaml}\n` : yaml;
}

/** Applies a workflow's renames. The user did not ask for this edit, so it changes no character outside the names. */
export function withRenames(text: string, renames: Renames | undefined): string {
  if (!renames) return text;
  const edits = readScenarios(text).flatMap((scenario, index) =>
    nameEditsFor(scenario, renames).map((edit) => ({ ...edit, keyPath: ['scenarios', index, ...edit.keyPath] })),
  );
  if (edits.length === 0) return text;

  const document = documentOf(text);
  // Through aliases, several edits may lead to the same scalar. The map holds it only once.
  const newNames = new Map<Scalar, string>();
  for (const { keyPath, isKey, newName } of edits) {
    // The list starts with the root, and ends early if the document lacks a key.
    const entries = entriesAlong(document, keyPath);
    const entry = entries[keyPath.length];
    const node = isKey ? entry?.key : entry?.value;
    if (isScalar(node)) newNames.set(node, newName);
  }

  return withScalarsReplaced(text, newNames);
}

/** Replaces each scalar's range of the text with its new name, and copies the rest as it is. */
function withScalarsReplaced(text: string, newNames: Map<Scalar, string>): string {
  const source = withLineFeeds(text);
  const inTextOrder = [...newNames].sort(([a], [b]) => (a.range?.[0] ?? 0) - (b.range?.[0] ?? 0));
  let result = '';
  let copiedUpTo = 0;
  for (const [scalar, name] of inTextOrder) {
    if (!scalar.range) continue;
    const [start, end] = scalar.range;
    const alwaysQuote = keepsQuotes(scalar, source, end);
    result += source.slice(copiedUpTo, start) + yamlOfName(name, scalar, { alwaysQuote });
    copiedUpTo = end;
  }
  return withLineEndsOf(text, result + source.slice(copiedUpTo));
}
