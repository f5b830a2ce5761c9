// A project may hold any number of files, so only its workflows and the files that belong to them are read.
import { readWorkflow } from '../../import/index.ts';
import { stemOf } from '../../storage/names.ts';
import { sourceOf } from '../../workflow/attachments.ts';
import { UserError } from '../../workflow/errors.ts';
import { entriesIn, fileAt, fileNamedByPath, folderAt, isFile, isFolder } from './entries.ts';
import type { Importable } from './importable.ts';

/** The workflows of a dropped project, or of its `.runsheet` folder. Anything else has none. */
export async function workflowsOfProject(dropped: FileSystemEntry): Promise<Importable[]> {
  if (!isFolder(dropped)) return [];
  // What was dropped lies in a root of its own, which stands in for the project around `.runsheet`.
  const project = dropped.name === '.runsheet' ? dropped.filesystem.root : dropped;
  const folder = await folderAt(project, '.runsheet/workflows');
  if (!folder) return [];
  const entries = (await entriesIn(folder)).filter(isFile).filter(({ name }) => name.endsWith('.json'));
  return Promise.all(entries.map((entry) => withItsFiles(project, entry)));
}

async function withItsFiles(project: FileSystemDirectoryEntry, entry: FileSystemFileEntry): Promise<Importable> {
  const content = await fileNamedByPath(entry);
  const attachedPaths = await attachedPathsOf(content);
  const attached = await Promise.all(attachedPaths.map((path) => fileAt(project, path)));
  const stem = `.runsheet/tests/${stemOf(entry.name)}`;
  const scenarios = (await fileAt(project, `${stem}.yml`)) ?? (await fileAt(project, `${stem}.yaml`));
  return { content, companions: attached.filter((file) => file !== undefined), scenarios };
}

/** A workflow that cannot be read has none. Its import then says why. */
async function attachedPathsOf(content: File): Promise<string[]> {
  const bytes = new Uint8Array(await content.arrayBuffer());
  try {
    const { attachments = [] } = readWorkflow(bytes).workflow;
    return attachments.map(sourceOf);
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}
