import { FileText, Pencil } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { Attachment } from '../../workflow/document.ts';
import { backend, localApp } from '../backend/backend.ts';
import { currentWorkflow } from '../store/document.ts';
import { toastError } from '../ui/notices.ts';
import { Picker, type PickerItem } from './Picker.tsx';

/** The path is empty if the user wants to type it. */
export type PickedFile = Pick<Attachment, 'path' | 'as'>;
type OnPick = (file: PickedFile) => void;

const PATH_TO_BE_TYPED: PickedFile = { path: '' };

interface FilePicker {
  pickFile(onPick: OnPick): void;
  /** Render this once. */
  picker: ReactNode;
}

/**
 * Lets the user choose a file to attach. The local app lists the project's files. The static build has no project, so
 * the user chooses a file from their disk, and it is copied into the browser's storage.
 */
export function useFilePicker(): FilePicker {
  const [projectFiles, setProjectFiles] = useState<string[]>();
  const input = useRef<HTMLInputElement>(null);
  const pendingOnPick = useRef<OnPick>(undefined);
  const { browser } = backend;

  function pickFile(onPick: OnPick): void {
    pendingOnPick.current = onPick;
    if (browser) input.current?.click();
    else localApp().files().then(setProjectFiles, toastError);
  }

  function keepChosenFile({ target }: { target: HTMLInputElement }): void {
    const file = target.files?.[0];
    // Reset the input, so that the same file can be chosen again after it has changed.
    target.value = '';
    if (!file) return;
    browser
      ?.keepFile(currentWorkflow().name, file)
      .then((path) => pendingOnPick.current?.({ path, as: file.name }), toastError);
  }

  if (browser) return { pickFile, picker: <input ref={input} type="file" hidden onChange={keepChosenFile} /> };
  const picker = projectFiles && (
    <ProjectFilePicker
      paths={projectFiles}
      onPick={(file) => pendingOnPick.current?.(file)}
      onClose={() => setProjectFiles(undefined)}
    />
  );
  return { pickFile, picker };
}

interface ProjectFilePickerProps {
  paths: string[];
  onPick: OnPick;
  onClose(): void;
}

function ProjectFilePicker({ paths, onPick, onClose }: ProjectFilePickerProps): ReactNode {
  const icon = <FileText />;
  const files = paths.map((path): PickerItem => ({ id: path, icon, title: path, choose: () => onPick({ path }) }));
  const typeAPath: PickerItem = {
    id: 'type',
    icon: <Pencil />,
    title: 'Type a path',
    detail: 'For a file that git ignores, or that is still to be written',
    matchesAll: true,
    choose: () => onPick(PATH_TO_BE_TYPED),
  };
  return (
    <Picker
      title="Choose a file"
      placeholder="Search the project’s files"
      sections={{ 'In the project': files, 'Not listed': [typeAPath] }}
      onClose={onClose}
    />
  );
}
