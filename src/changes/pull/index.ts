// Compares an edited file with what was exported. It loads two parsers, so it is imported only when needed.
import { oneLine } from '../../export/markdown/escape.ts';
import { preprocessedIn } from '../../export/markdown/preprocessing.ts';
import type { TextSpan } from '../../export/markdown/print.ts';
import type { Workflow } from '../../workflow/document.ts';
import type { TextEdit } from './apply.ts';
import { decodeLines } from './decode.ts';
import { readField } from './fields.ts';
import { type Leftover, leftoversIn, leftoversInCopy, NO_SECTION } from './leftovers.ts';
import { type Located, linesAt, locateTexts, type MappedText } from './locate.ts';
import { hasNumberedHeadings, withNumberedHeadings } from './numbered-headings.ts';

interface EditedFile {
  path: string;
  text: string;
  /** What was exported. It has no `texts` in a record of format 1.4.0, and no `text` if only a digest was kept. */
  exported?: Partial<MappedText>;
  /** What an export would write there now. */
  fresh?: MappedText;
}

export interface FileEdits {
  edits: TextEdit[];
  leftovers: Leftover[];
}

/** Whether a text is unchanged. White space is ignored in a quotation, because a formatter may rewrap one. */
function isSameText(one: string, other: string, { form }: TextSpan): boolean {
  return form === 'quote' ? oneLine(one) === oneLine(other) : one === other;
}

/**
 * Records before format 1.5.0 do not say where texts came from, so the current export is used instead. That is safe
 * only for the steps that still have the same number and title.
 */
function mapFromFresh(fresh: MappedText, exportedText: string): MappedText {
  const lines = fresh.text.split('\n');
  const { found } = locateTexts(fresh, exportedText);
  const stepOf = ({ flowId, nodeId }: TextSpan): string => JSON.stringify([flowId, nodeId]);
  // A `label` span is the line of a step's heading, so this compares the number as well as the title.
  const retitled = fresh.texts.filter(
    (span) => span.field.at(-1) === 'label' && found.get(span)?.join() !== linesAt(lines, span).join(),
  );
  const uncertainSteps = new Set(retitled.map(stepOf));
  return { ...fresh, texts: fresh.texts.filter((span) => found.has(span) && !uncertainSteps.has(stepOf(span))) };
}

/**
 * Chooses the spans that say where each field's text was in the exported file. Those in the export's record are used if
 * it has any, unless they may be out of date.
 */
function chooseMap(exported: Partial<MappedText> | undefined, fresh: MappedText): MappedText {
  const text = exported?.text ?? fresh.text;
  if (!exported?.texts) return mapFromFresh(fresh, text);
  const isOpenedSkill = fresh.texts.some(({ form }) => form === 'piece');
  // Splitting or joining an opened skill's steps leaves the file as it is, but gives its lines to other steps.
  if (isOpenedSkill && text === fresh.text) return fresh;
  return { text, texts: exported.texts };
}

/** Drops the leftovers that the next export (`fresh`) would write anyway, since exporting again cannot lose them. */
function withoutExported(leftovers: Leftover[], exported: string[], fresh: string): Leftover[] {
  const oldLines = new Set(exported);
  const newLines = new Set(fresh.split('\n'));
  return leftovers.filter(({ added, removed }) => {
    const addedLines = added.split('\n');
    const hasAllAddedLines = addedLines.every((line) => newLines.has(line));
    // If the last export had all these lines too, the user may only have moved or copied them.
    const isAnyLineNew = addedLines.some((line) => !oldLines.has(line));
    const exportAddsIt = hasAllAddedLines && isAnyLineNew;
    // One missing line is enough, because others, such as a blank line, may also occur elsewhere in the file.
    const exportRemovesIt = removed === '' || removed.split('\n').some((line) => !newLines.has(line));
    return !(exportAddsIt && exportRemovesIt);
  });
}

/** A field's text as it was exported, and as it is in the edited file. */
interface ChangedText {
  span: TextSpan;
  oldLines: string[];
  newLines: string[];
}

/** The texts whose lines differ. One that was not found in both files cannot be compared, and is left out. */
function changedTexts(spans: TextSpan[], before: Located, after: Located): ChangedText[] {
  return spans.flatMap((span) => {
    const oldLines = before.found.get(span);
    const newLines = after.found.get(span);
    if (!oldLines || !newLines || oldLines.join('\n') === newLines.join('\n')) return [];
    return { span, oldLines, newLines };
  });
}

/** Whether the two texts differ in what Claude Code would act on, such as `$1`, or in how that is escaped. */
function differForClaude(one: string, other: string): boolean {
  return preprocessedIn(one).join() !== preprocessedIn(other).join();
}

/** Turns each changed text into an edit of its field, or into a leftover if only an escape changed. */
function editsOfTexts(changed: ChangedText[], { path, exported }: EditedFile): FileEdits {
  const edits: TextEdit[] = [];
  const leftovers: Leftover[] = [];
  // If the exported text is lost, the old lines come from a fresh export, and cannot serve as the base of a merge.
  const isBaseKnown = exported?.text !== undefined;
  for (const { span, oldLines, newLines } of changed) {
    const base = decodeLines(oldLines, span);
    const edited = decodeLines(newLines, span);
    if (!isSameText(base, edited, span)) {
      const ref = { nodeId: span.nodeId, flowId: span.flowId, field: span.field };
      edits.push({ path, ref, base: isBaseKnown ? base : undefined, edited });
      continue;
    }
    const removed = oldLines.join('\n');
    const added = newLines.join('\n');
    // The field would stay the same, but Claude Code acts on the text once its escape is gone.
    if (differForClaude(removed, added)) {
      leftovers.push({ path, section: NO_SECTION, removed, added, isMovable: false });
    }
  }
  return { edits, leftovers };
}

/**
 * What an export would write now, with numbered headings if the file is from a release that wrote those. It is empty if
 * an export would no longer write the file.
 */
function freshExportFor(
  workflow: Workflow,
  { text, exported, fresh = { text: '', texts: [] } }: EditedFile,
): MappedText {
  // Those releases recorded no spans (`texts`), so a file that has some is newer, whatever its headings look like.
  const isOlderFile = !exported?.texts && hasNumberedHeadings(exported?.text ?? text);
  return isOlderFile ? withNumberedHeadings(workflow, fresh) : fresh;
}

/** Sorts the changes in a file into edits of the workflow's fields, and leftovers that belong to no field. */
export function findEdits(workflow: Workflow, file: EditedFile): FileEdits {
  const { path, text, exported } = file;
  const fresh = freshExportFor(workflow, file);
  const exportedText = exported?.text ?? fresh.text;
  const map = chooseMap(exported, fresh);
  // A record with a list of spans is of markdown that Runsheet wrote, even if that list is empty.
  const hasSpans = map.texts.length > 0 || exported?.texts !== undefined;
  // A file without spans, such as the copy of an attachment, may not be markdown. It is compared line by line.
  if (!hasSpans) return { edits: [], leftovers: leftoversInCopy(path, exportedText.split('\n'), text.split('\n')) };

  // The fields that the workflow no longer has are not searched for, so an edit of one becomes a leftover.
  const existing = { ...map, texts: map.texts.filter((span) => readField(workflow, span) !== undefined) };
  const before = locateTexts(existing, exportedText);
  const after = locateTexts(existing, text);
  const inFields = editsOfTexts(changedTexts(existing.texts, before, after), file);

  // A map that was made from a fresh export has the line numbers of that export, which may differ.
  const exportedSpans = exportedText === map.text ? map.texts : [];
  const outsideFields = leftoversIn(path, before.withTextsRestored, after.withTextsRestored, exportedSpans);
  const leftovers = [...inFields.leftovers, ...withoutExported(outsideFields, before.withTextsRestored, fresh.text)];
  return { edits: inFields.edits, leftovers };
}
