import { FileWarning } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { backend } from '../backend/backend.ts';
import { Button } from '../ui/Button.tsx';
import { EmptyState } from '../ui/Feedback.tsx';
import { ConflictButton } from './MergeButton.tsx';
import { navigateHome, navigateToCurrentAddress } from './navigation.ts';

/** Shown for a workflow that cannot be opened. It tries again when the file changes. */
export function Unopened({ file, message }: { file: string; message: string }): ReactNode {
  useEffect(() => {
    return backend.onChange('workflows', (changedFile) => {
      const mayBeThisFile = changedFile === undefined || changedFile === file;
      if (mayBeThisFile) void navigateToCurrentAddress();
    });
  }, [file]);
  return (
    <main>
      <h1 className="visually-hidden">Runsheet</h1>
      <EmptyState
        icon={FileWarning}
        title="This workflow cannot be opened"
        action={
          <>
            <ConflictButton file={file} size="normal" startsOpen />
            <Button onClick={navigateHome}>All workflows</Button>
          </>
        }
      >
        {message}
      </EmptyState>
    </main>
  );
}
