import type { ReactNode } from 'react';
import type { Workflow } from '../../workflow/document.ts';
import { backend, type WorkflowFiles } from '../backend/backend.ts';
import type { ArchivedFile } from '../ui/archive.ts';
import { toast, toastError } from '../ui/notices.ts';
import { downloadArchive } from '../ui/transfer.ts';
import { showFileDialog } from './actions.ts';
import { saveNow } from './autosave.ts';
import { downloadWorkflow } from './choices.ts';
import { Notice, NoticeButton } from './Notice.tsx';
import { hasUnsavedEdits } from './session.ts';

/** The archive is unpacked in a project, and so goes into git. */
async function assertShareable(stored: WorkflowFiles[]): Promise<void> {
  const { assertNoSecrets, assertNoSecretsInScenarios } = await import('../../workflow/secrets.ts');
  const refusalFor = ({ path }: ArchivedFile): string => `Nothing was downloaded, because ${path} holds a secret.`;
  for (const { workflow, scenarios } of stored) {
    const parsed: Workflow = JSON.parse(workflow.content);
    assertNoSecrets(parsed, [], refusalFor(workflow));
    if (scenarios) assertNoSecretsInScenarios(scenarios.content, parsed, refusalFor(scenarios));
  }
}

/** Every workflow of this browser with its scenarios, as an archive to unpack in a project. */
export async function downloadAll(): Promise<void> {
  try {
    await saveNow();
    if (hasUnsavedEdits()) await downloadWorkflow();
    const stored = (await backend.browser?.projectFiles()) ?? [];
    await assertShareable(stored);
    const files = stored.flatMap(({ workflow, scenarios }) => (scenarios ? [workflow, scenarios] : [workflow]));
    if (files.length > 0) await downloadArchive('runsheet-workflows', files);
    else toast('There is no workflow to download yet.');
  } catch (error) {
    toastError(error);
  }
}

/** Where the static build keeps workflows, or that it cannot. */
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
