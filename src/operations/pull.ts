import { resolve } from 'node:path';
import { leftoversOf, type Pull } from '../changes/pull/index.ts';
import { keptOf } from '../changes/pull/units.ts';
import { commandName } from '../export/file-names.ts';
import { commonFiles, entryPath, TARGETS } from '../export/targets.ts';
import { userFolder } from '../project/claude-code/settings.ts';
import { shortDigest } from '../project/digest.ts';
import { isAsWritten, isEditedByHand, lastExported } from '../project/exports/edits.ts';
import { isEmpty, keptIn } from '../project/exports/kept.ts';
import { RecordIndex } from '../project/exports/record-index.ts';
import { type ExportRecord, printRecord, readExported } from '../project/exports/records.ts';
import { withFolderLock } from '../project/lock.ts';
import { projectPath } from '../project/paths.ts';
import { writeInside } from '../project/write.ts';
import { UserError } from '../workflow/errors.ts';
import { compileExport, type ExportRequest } from './export.ts';

export type PullRequest = Pick<ExportRequest, 'workflow' | 'file' | 'target' | 'out'>;

export interface HandEdits extends Pull {
  /** The files that were edited. */
  paths: string[];
  /** Send it back as `reviewed` to settle exactly these edits. */
  fingerprint: string;
}

interface Edited {
  records: RecordIndex;
  recordPath: string;
  record: ExportRecord;
  /** By path: what each of the edited files holds now. */
  texts: Map<string, string>;
}

const folderOf = (root: string, { target, out = root }: PullRequest): string =>
  target === 'claude-user' ? userFolder() : out;

async function findEdited(root: string, request: PullRequest): Promise<Edited | undefined> {
  const { workflow, file, target } = request;
  const out = folderOf(root, request);
  const source = target === 'claude-user' ? resolve(root, file) : projectPath(root, file);
  const records = new RecordIndex(root, out);
  const entry = entryPath(TARGETS[target], commandName(workflow.name));
  const own =
    target === 'claude-plugin' ? records.writersOf(entry) : records.ownOf({ workflow, source, target, files: {} });
  const [recordPath, record] = [...own].find(([, one]) => one.target === target) ?? [];
  if (!recordPath || !record) return undefined;
  // The record of a plugin lists the files of all its workflows.
  const ownPaths = record.members && (await compileExport(root, request)).files.map(({ path }) => path);
  const texts = new Map<string, string>();
  for (const [path, written] of Object.entries(record.files)) {
    if (commonFiles(TARGETS[target]).includes(path) || ownPaths?.includes(path) === false) continue;
    // A plan is made from the workflow alone, and a record has only a digest of a binary file.
    const isText = path.endsWith('.md') || ('text' in written && !path.endsWith('.json'));
    const text = isText ? readExported(out, path) : undefined;
    if (text === undefined || isAsWritten(text, written)) continue;
    if (await isEditedByHand(out, [...records.writersOf(path)], { path, text })) texts.set(path, text);
  }
  return texts.size > 0 ? { records, recordPath, record, texts } : undefined;
}

/** The files of a workflow's export that were edited by hand. */
export const editedFiles = async (root: string, request: PullRequest): Promise<string[]> => [
  ...((await findEdited(root, request))?.texts.keys() ?? []),
];

async function editsIn(_: string, { workflow }: PullRequest, { records, record, texts }: Edited): Promise<HandEdits> {
  const leftovers = [...texts].flatMap(([path, text]) =>
    leftoversOf(path, lastExported(records.out, record, path) ?? '', text),
  );
  const sides = { base: workflow, ours: workflow, theirs: workflow };
  return { sides, leftovers, paths: [...texts.keys()], fingerprint: shortDigest(JSON.stringify([...texts])) };
}

/** What the hand edits of one export mean for the workflow, if it has any. Writes nothing. */
export async function findHandEdits(root: string, request: PullRequest): Promise<HandEdits | undefined> {
  const edited = await findEdited(root, request);
  return edited && editsIn(root, request, edited);
}

/**
 * Once the workflow is saved with the edits, this lets the next export replace the files, but for what is left over.
 * `request` is the one that gave the edits.
 */
export async function settleHandEdits(root: string, request: PullRequest, reviewed: string): Promise<void> {
  const out = folderOf(root, request);
  await withFolderLock(out, request.file, async () => {
    const edited = await findEdited(root, request);
    if (!edited) return;
    const { fingerprint, leftovers } = await editsIn(root, request, edited);
    if (fingerprint !== reviewed)
      throw new UserError('conflict', 'The export was edited again meanwhile. Pull once more.');
    const { records, recordPath, record, texts } = edited;
    const [files, kept] = [{ ...record.files }, { ...record.kept }];
    for (const [path, text] of texts) {
      const [earlier, now] = [keptIn(records, path), keptOf(leftovers.filter((one) => one.path === path))];
      const own = { added: [...earlier.added, ...now.added], removed: [...earlier.removed, ...now.removed] };
      files[path] = { text };
      if (!isEmpty(own)) kept[path] = own;
    }
    await writeInside(
      out,
      recordPath,
      printRecord({ ...record, files, theirs: undefined, kept: Object.keys(kept).length > 0 ? kept : undefined }),
    );
  });
}
