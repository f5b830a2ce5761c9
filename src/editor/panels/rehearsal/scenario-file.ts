import { create } from 'zustand';
import { readScenarios } from '../../../rehearsal/read-scenarios.ts';
import type { Scenario } from '../../../rehearsal/scenario.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { backend } from '../../backend/backend.ts';
import { createTaskQueue } from '../../backend/timing.ts';
import { saveNow } from '../../files/autosave.ts';
import { currentSession, useSession } from '../../files/session.ts';
import { currentWorkflow, useDocument } from '../../store/document.ts';

export interface LoadedScenarios {
  path: string;
  text: string;
  scenarios: Scenario[];
  /** The saved workflow, whose names the file uses. */
  savedWorkflow: Workflow;
}

/** The open workflow's scenarios, or why they cannot be read. Both are undefined until the first read. */
export const useScenarioFile = create<{ file?: LoadedScenarios; readError?: string }>(() => ({}));

const enqueue = createTaskQueue();

/** Parses the file, unless its text is the same as at the last read. An error names the file. */
function scenariosIn(path: string, text: string): Scenario[] {
  const previous = useScenarioFile.getState().file;
  if (previous?.text === text) return previous.scenarios;
  try {
    return readScenarios(text);
  } catch (error) {
    throw new Error(`${path}: ${messageOf(error)}`, { cause: error });
  }
}

async function loadScenarioFile(): Promise<void> {
  const savedWorkflow = currentSession()?.saved ?? currentWorkflow();
  try {
    const { path, text } = await backend.scenarios.read({ file: useDocument.getState().path });
    const file = { path, text, scenarios: scenariosIn(path, text), savedWorkflow };
    useScenarioFile.setState({ file, readError: undefined });
  } catch (error) {
    useScenarioFile.setState({ file: undefined, readError: messageOf(error) });
  }
}

/** Reads the file now and whenever it may have changed, until the returned function is called. */
export function watchScenarioFile(): () => void {
  const refresh = (): void => void enqueue(loadScenarioFile);
  const stopWatchingFile = backend.onChange('scenarios', refresh);
  // Saving the workflow applies its renames to the scenario file. Another workflow has another scenario file.
  const stopWatchingWorkflow = useSession.subscribe(({ session }, before) => {
    const isSameVersion = session?.file === before.session?.file && session?.revision === before.session?.revision;
    if (session && !isSameVersion) refresh();
  });
  refresh();
  return () => {
    stopWatchingFile();
    stopWatchingWorkflow();
    // Clearing is queued, so that a read that is still under way cannot fill the store again afterwards.
    void enqueue(async () => useScenarioFile.setState({ file: undefined, readError: undefined }));
  };
}

/** Changes the file as it is on disk now. The workflow is saved first, since saving applies its renames to the file. */
export function changeScenarioFile(change: (text: string) => string): Promise<void> {
  const { id } = currentWorkflow();
  return enqueue(async () => {
    const isSaved = await saveNow();
    const isStillOpen = currentWorkflow().id === id;
    if (!isSaved || !isStillOpen) {
      throw new Error('The workflow is not saved, so its scenarios were not changed. Save it first.');
    }
    const file = useDocument.getState().path;
    const { text, revision } = await backend.scenarios.read({ file });
    await backend.scenarios.save({ file, text: change(text), baseRevision: revision });
    await loadScenarioFile();
  });
}
