import type { ReactNode } from 'react';
import { backend } from '../backend/backend.ts';
import { toast, toastError } from '../ui/notices.ts';
import { downloadArchive } from '../ui/transfer.ts';
import { showFileDialog } from './actions.ts';
import { saveNow } from './autosave.ts';
import { downloadWorkflow } from './choices.ts';
import { Notice, NoticeButton } from './Notice.tsx';
import { hasUnsavedEdits } from './session.ts';

/**
 * Downloads every workflow of this browser with its scenarios and attached files, as an archive to unpack in a project.
 * Only the static build offers this.
 */
export async function downloadAll(): Promise<void> {
  const { browser } = backend;
  if (!browser) return;
  try {
    await saveNow();
    // If the save failed, the archive lacks the latest edits, so the open workflow is also downloaded on its own.
    if (hasUnsavedEdits()) await downloadWorkflow();
    const { filesToArchive } = await import('./project-archive.ts');
    const files = await filesToArchive(browser);
    if (files.length > 0) await downloadArchive('runsheet-workflows', files);
    else toast('There is no workflow to download yet.');
  } catch (error) {
    toastError(error);
  }
}

/** Says where the static build keeps workflows, or that it cannot keep them. */
export function StorageNotice(): ReactNode {
  const download = <NoticeButton run={downloadAll}>Download all</NoticeButton>;
  return backend.browser?.isPersistent ? (
    <Notice tone="accent" title="Workflows stay in this browser." text="Clearing this site’s data deletes them.">
      {download}
      <NoticeButton run={() => showFileDialog({ name: 'localApp' })}>Run locally…</NoticeButton>
    </Notice>
  ) : (
    <Notice
      tone="warning"
      title="This browser blocks storage, so workflows last only until you close or reload this tab."
      text="Download them, or allow this site to keep data."
    >
      {download}
    </Notice>
  );
}
