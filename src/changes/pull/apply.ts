// Applies the edits that were found in an export to its workflow. The CLI and the editor's dialog both run this.
import { oneLine } from '../../export/markdown/escape.ts';
import type { FieldRef } from '../../export/markdown/print.ts';
import type { Workflow } from '../../workflow/document.ts';
import { titleOf } from '../../workflow/node.ts';
import { camelCaseInWords } from '../../workflow/values.ts';
import { withPlainBraces } from '../../workflow/variables.ts';
import type { Side } from '../merge.ts';
import { mergeText } from '../merge-text.ts';
import { type FieldText, keyOfField, nodeAt, promptFieldOf, readField, writeFields } from './fields.ts';
import type { UnmatchedEdit } from './unmatched-edits.ts';

/** A text that somebody changed in an exported file. */
export interface TextEdit {
  path: string;
  ref: FieldRef;
  /** The text as it was exported. Absent where that is not known. */
  base?: string;
  edited: string;
}

export const MOVE_TARGETS = ['step', 'instructions'] as const;
export type MoveTarget = (typeof MOVE_TARGETS)[number];

export interface PullChoices {
  /** By the key of a conflict: `ours` keeps the workflow's lines, and `theirs` the export's. */
  sides: Record<string, Side>;
  /** By the index of an unmatched edit: where its text goes. */
  moves: Record<string, MoveTarget>;
}

export interface TextConflict {
  key: string;
  place: string;
  ours: string;
  theirs: string;
}

interface Pulled {
  workflow: Workflow;
  conflicts: TextConflict[];
}

/**
 * A field has `{{literal:x}}` for the plain text `{{x}}`, and an export usually prints it without the prefix. This puts
 * each prefix of the field's `current` text back into both texts of the edit.
 */
function withBracesAsInField(edit: TextEdit, current: string): TextEdit {
  const didExportKeepPrefixes = edit.base?.includes('{{literal:');
  if (didExportKeepPrefixes) return edit;
  const literals = new Set(current.match(/\{\{literal:[^{}]*\}\}/g));
  function restore(printed: string): string {
    let text = printed;
    for (const literal of literals) text = text.replaceAll(withPlainBraces(literal), () => literal);
    return text;
  }
  return { ...edit, base: edit.base && restore(edit.base), edited: restore(edit.edited) };
}

/**
 * Returns what the export dropped from the ends of the field's `current` text: leading line breaks and trailing white
 * space. If the exported `base` has white space at an end too, nothing was dropped there.
 */
function droppedEdges(current: string, base: string): { leading: string; trailing: string } {
  const leadingBreaks = /^[\r\n]*/.exec(current)?.[0] ?? '';
  const trailingSpace = current.slice(current.trimEnd().length);
  return {
    leading: base.startsWith('\n') ? '' : leadingBreaks,
    trailing: base === base.trimEnd() ? trailingSpace : '',
  };
}

/** Gets the two sides of a conflict, and returns the side to keep. */
type ChooseSide = (ours: string, theirs: string) => Side;

/** Merges an edit by line into the field's present text. */
export function mergeEdit(current: string, edit: TextEdit, choose: ChooseSide): string {
  const { base, edited: theirs } = withBracesAsInField(edit, current);
  if (current === theirs) return theirs;
  // An empty field has no lines to merge, even if the export showed a default text for it.
  if (current === '') return theirs;
  // Without the exported text, nothing shows which side changed which line, so the whole text is one conflict.
  if (base === undefined) return choose(current, theirs) === 'ours' ? current : theirs;
  return current === base ? theirs : mergeIntoChangedField(current, base, theirs, choose);
}

/** Merges by line, for a field whose `current` text is not the `base` that the export showed. */
function mergeIntoChangedField(current: string, base: string, theirs: string, choose: ChooseSide): string {
  // An export drops the blank lines around a text, and in some places joins its spaces or lines.
  const { leading, trailing } = droppedEdges(current, base);
  const ours = current.slice(leading.length, current.length - trailing.length).replaceAll('\r\n', '\n');
  const differsOnlyInSpace = oneLine(ours) === oneLine(base);
  const merged = mergeText({ base, ours, theirs }, (conflict) => {
    // The workflow has no real change of its own, so the hand edit wins.
    if (differsOnlyInSpace) return conflict.theirs;
    const side = choose(conflict.ours.join('\n'), conflict.theirs.join('\n'));
    return conflict[side];
  });
  // If the merge changed nothing, the field keeps its exact text, including the CRLF line ends that `ours` has lost.
  return merged === ours ? current : leading + merged + trailing;
}

const FIELD_WORDS = new Map([
  ['label', 'title'],
  ['step', 'text'],
]);

function describeField(workflow: Workflow, ref: FieldRef): string {
  const key = ref.field.at(-1) ?? '';
  const field = FIELD_WORDS.get(key) ?? camelCaseInWords(key);
  const node = nodeAt(workflow, ref);
  return node ? `the ${field} of "${titleOf(node)}"` : `the ${field}`;
}

/** The field to which the added text is moved. Returns undefined if it cannot go to `to`. */
export function fieldToMoveTo(
  workflow: Workflow,
  unmatchedEdit: UnmatchedEdit,
  to: MoveTarget | undefined,
): FieldRef | undefined {
  if (!unmatchedEdit.isMovable || to === undefined) return undefined;
  if (to === 'instructions') return { field: ['instructions'] };
  return unmatchedEdit.step && promptFieldOf(workflow, unmatchedEdit.step);
}

/** A field may be changed several times, as when it appears in several files. Each change builds on those before it. */
function withFieldsChanged<Change extends { ref: FieldRef }>(
  workflow: Workflow,
  changes: Change[],
  rewrite: (current: string, change: Change, index: number) => string,
): Workflow {
  const changed = new Map<string, FieldText>();
  for (const [index, change] of changes.entries()) {
    const { ref } = change;
    const key = keyOfField(ref);
    const current = changed.get(key)?.text ?? readField(workflow, ref) ?? '';
    const text = rewrite(current, change, index);
    if (text !== current) changed.set(key, { ref, text });
  }
  return writeFields(workflow, [...changed.values()]);
}

const withParagraph = (text: string, paragraph: string): string =>
  [text.trimEnd(), paragraph].filter(Boolean).join('\n\n');

/** Merges the edits into their fields. A conflict that has no choice yet keeps the workflow's lines. */
function mergeEdits(workflow: Workflow, edits: TextEdit[], chosenSides: PullChoices['sides']): Pulled {
  const conflicts: TextConflict[] = [];

  function merge(current: string, edit: TextEdit, editIndex: number): string {
    let conflictIndex = 0;
    return mergeEdit(current, edit, (ours, theirs) => {
      const key = `${editIndex}.${conflictIndex++}`;
      conflicts.push({ key, place: describeField(workflow, edit.ref), ours, theirs });
      return chosenSides[key] ?? 'ours';
    });
  }
  return { workflow: withFieldsChanged(workflow, edits, merge), conflicts };
}

/** Writes the edits into their fields, and appends the text of each unmatched edit that the user chose to move. */
export function applyPull(
  workflow: Workflow,
  { edits, unmatchedEdits }: { edits: TextEdit[]; unmatchedEdits: UnmatchedEdit[] },
  { sides, moves: targetByIndex }: PullChoices,
): Pulled {
  // In an opened skill, an edit replaces the whole instructions. So the edits are written first, or they would
  // overwrite a text that is moved there.
  const { workflow: edited, conflicts } = mergeEdits(workflow, edits, sides);
  const additions = unmatchedEdits.flatMap((unmatchedEdit, index) => {
    const ref = fieldToMoveTo(workflow, unmatchedEdit, targetByIndex[index]);
    return ref ? [{ ref, added: unmatchedEdit.added }] : [];
  });
  return { workflow: withFieldsChanged(edited, additions, (text, { added }) => withParagraph(text, added)), conflicts };
}
