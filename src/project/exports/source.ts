import { basename, join } from 'node:path';
import { textIn } from '../../import/decode.ts';
import { isMarkdown } from '../../import/is-markdown.ts';
import { staysInside } from '../../workflow/values.ts';
import { projectPath } from '../paths.ts';
import type { SkillSource } from '../skills.ts';
import { ExportFolders } from './folders.ts';
import { type ExportRecord, readIfPresent, readRecords } from './records.ts';
import { comparable } from './written.ts';

/** A record lists the entry file first. A plugin's has none, as it does not say which workflow a file came from. */
function entryFileOf({ files, members }: ExportRecord): string | undefined {
  return members ? undefined : Object.keys(files)[0];
}

/**
 * If the file is the entry file of an export, returns the file of its workflow, as long as that exists. A file whose
 * place is not known counts only if an export in the project has exactly its text.
 */
export function workflowOfExport(root: string, { bytes, fileName = '', location }: SkillSource): string | undefined {
  const text = textIn(bytes);
  if (text === undefined || !isMarkdown(text, fileName)) return undefined;
  // A file that was uploaded from a browser has no location, so it is recognised by its text instead.
  const path = location === undefined ? undefined : join(location, basename(fileName));
  const isThisFile = (out: string, entry: string): boolean => {
    if (path !== undefined) return projectPath(out, path) === entry;
    return comparable(readIfPresent(out, entry) ?? '') === comparable(text);
  };

  const folders = new ExportFolders(root);
  for (const out of folders.all()) {
    for (const [recordPath, record] of readRecords(out)) {
      const entry = entryFileOf(record);
      if (entry === undefined || !isThisFile(out, entry)) continue;
      const source = folders.recordsIn(out).sourceOf(recordPath);
      // A record can name a workflow outside the project, since all projects share the user's folder.
      if (source !== undefined && staysInside(source)) return source;
    }
  }
  return undefined;
}
