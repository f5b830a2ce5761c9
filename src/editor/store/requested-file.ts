import { create } from 'zustand';
import { backend } from '../backend/backend.ts';

/** The file of a called workflow, as the backend names it. */
export const fileOfCalled = (name: string): string => `${backend.local ? '.runsheet/workflows/' : ''}${name}.json`;

/** A request to open another workflow, from a part of the editor that may not import the navigation. */
export const useRequestedFile = create<{ file?: string }>(() => ({}));

export const openCalled = (name: string): void => useRequestedFile.setState({ file: fileOfCalled(name) });
