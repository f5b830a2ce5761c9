// Compares an edited file with what was exported. It loads two parsers, so it is imported only on need.
import { oneLine } from '../../export/markdown/escape.ts';
import { preprocessedIn } from '../../export/markdown/preprocessing.ts';
import type { TextSpan } from '../../export/markdown/print.ts';
import type { Workflow } from '../../workflow/document.ts';
import type { TextEdit } from './apply.ts';
import { decodeLines } from './decode.ts';
import { readField } from './fields.ts';
import { type Leftover, leftoversIn, leftoversInCopy } from './leftovers.ts';
import { linesAt, locateTexts, type MappedText } from './locate.ts';

export interface EditedFile {
  path: string;
  text: string;
  /** What was exported. It has no `texts` in a record of an earlier release, and is absent where only a digest was kept. */
  exported?: Partial<MappedText>;
  /** What an export would write there now. */
  fresh?: MappedText;
}

export interface FileEdits {
  edits: TextEdit[];
  leftovers: Leftover[];
}

/** A formatter may wrap a quotation anew, but leaves a fence alone. */
function isSameText(one: string, other: string, { form }: TextSpan): boolean {
  return form === 'quote' ? oneLine(one) === oneLine(other) : one === other;
}

/**
 * Earlier releases did not record where texts came from, so today's export serves as the map. It is followed only for
 * steps that had the same number and title then.
 */
function mapFromFresh(fresh: MappedText, exportedText: string): MappedText {
  const lines = fresh.text.split('\n');
  const { found } = locateTexts(fresh, exportedText);
  const stepOf = ({ flowId, nodeId }: TextSpan): string => JSON.stringify([flowId, nodeId]);
  const retitled = fresh.texts.filter(
    (span) => span.field.at(-1) === 'label' && found.get(span)?.join() !== linesAt(lines, span).join(),
  );
  const inDoubt = new Set(retitled.map(stepOf));
  return { ...fresh, texts: fresh.texts.filter((span) => found.has(span) && !inDoubt.has(stepOf(span))) };
}

/** An edit is no longer lost by an export that would write the same. */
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
  { path, text, exported, fresh = { text: '', texts: [] } }: EditedFile,
): FileEdits {
  const exportedText = exported?.text ?? fresh.text;
  const map = exported?.texts ? { text: exportedText, texts: exported.texts } : mapFromFresh(fresh, exportedText);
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
    const [removed, added] = [oldLines.join('\n'), newLines.join('\n')];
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
  const others = leftoversIn(path, before.rest, after.rest, exportedText === map.text ? map.texts : []);
  return { edits, leftovers: [...changedEscapes, ...withoutExported(others, before.rest, fresh.text)] };
}
