// Secrets that were typed into a workflow. The workflow's file holds a mark for each, and the data folder its value.
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { WITHHELD_MARK, WITHHELD_PREFIX } from '../secrets/find.ts';
import { mapTexts, replaceSecrets } from '../secrets/json.ts';
import type { Workflow } from '../workflow/document.ts';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';
import { secretsIn } from '../workflow/secrets.ts';
import { writeData } from './data-folder.ts';
import { dataPath } from './data-path.ts';
import { statsOf } from './paths.ts';
import { jsonFilesIn, WORKFLOWS_FOLDER } from './workflows/folder.ts';

const FOLDER = 'withheld';

const isMark = (text: string): boolean => text.match(WITHHELD_MARK)?.[0] === text;

/** The values, by their marks. */
function withheldValues(): Map<string, string> {
  const names = statsOf(dataPath(FOLDER))?.isDirectory() ? readdirSync(dataPath(FOLDER)) : [];
  // The folder may also hold the temporary file of a write.
  const marks = names.filter(isMark);
  return new Map(marks.map((mark) => [mark, readFileSync(dataPath(FOLDER, mark), 'utf8')]));
}

/** The marks of withheld secrets in a workflow file. A folder, or a file too large to open as a workflow, has none. */
function marksIn(path: string): string[] {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return [];
    return readFileSync(path, 'utf8').match(WITHHELD_MARK) ?? [];
  } catch {
    // A workflow that cannot be read is reported where it is listed, and must not stop work on the others.
    return [];
  }
}

/**
 * The values whose marks the project's workflows hold now. The others no longer count as secrets: they include every
 * false alarm, and each stage of a value that was typed slowly.
 */
export function withheldInProject(root: string): string[] {
  const values = withheldValues();
  if (values.size === 0) return [];
  const marks = jsonFilesIn(root, WORKFLOWS_FOLDER).flatMap((file) => marksIn(join(root, file)));
  return marks.flatMap((mark) => values.get(mark) ?? []);
}

/** The workflow with a mark for each secret. A value is stored before its mark is used, so nothing typed is lost. */
export function withhold(workflow: Workflow, known: readonly string[]): Workflow {
  const secrets = secretsIn(workflow, known);
  if (secrets.length === 0) return workflow;
  const marksByValue = new Map(Array.from(withheldValues(), ([mark, value]) => [value, mark]));
  return replaceSecrets(workflow, secrets, (value) => {
    let mark = marksByValue.get(value);
    if (!mark) {
      // The mark is random, because a digest would let whoever reads the file test guesses of a password.
      mark = WITHHELD_PREFIX + randomBytes(6).toString('hex');
      writeData(dataPath(FOLDER, mark), value);
      marksByValue.set(value, mark);
    }
    return mark;
  });
}

/** The workflow as it was typed. A mark from another computer stays. */
export function restoreWithheld(workflow: Workflow): Workflow {
  const values = withheldValues();
  if (values.size === 0) return workflow;
  return mapTexts(workflow, (text) => text.replace(WITHHELD_MARK, (mark) => values.get(mark) ?? mark));
}
