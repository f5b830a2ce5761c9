import { useEffect } from 'react';
import { create } from 'zustand';
import { type Library, libraryProblems, usesLibrary } from '../../workflow/library.ts';
import { backend } from '../backend/backend.ts';
import { nowAndOnFocus } from '../backend/timing.ts';
import { reportProblems } from '../store/problems.ts';
import { useSettled } from '../store/settled.ts';

const EMPTY_LIBRARY = { skills: [], agents: [] };

const useLibraryStore = create<{ library?: Library }>(() => ({}));

/** Reads the skills and agents on this computer. If that fails, the lists stay as they were. */
function loadLibrary(): void {
  backend.local?.library().then(
    (library) => useLibraryStore.setState({ library }),
    () => undefined,
  );
}

/** The skills and agents that the model may run. Without the server the lists are empty, and names must be typed. */
export function useLibrary(): Pick<Library, 'skills' | 'agents'> {
  useEffect(loadLibrary, []);
  return useLibraryStore(({ library }) => library ?? EMPTY_LIBRARY);
}

/** Reports the steps whose skill or agent Claude Code would not run, until the returned function is called. */
export function watchLibrary(): () => void {
  let isLibraryUsed = false;

  function report(): void {
    const { workflow } = useSettled.getState();
    const { library } = useLibraryStore.getState();
    const wasLibraryUsed = isLibraryUsed;
    isLibraryUsed = usesLibrary(workflow);
    // The library is read once a step names a skill or an agent. Its arrival calls `report` again.
    if (isLibraryUsed && !wasLibraryUsed) loadLibrary();
    reportProblems('library', library && isLibraryUsed ? libraryProblems(workflow, library) : []);
  }

  const stops = [
    useLibraryStore.subscribe(report),
    useSettled.subscribe(report),
    nowAndOnFocus(() => isLibraryUsed && loadLibrary()),
  ];
  report();
  return () => {
    for (const stop of stops) stop();
    reportProblems('library', []);
  };
}
