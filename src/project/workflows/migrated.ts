import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, parse, resolve } from 'node:path';
import type { ReadResult } from '../../import/index.ts';
import { MARKDOWN_FILE_NAME } from '../../import/is-markdown.ts';
import { fileWithSameName } from '../../storage/workflows.ts';
import { serializeWorkflow, type Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { withFolderLock } from '../lock.ts';
import { projectPath } from '../paths.ts';
import { writeInside } from '../write.ts';
import { WORKFLOWS_FOLDER } from './folder.ts';
import { DiskStorage } from './storage.ts';
import { keepInTrash } from './trash.ts';

const IN_OLDER_FOLDER = /[\\/]\.vscode[\\/]workflows[\\/]/i;

/** Whether the path is in `.vscode/workflows`, as it is written or through a link. */
function isAmongOriginals(path: string): boolean {
  return IN_OLDER_FOLDER.test(resolve(path)) || IN_OLDER_FOLDER.test(throughLinks(resolve(path)));
}

/** Runsheet never writes a Nexus file or one in `.vscode/workflows`, and changes the project's copy instead. */
export function isOriginal(path: string, repairs: ReadResult['repairs']): boolean {
  return isAmongOriginals(path) || repairs.some(({ code }) => code === 'NEXUS_CONVERTED');
}

export interface MigrationOutcome {
  /** Where the file that it replaced is kept. */
  backup?: string;
  /** The file of another of the project's workflows that has its name. */
  namesake?: string;
}

/** `target` is `path` with its links resolved. */
function assertMayWrite(path: string, target: string): void {
  if (isAmongOriginals(path)) {
    throw new UserError(
      'invalid',
      `${path} is in .vscode/workflows, which Runsheet never writes. Use -o .runsheet/workflows/${basename(path)}.`,
    );
  }
  if (MARKDOWN_FILE_NAME.test(target)) {
    throw new UserError(
      'invalid',
      `${path} is markdown, which migrate never writes. Give -o a name that ends in .json.`,
    );
  }
  if (existsSync(path) && !statSync(path).isFile()) {
    throw new UserError(
      'invalid',
      `${path} is not a plain file. Give -o the name of a file, or leave it out to print.`,
    );
  }
}

/**
 * Writes a converted workflow, anywhere but among the originals. An earlier conversion may have been edited since, so
 * a project's workflow that this replaces is kept in its trash. A workflow that is written to a project from an
 * `original` becomes the project's copy of that file.
 */
export async function writeMigrated(path: string, workflow: Workflow, original?: string): Promise<MigrationOutcome> {
  const target = throughLinks(resolve(path));
  assertMayWrite(path, target);
  // This is the project's root if the target is `ROOT/.runsheet/workflows/NAME.json`.
  const root = resolve(target, '../../..');
  const isInProject = dirname(target) === join(root, WORKFLOWS_FOLDER);
  const isCopy = isInProject && original !== undefined;
  const content = isCopy ? { ...workflow, copiedFrom: projectPath(root, resolve(original)) } : workflow;
  const text = serializeWorkflow(content);
  return withFolderLock(dirname(target), path, async () => {
    const backup = isInProject ? await backUpIfDifferent(root, target, text) : undefined;
    // The user may name any path, so the write is not confined to a project.
    const fileSystemRoot = parse(target).root;
    await writeInside(fileSystemRoot, target, text);
    if (!isInProject) return {};
    const namesake = fileWithSameName(new DiskStorage(root), workflow.name, projectPath(root, target));
    return { backup, namesake };
  });
}

/** Copies the file to the trash if `newText` would change it, and returns the path of that copy. */
async function backUpIfDifferent(root: string, path: string, newText: string): Promise<string | undefined> {
  if (!existsSync(path)) return undefined;
  const bytes = readFileSync(path);
  if (bytes.toString() === newText) return undefined;
  return keepInTrash(root, basename(path), bytes);
}

/** Resolves the links in a path, even if its last parts do not exist yet. */
function throughLinks(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(throughLinks(dirname(path)), basename(path));
}
