import { existsSync, readFileSync } from 'node:fs';
import { decodeText } from '../../import/decode.ts';
import { textToStore, withinFileSize } from '../../storage/limits.ts';
import { assertUnchanged, type FileVersion } from '../../storage/workflows.ts';
import type { Workflow } from '../../workflow/document.ts';
import { shortDigest } from '../digest.ts';
import { resolveInside } from '../paths.ts';
import { writeInside } from '../write.ts';
import { withReferencesRecorded } from './record-references.ts';

/** Replaces a workflow's file. If it is no longer `baseRevision`, that is a conflict. */
export async function writeIfUnchanged(
  root: string,
  file: string,
  workflow: Workflow,
  baseRevision: string,
): Promise<FileVersion> {
  const path = resolveInside(root, file);
  function readUnchanged(): Buffer | undefined {
    const bytes = existsSync(path) ? readFileSync(path) : undefined;
    assertUnchanged(file, bytes && shortDigest(bytes), baseRevision);
    return bytes;
  }
  const text = fileText(workflow, readUnchanged());
  // Git and text editors do not take our lock, so the file is read once more at the last moment.
  await writeInside(root, file, text, readUnchanged);
  return { file, revision: shortDigest(text) };
}

/**
 * Serializes a workflow with the indentation, line ends and byte-order mark of the file that it replaces. Throws if it
 * is over a limit.
 */
export function fileText(workflow: Workflow, replaced?: Buffer): string {
  const old = replaced ? decodeText(replaced) : '';
  // The first indented key of the old file is one level deep, so it shows what one level looks like.
  const indent = /^([ \t]{1,8})"/m.exec(old)?.[1] ?? '  ';
  // A `{{steps.NAME}}` that is new since the earlier file gets its step's id recorded in `refersTo`, so that a git merge
  // cannot point it at another step. A new file has no earlier one to compare with.
  const recorded = replaced ? withReferencesRecorded(workflow, old) : workflow;
  // `textToStore` indents each level by two spaces.
  const reindented = textToStore(recorded).replace(/(?<=\n) +/g, (spaces) => indent.repeat(spaces.length / 2));
  const text = old.includes('\r\n') ? reindented.replaceAll('\n', '\r\n') : reindented;
  const hadByteOrderMark = replaced?.toString('utf8', 0, 3) === '\uFEFF';
  return withinFileSize(hadByteOrderMark ? `\uFEFF${text}` : text);
}
