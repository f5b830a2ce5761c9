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
import type { Leftover } from './leftovers.ts';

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
  /** By the index of a leftover: where its text goes. */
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
 * An export may print `{{literal:x}}` as `{{x}}`. This turns `{{x}}` in `printed` back into the mark that the field's
 * `current` text has. If the exported `base` still shows marks, the export removed none, and nothing is restored.
 */
function withLiteralsOf(current: string, printed: string, base: string | undefined): string {
  if (base?.includes('{{literal:')) return printed;
  const marks = new Set(current.match(/\{\{literal:[^{}]*\}\}/g));
  let text = printed;
  for (const mark of marks) text = text.replaceAll(withPlainBraces(mark), () => mark);
  return text;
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
  const theirs = withLiteralsOf(current, edit.edited, edit.base);
  if (current === theirs) return theirs;
  // An empty field has no lines to merge, even if the export showed a default text for it.
  if (current === '') return theirs;
  // Without the exported text, nothing shows which side changed which line, so the whole text is one conflict.
  if (edit.base === undefined) return choose(current, theirs) === 'ours' ? current : theirs;

  const base = withLiteralsOf(current, edit.base, edit.base);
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

/** The field to which a leftover's added text is moved. Returns undefined if it cannot go to `to`. */
export function fieldToMoveTo(
  workflow: Workflow,
  leftover: Leftover,
  to: MoveTarget | undefined,
): FieldRef | undefined {
  if (!leftover.isMovable || to === undefined) return undefined;
  if (to === 'instructions') return { field: ['instructions'] };
  return leftover.step && promptFieldOf(workflow, leftover.step);
}

interface FieldChange {
  ref: FieldRef;
  rewrite(current: string): string;
}

/** A field may be changed several times, as when it appears in several files. Each change builds on those before it. */
function withFieldsChanged(workflow: Workflow, changes: FieldChange[]): Workflow {
  const changed = new Map<string, FieldText>();
  for (const { ref, rewrite } of changes) {
    const key = keyOfField(ref);
    const current = changed.get(key)?.text ?? readField(workflow, ref) ?? '';
    const text = rewrite(current);
    if (text !== current) changed.set(key, { ref, text });
  }
  return writeFields(workflow, [...changed.values()]);
}

const withParagraph = (text: string, paragraph: string): string =>
  [text.trimEnd(), paragraph].filter(Boolean).join('\n\n');

/**
 * Writes the edits into their fields, and appends each leftover that the user chose to move. A conflict that has no
 * choice yet keeps the workflow's lines.
 */
export function applyPull(
  workflow: Workflow,
  { edits, leftovers }: { edits: TextEdit[]; leftovers: Leftover[] },
  { sides, moves }: PullChoices,
): Pulled {
  const conflicts: TextConflict[] = [];
  const merges = edits.map((edit, editIndex): FieldChange => {
    let conflictIndex = 0;
    function choose(ours: string, theirs: string): Side {
      const key = `${editIndex}.${conflictIndex++}`;
      conflicts.push({ key, place: describeField(workflow, edit.ref), ours, theirs });
      return sides[key] ?? 'ours';
    }
    return { ref: edit.ref, rewrite: (current) => mergeEdit(current, edit, choose) };
  });
  const additions = leftovers.flatMap((leftover, index): FieldChange[] => {
    const ref = fieldToMoveTo(workflow, leftover, moves[index]);
    return ref ? [{ ref, rewrite: (current) => withParagraph(current, leftover.added) }] : [];
  });
  // In an opened skill, an edit replaces the whole instructions. So the edits are written first, or they would
  // overwrite a leftover that is moved there.
  const edited = withFieldsChanged(workflow, merges);
  return { workflow: withFieldsChanged(edited, additions), conflicts };
}
