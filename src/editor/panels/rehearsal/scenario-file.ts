import { create } from 'zustand';
import type { Scenario } from '../../../rehearsal/scenario.ts';
import { readScenarios } from '../../../rehearsal/scenario-file.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { backend } from '../../backend/backend.ts';
import { takingTurns } from '../../backend/timing.ts';
import { saveNow } from '../../files/autosave.ts';
import { currentSession, useSession } from '../../files/session.ts';
import { currentWorkflow, useDocument } from '../../store/document.ts';

export interface ScenarioFile {
  path: string;
  text: string;
  scenarios: Scenario[];
  /** The saved workflow, whose names the file uses. */
  namedAfter: Workflow;
}

/** The open workflow's scenarios, or why they cannot be read. Empty until they are first read. */
export const useScenarioFile = create<{ file?: ScenarioFile; failure?: string }>(() => ({}));

const inTurn = takingTurns();

async function read(): Promise<void> {
  const namedAfter = currentSession()?.saved ?? currentWorkflow();
  let where = '';
  try {
    const { path, text } = await backend.scenarios.read({ file: useDocument.getState().path });
    const known = useScenarioFile.getState().file;
    where = `${path}: `;
    const scenarios = known?.text === text ? known.scenarios : readScenarios(text);
    useScenarioFile.setState({ file: { path, text, scenarios, namedAfter } }, true);
  } catch (error) {
    useScenarioFile.setState({ failure: where + messageOf(error) }, true);
  }
}

/** Follows the file, until the returned function is called. */
export function watchScenarioFile(): () => void {
  const refresh = (): void => void inTurn(read);
  const stops = [
    backend.onChange('scenarios', refresh),
    useSession.subscribe(({ session }, { session: before }) => {
      if (session && (session.file !== before?.file || session.revision !== before.revision)) refresh();
    }),
  ];
  refresh();
  return () => {
    for (const stop of stops) stop();
    void inTurn(async () => useScenarioFile.setState({}, true));
  };
}

/** Changes the file as it is on disk now. The workflow is saved first, since that carries its renames into the file. */
export function changeScenarioFile(change: (text: string) => string): Promise<void> {
  const { id } = currentWorkflow();
  return inTurn(async () => {
    const isSaved = await saveNow();
    if (!isSaved || currentWorkflow().id !== id)
      throw new Error('The workflow is not saved, so its scenarios were not changed. Save it first.');
    const file = useDocument.getState().path;
    const { text, revision } = await backend.scenarios.read({ file });
    await backend.scenarios.save({ file, text: change(text), baseRevision: revision });
    await read();
  });
}
