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

async function read(): Promise<void> {
  const savedWorkflow = currentSession()?.saved ?? currentWorkflow();
  let errorPrefix = '';
  try {
    const { path, text } = await backend.scenarios.read({ file: useDocument.getState().path });
    const previous = useScenarioFile.getState().file;
    // The file has been read, so any error from here on is about its text, and should name the file.
    errorPrefix = `${path}: `;
    const scenarios = previous?.text === text ? previous.scenarios : readScenarios(text);
    useScenarioFile.setState({ file: { path, text, scenarios, savedWorkflow } }, true);
  } catch (error) {
    useScenarioFile.setState({ readError: errorPrefix + messageOf(error) }, true);
  }
}

/** Reads the file again whenever it changes, until the returned function is called. */
export function watchScenarioFile(): () => void {
  const refresh = (): void => void enqueue(read);
  const stops = [
    backend.onChange('scenarios', refresh),
    useSession.subscribe(({ session }, { session: before }) => {
      const isSameVersion = session?.file === before?.file && session?.revision === before?.revision;
      if (session && !isSameVersion) refresh();
    }),
  ];
  refresh();
  return () => {
    for (const stop of stops) stop();
    // Clearing is queued, so that a read that is still under way cannot fill the store again afterwards.
    void enqueue(async () => useScenarioFile.setState({}, true));
  };
}

/** Changes the file as it is on disk now. The workflow is saved first, since saving applies its renames to the file. */
export function changeScenarioFile(change: (text: string) => string): Promise<void> {
  const { id } = currentWorkflow();
  return enqueue(async () => {
    const isSaved = await saveNow();
    if (!isSaved || currentWorkflow().id !== id)
      throw new Error('The workflow is not saved, so its scenarios were not changed. Save it first.');
    const file = useDocument.getState().path;
    const { text, revision } = await backend.scenarios.read({ file });
    await backend.scenarios.save({ file, text: change(text), baseRevision: revision });
    await read();
  });
}
