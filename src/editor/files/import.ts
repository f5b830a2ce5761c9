import { pathBeside } from '../../export/file-names.ts';
import { decodeText } from '../../import/decode.ts';
import type { Reply } from '../../server/contract.ts';
import { isLink } from '../../storage/link-mark.ts';
import { stemOf } from '../../storage/names.ts';
import { withCallsRedirected } from '../../workflow/edits/callers.ts';
import { messageOf, UserError } from '../../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../../workflow/limits.ts';
import { backend } from '../backend/backend.ts';
import { type SourceReport, showFileDialog } from './actions.ts';
import { importablesIn } from './dropped.ts';
import { type Importable, importablesAmong } from './importable.ts';
import { navigate, navigateHome } from './navigation.ts';
import { reportOf } from './session.ts';

type Imported = Reply<'POST workflows/import'>;

const NOTHING_FOUND =
  "There is no skill, command or workflow in that folder. For a project's skills and commands, drop .claude itself.";

/** Imports files or pasted text. */
export function importContents(contents: Blob[]): Promise<void> {
  return importAll(importablesAmong(contents));
}

/** Imports dropped files and folders. */
export async function importEntries(entries: FileSystemEntry[]): Promise<void> {
  await importAll(await importablesIn(entries));
}

/** Shows a report or an error for each. A single workflow is opened, and several are listed on the home page. */
async function importAll(importables: Importable[]): Promise<void> {
  const reports: SourceReport[] = [];
  const failures: string[] = [];
  if (importables.length === 0) failures.push(NOTHING_FOUND);
  const importedBySource = new Map<string, Imported>();
  for (const { content, companions, scenarios } of importables) {
    const source = content instanceof File ? content.name : 'The pasted text';
    try {
      const imported = await importOne(content, source, companions);
      importedBySource.set(source, imported);
      reports.push({ source, report: reportOf(imported) });
      if (scenarios) await importScenarios(scenarios, imported.file);
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  try {
    await redirectCalls(importedBySource);
    const [first] = importedBySource.values();
    if (first) await (importables.length === 1 ? navigate(first.file) : navigateHome());
  } catch (error) {
    failures.push(messageOf(error));
  }
  const failure = failures.join('\n') || undefined;
  if (reports.length > 0) showFileDialog({ name: 'report', reports, failure });
  else showFileDialog({ name: 'import', failure });
}

/** `source` names the content in an error. `companions` are the attached files and agent files that came with it. */
async function importOne(content: Blob, source: string, companions: File[]): Promise<Imported> {
  const others = await Promise.all(
    companions.map(async (file) => ({ path: file.name, base64: await toBase64(file, file.name) })),
  );
  const fileName = content instanceof File ? content.name : undefined;
  // Content without a file name is pasted text, which may be a link.
  const unpacked = fileName ? content : await unpackIfLink(content);
  return backend.workflows.import({ base64: await toBase64(unpacked, source), fileName, others });
}

/** An imported workflow may get another file name. Those that came from the same folder must still call it. */
async function redirectCalls(importedBySource: Map<string, Imported>): Promise<void> {
  for (const [source, { file, workflow, revision }] of importedBySource) {
    const redirected = withCallsRedirected(workflow, (name) => {
      const callee = importedBySource.get(pathBeside(source, `${name}.json`));
      return callee && stemOf(callee.file);
    });
    if (redirected !== workflow) await backend.workflows.save({ file, workflow: redirected, baseRevision: revision });
  }
}

/** Gives the new workflow in `file` its scenarios. */
async function importScenarios(scenarios: File, file: string): Promise<void> {
  try {
    const text = decodeText(new Uint8Array(await scenarios.arrayBuffer()));
    const existing = await backend.scenarios.read({ file });
    // A workflow that was deleted by hand may have left its scenarios behind.
    if (existing.text !== '')
      throw new UserError('conflict', `${existing.path} already exists. Combine the two by hand.`);
    await backend.scenarios.save({ file, text, baseRevision: existing.revision });
  } catch (error) {
    throw new UserError('failed', `${scenarios.name} was left out. ${messageOf(error)}`);
  }
}

/** If the pasted text is a link to a workflow, returns the workflow's file. Any other text is returned as it is. */
async function unpackIfLink(pasted: Blob): Promise<Blob> {
  const text = await pasted.text();
  return isLink(text) ? (await import('./linked.ts')).fileOfLink(text) : pasted;
}

function toBase64(content: Blob, source: string): Promise<string> {
  if (content.size > MAX_FILE_BYTES) {
    throw new UserError('invalid', `${source} is over the limit of 20 MB. Split the workflow into smaller ones.`);
  }
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const dataUrl = String(reader.result);
      const base64 = /;base64,(.*)$/.exec(dataUrl)?.[1];
      // For an empty file, some browsers give only `data:`.
      resolve(base64 ?? '');
    };
    reader.onerror = () => reject(new UserError('invalid', `${source} could not be read. Choose a workflow's file.`));
    reader.readAsDataURL(content);
  });
}
