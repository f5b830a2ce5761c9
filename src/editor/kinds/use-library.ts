import { useEffect } from 'react';
import { create } from 'zustand';
import { type Library, libraryProblems, usesLibrary } from '../../workflow/library.ts';
import { backend } from '../backend/backend.ts';
import { nowAndOnFocus } from '../backend/timing.ts';
import { reportProblems } from '../store/problems.ts';
import { useSettled } from '../store/settled.ts';

const EMPTY_LIBRARY = { skills: [], agents: [] };

const useLibraryStore = create<{ library?: Library }>(() => ({}));

function load(): void {
  backend.local?.library().then(
    (library) => useLibraryStore.setState({ library }),
    () => undefined,
  );
}

/** The skills and agents that the model may run. Without the server the lists are empty, and names must be typed. */
export function useLibrary(): Pick<Library, 'skills' | 'agents'> {
  useEffect(load, []);
  return useLibraryStore(({ library }) => library ?? EMPTY_LIBRARY);
}

/** Reports the steps that Claude Code would not run, until the returned function is called. */
export function watchLibrary(): () => void {
  let isUsed = false;

  function report(): void {
    const { workflow } = useSettled.getState();
    const { library } = useLibraryStore.getState();
    const wasUsed = isUsed;
    isUsed = usesLibrary(workflow);
    if (isUsed && !wasUsed) load();
    reportProblems('library', library && isUsed ? libraryProblems(workflow, library) : []);
  }

  const stops = [
    useLibraryStore.subscribe(report),
    useSettled.subscribe(report),
    nowAndOnFocus(() => isUsed && load()),
  ];
  report();
  return () => {
    for (const stop of stops) stop();
    reportProblems('library', []);
  };
}
