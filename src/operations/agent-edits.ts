// The agent API and the editor are separate processes. A note in the data folder tells the editor who saved a revision.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { writeData } from '../project/data-folder.ts';
import { dataPath } from '../project/data-path.ts';
import { shortDigest } from '../project/digest.ts';
import { realFolder } from '../project/paths.ts';
import type { AgentEdit } from '../project/workflows/open.ts';
import type { FileVersion, SaveRequest } from '../storage/workflows.ts';
import { saveDocument } from './workflows.ts';

interface Note extends AgentEdit {
  /** The revision that the agent saved, or else `SAVING` or `FAILED`. */
  revision: string;
}

/** The note while the file is being written. The editor may see the new file before its revision is known here. */
const SAVING = 'saving';
const FAILED = 'failed';
/** A file that was written this much later than its note came from elsewhere. */
const MAX_DELAY_MS = 5000;

const notePath = (root: string, file: string): string =>
  dataPath('agent-edits', shortDigest(join(realFolder(root), file)));

function writeNote(root: string, { file, baseRevision, renamedVariables = [] }: SaveRequest, revision: string): void {
  const note: Note = { revision, baseRevision, renamedVariables };
  try {
    writeData(notePath(root, file), JSON.stringify(note));
  } catch {
    // The edit matters more than its note. The editor then says only that the file has changed.
  }
}

/** Saves a workflow, and leaves a note from which an open editor learns that an agent made the change. */
export async function saveAgentEdit(root: string, request: SaveRequest): Promise<FileVersion> {
  writeNote(root, request, SAVING);
  try {
    const saved = await saveDocument(root, request);
    writeNote(root, request, saved.revision);
    return saved;
  } catch (error) {
    writeNote(root, request, FAILED);
    throw error;
  }
}

/** Returns undefined unless the agent API wrote this revision of the file. */
export function agentEditOf(root: string, version: FileVersion): AgentEdit | undefined {
  try {
    const path = notePath(root, version.file);
    const { revision, ...edit }: Note = JSON.parse(readFileSync(path, 'utf8'));
    const fileWrittenAfterNoteMs = statSync(join(root, version.file)).mtimeMs - statSync(path).mtimeMs;
    // While the agent is still saving, the note has no revision yet, so the file is taken to be its work.
    const isOfThisVersion = revision === version.revision || revision === SAVING;
    // The same text may come back long after the agent saved it, as with a git checkout.
    const isWrittenWithNote = fileWrittenAfterNoteMs < MAX_DELAY_MS;
    return isOfThisVersion && isWrittenWithNote ? edit : undefined;
  } catch {
    // There is no readable note, or the file is gone.
    return undefined;
  }
}
