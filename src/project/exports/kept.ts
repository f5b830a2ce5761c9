import { type Kept, withKept } from '../../changes/pull/units.ts';
import type { ExportFile } from '../../export/index.ts';
import type { RecordIndex } from './record-index.ts';
import { readExported } from './records.ts';

/** A skill and a command share their agents, so any record that lists a file may have kept something in it. */
export function keptIn(records: RecordIndex, path: string): Kept {
  const all = [...records.writersOf(path).values()].flatMap(({ kept }) => kept?.[path] ?? []);
  return { added: all.flatMap(({ added }) => added), removed: all.flatMap(({ removed }) => removed) };
}

export const isEmpty = ({ added, removed }: Kept): boolean => added.length + removed.length === 0;

/** An export's files with the hand edits that a pull left in them, for as long as nobody takes those out again. */
export function withKeptEdits(
  records: RecordIndex,
  fresh: ExportFile[],
): { files: ExportFile[]; kept?: Record<string, Kept> } {
  const kept: [string, Kept][] = [];
  const files = fresh.map((file) => {
    const earlier = keptIn(records, file.path);
    const place = isEmpty(earlier) || file.copy?.binary ? undefined : readExported(records.out, file.path);
    const result = place === undefined ? undefined : withKept(file.text, place, earlier);
    if (!result || isEmpty(result.kept)) return file;
    kept.push([file.path, result.kept]);
    return { ...file, text: result.text, copy: file.copy && { ...file.copy, bytes: Buffer.from(result.text) } };
  });
  return { files, kept: kept.length > 0 ? Object.fromEntries(kept) : undefined };
}
