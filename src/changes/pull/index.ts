// Compares an edited file with what was exported. It loads two parsers, so it is imported only when needed.
import { oneLine } from '../../export/markdown/escape.ts';
import { preprocessedIn } from '../../export/markdown/preprocessing.ts';
import type { TextSpan } from '../../export/markdown/print.ts';
import type { Workflow } from '../../workflow/document.ts';
import type { TextEdit } from './apply.ts';
import { decodeLines } from './decode.ts';
import { readField } from './fields.ts';
import { type Leftover, leftoversIn, leftoversInCopy } from './leftovers.ts';
import { linesAt, locateTexts, type MappedText } from './locate.ts';
import { hasNumberedHeadings, withNumberedHeadings } from './numbered-headings.ts';

export interface EditedFile {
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

/** A formatter may rewrap a quotation, but leaves a fence alone. */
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
  const retitled = fresh.texts.filter(
    (span) => span.field.at(-1) === 'label' && found.get(span)?.join() !== linesAt(lines, span).join(),
  );
  const uncertainSteps = new Set(retitled.map(stepOf));
  return { ...fresh, texts: fresh.texts.filter((span) => found.has(span) && !uncertainSteps.has(stepOf(span))) };
}

/** Chooses the spans that say where each field's text was in the exported file. */
function chooseMap(exported: Partial<MappedText> | undefined, fresh: MappedText): MappedText {
  const text = exported?.text ?? fresh.text;
  if (!exported?.texts) return mapFromFresh(fresh, text);
  // Splitting or joining an opened skill's steps leaves the file as it is, but gives its lines to other steps.
  if (text === fresh.text && fresh.texts.some(({ form }) => form === 'piece')) return fresh;
  return { text, texts: exported.texts };
}

/** Drops the edits that the next export would write anyway, since those cannot be lost. */
function withoutExported(leftovers: Leftover[], exported: string[], fresh: string): Leftover[] {
  const oldLines = new Set(exported);
  const newLines = new Set(fresh.split('\n'));
  return leftovers.filter(({ added, removed }) => {
    const addedLines = added.split('\n');
    const isAdded = addedLines.every((line) => newLines.has(line)) && addedLines.some((line) => !oldLines.has(line));
    const isRemoved = removed === '' || removed.split('\n').some((line) => !newLines.has(line));
    return !(isAdded && isRemoved);
  });
}

export function findEdits(
  workflow: Workflow,
  { path, text, exported, fresh: current = { text: '', texts: [] } }: EditedFile,
): FileEdits {
  const isOlderFile = !exported?.texts && hasNumberedHeadings(exported?.text ?? text);
  const fresh = isOlderFile ? withNumberedHeadings(workflow, current) : current;
  const exportedText = exported?.text ?? fresh.text;
  const map = chooseMap(exported, fresh);
  if (map.texts.length === 0 && !exported?.texts) {
    return { edits: [], leftovers: leftoversInCopy(path, exportedText.split('\n'), text.split('\n')) };
  }
  // An edit of a text that the workflow no longer has is left over, like any other that has no field.
  const pullable = { ...map, texts: map.texts.filter((span) => readField(workflow, span) !== undefined) };
  const before = locateTexts(pullable, exportedText);
  const after = locateTexts(pullable, text);

  const edits: TextEdit[] = [];
  const changedEscapes: Leftover[] = [];
  for (const span of pullable.texts) {
    const oldLines = before.found.get(span);
    const newLines = after.found.get(span);
    if (!oldLines || !newLines) continue;
    const removed = oldLines.join('\n');
    const added = newLines.join('\n');
    if (removed === added) continue;
    const base = decodeLines(oldLines, span);
    const edited = decodeLines(newLines, span);
    if (!isSameText(base, edited, span)) {
      const ref = { nodeId: span.nodeId, flowId: span.flowId, field: span.field };
      edits.push({ path, ref, base: exported?.text === undefined ? undefined : base, edited });
    } else if (preprocessedIn(removed).join() !== preprocessedIn(added).join()) {
      // The field would stay the same, but Claude Code acts on the text once its escape is gone.
      changedEscapes.push({ path, section: '', removed, added, isMovable: false });
    }
  }
  const exportedSpans = exportedText === map.text ? map.texts : [];
  const others = leftoversIn(path, before.rest, after.rest, exportedSpans);
  return { edits, leftovers: [...changedEscapes, ...withoutExported(others, before.rest, fresh.text)] };
}
