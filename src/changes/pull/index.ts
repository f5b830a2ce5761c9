// Compares an edited file with what was exported. It loads two parsers, so it is imported only when needed.
import { oneLine } from '../../export/markdown/escape.ts';
import { preprocessedIn } from '../../export/markdown/preprocessing.ts';
import type { TextSpan } from '../../export/markdown/print.ts';
import type { Workflow } from '../../workflow/document.ts';
import type { TextEdit } from './apply.ts';
import { decodeLines } from './decode.ts';
import { readField } from './fields.ts';
import { type LocatedTexts, linesAt, locateTexts, type TextWithSpans } from './locate.ts';
import { hasNumberedHeadings, withNumberedHeadings } from './numbered-headings.ts';
import { NO_SECTION, type UnmatchedEdit, unmatchedEditsIn, unmatchedEditsInCopy } from './unmatched-edits.ts';

interface EditedFile {
  path: string;
  text: string;
  /** The last export. It has no spans (`texts`) in a record of format 1.4.0, and no `text` if only a digest was kept. */
  exported?: Partial<TextWithSpans>;
  /** What an export would write there now. */
  fresh?: TextWithSpans;
}

export interface FileEdits {
  edits: TextEdit[];
  unmatchedEdits: UnmatchedEdit[];
}

/** Whether a text is unchanged. White space is ignored in a quotation, because a formatter may rewrap one. */
function isSameText(one: string, other: string, { form }: TextSpan): boolean {
  return form === 'quote' ? oneLine(one) === oneLine(other) : one === other;
}

/**
 * Lets the spans of the next export stand in for those of the last one. That is safe only for the steps that had the
 * same number and title in the last export.
 */
function nextExportWithSafeSpans(lastText: string, nextExport: TextWithSpans): TextWithSpans {
  const { text, texts: spans } = nextExport;
  const lines = text.split('\n');
  const { found } = locateTexts(nextExport, lastText);
  const stepOf = ({ flowId, nodeId }: TextSpan): string => JSON.stringify([flowId, nodeId]);
  // A `label` span is the line of a step's heading, so this compares the number as well as the title.
  const retitled = spans.filter(
    (span) => span.field.at(-1) === 'label' && found.get(span)?.join() !== linesAt(lines, span).join(),
  );
  const uncertainSteps = new Set(retitled.map(stepOf));
  return { text, texts: spans.filter((span) => found.has(span) && !uncertainSteps.has(stepOf(span))) };
}

/** Chooses the export whose spans say which lines belong to which field. That is usually the last one. */
function chooseFieldLayout(
  lastText: string,
  lastSpans: TextSpan[] | undefined,
  nextExport: TextWithSpans,
): TextWithSpans {
  // A record from before format 1.5.0 has no spans.
  if (!lastSpans) return nextExportWithSafeSpans(lastText, nextExport);
  const isOpenedSkill = nextExport.texts.some(({ form }) => form === 'piece');
  // The user may have split or joined this skill's steps since. The file is then the same, but the old spans name the
  // wrong steps.
  if (isOpenedSkill && lastText === nextExport.text) return nextExport;
  return { text: lastText, texts: lastSpans };
}

/** Returns a test of whether the next export makes an edit too, so that exporting again cannot lose it. */
function madeByNextExport(lastLines: string[], nextText: string): (edit: UnmatchedEdit) => boolean {
  const inLastExport = new Set(lastLines);
  const inNextExport = new Set(nextText.split('\n'));

  function addsToo(added: string): boolean {
    const lines = added.split('\n');
    // If the last export had all these lines as well, the user may only have moved or copied them.
    return lines.every((line) => inNextExport.has(line)) && lines.some((line) => !inLastExport.has(line));
  }
  function removesToo(removed: string): boolean {
    // One missing line is enough, because others, such as a blank line, may also occur elsewhere in the file.
    return removed === '' || removed.split('\n').some((line) => !inNextExport.has(line));
  }
  return ({ added, removed }) => addsToo(added) && removesToo(removed);
}

/** A field's text as it was exported, and as it is in the edited file. */
interface ChangedText {
  span: TextSpan;
  oldLines: string[];
  newLines: string[];
}

/** The texts whose lines differ. One that was not found in both files cannot be compared, and is left out. */
function changedTexts(spans: TextSpan[], before: LocatedTexts, after: LocatedTexts): ChangedText[] {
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

/** Turns each changed text into an edit of its field, where the field can hold the change. */
function editsOfTexts(changed: ChangedText[], { path, exported }: EditedFile): FileEdits {
  const edits: TextEdit[] = [];
  const unmatchedEdits: UnmatchedEdit[] = [];
  // If the exported text is lost, the old lines come from the next export, and cannot serve as the base of a merge.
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
    // For example, `\$1` became `$1`. The field has `$1` either way, but Claude Code now puts an argument there.
    if (differForClaude(removed, added)) {
      unmatchedEdits.push({ path, section: NO_SECTION, removed, added, isMovable: false });
    }
  }
  return { edits, unmatchedEdits };
}

/**
 * What an export would write now, with numbered headings if the file is from a release that wrote those. It is empty if
 * an export would no longer write the file.
 */
function nextExportFor(
  workflow: Workflow,
  { text, exported, fresh = { text: '', texts: [] } }: EditedFile,
): TextWithSpans {
  // Those releases recorded no spans (`texts`), so a file that has some is newer, whatever its headings look like.
  const isOlderFile = !exported?.texts && hasNumberedHeadings(exported?.text ?? text);
  return isOlderFile ? withNumberedHeadings(workflow, fresh) : fresh;
}

/** What an edited file is compared with. */
interface ExportedVersions {
  /** What the last export wrote. If that is lost, `nextText` stands in for it. */
  lastText: string;
  /** What an export would write now. */
  nextText: string;
  /** One of those two texts, with the spans that say which of its lines belong to which field. */
  fieldLayout: TextWithSpans;
}

function exportedVersionsOf(workflow: Workflow, file: EditedFile): ExportedVersions {
  const nextExport = nextExportFor(workflow, file);
  const lastText = file.exported?.text ?? nextExport.text;
  const fieldLayout = chooseFieldLayout(lastText, file.exported?.texts, nextExport);
  return { lastText, nextText: nextExport.text, fieldLayout };
}

/** Leaves out the fields that the workflow no longer has, so that an edit of one is unmatched. */
function withExistingFields(workflow: Workflow, { text, texts: spans }: TextWithSpans): TextWithSpans {
  return { text, texts: spans.filter((span) => readField(workflow, span) !== undefined) };
}

/** The edits that exporting again would lose. The two lists of lines differ only outside the fields' texts. */
function editsOutsideFields(
  path: string,
  versions: ExportedVersions,
  exportedLines: string[],
  editedLines: string[],
): UnmatchedEdit[] {
  const { lastText, nextText, fieldLayout } = versions;
  // Spans hold line numbers, so they fit only the text that they came with.
  const spansOfLastText = fieldLayout.text === lastText ? fieldLayout.texts : [];
  const edits = unmatchedEditsIn(path, exportedLines, editedLines, spansOfLastText);
  const isMadeByNextExport = madeByNextExport(exportedLines, nextText);
  return edits.filter((edit) => !isMadeByNextExport(edit));
}

/** Sorts the changes in a file into edits of the workflow's fields, and edits that match no field. */
export function findEdits(workflow: Workflow, file: EditedFile): FileEdits {
  const { path, text: editedText } = file;
  const versions = exportedVersionsOf(workflow, file);
  // Only markdown that Runsheet wrote has spans. Any other file, such as an attachment, is compared by line.
  const hasSpans = file.exported?.texts !== undefined || versions.fieldLayout.texts.length > 0;
  if (!hasSpans) {
    const unmatchedEdits = unmatchedEditsInCopy(path, versions.lastText.split('\n'), editedText.split('\n'));
    return { edits: [], unmatchedEdits };
  }

  const fields = withExistingFields(workflow, versions.fieldLayout);
  const before = locateTexts(fields, versions.lastText);
  const after = locateTexts(fields, editedText);
  const { edits, unmatchedEdits } = editsOfTexts(changedTexts(fields.texts, before, after), file);
  return {
    edits,
    unmatchedEdits: [
      ...unmatchedEdits,
      ...editsOutsideFields(path, versions, before.withoutFieldEdits, after.withoutFieldEdits),
    ],
  };
}
