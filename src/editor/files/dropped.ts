import { UserError } from '../../workflow/errors.ts';
import { workflowsOfProject } from './dropped-project.ts';
import { entriesIn, fileNamedByPath, isFile, isFolder } from './entries.ts';
import { type Importable, importablesAmong } from './importable.ts';

const MAX_FILES = 1000;

/** What becomes a workflow among dropped files and folders. A project gives only its own workflows. */
export async function importablesIn(dropped: FileSystemEntry[]): Promise<Importable[]> {
  const fromProjects: Importable[] = [];
  const others: FileSystemEntry[] = [];
  for (const entry of dropped) {
    const workflows = await workflowsOfProject(entry);
    if (workflows.length > 0) fromProjects.push(...workflows);
    else others.push(entry);
  }
  return [...fromProjects, ...importablesAmong(await filesIn(others))];
}

/** The files among these entries, including those inside folders. */
async function filesIn(topEntries: FileSystemEntry[]): Promise<File[]> {
  const entries = [...topEntries];
  const found: File[] = [];
  // The loop also visits the entries that it appends.
  for (const entry of entries) {
    if (entries.length > MAX_FILES) {
      throw new UserError('invalid', "That is over 1,000 files. Drop the folder of one skill, or a project's .claude.");
    }
    if (isFolder(entry)) entries.push(...(await entriesIn(entry)));
    if (isFile(entry)) found.push(await fileNamedByPath(entry));
  }
  return found;
}
