import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { StoredWorkflow } from '../../server/contract.ts';
import { backend } from '../backend/backend.ts';
import { useDocument } from '../store/document.ts';
import { IconButton } from '../ui/Button.tsx';
import { counted, timeAgo } from '../ui/format.ts';
import { showFileDialog } from './actions.ts';
import * as choices from './choices.ts';
import type { Draft } from './drafts.ts';
import { ConflictButton, MergeButton, UnfinishedMergeNotice } from './MergeButton.tsx';
import { Choice, Notice } from './Notice.tsx';
import { StorageNotice } from './StorageNotice.tsx';
import { type Report, type Session, type Trouble, useSession } from './session.ts';

/** Whatever the user must know or decide about the open workflow's file. */
export function FileNotices(): ReactNode {
  const { session } = useSession();
  if (!session) return null;
  const { trouble, offer, file, revision } = session;
  return (
    <section aria-label="File notices">
      {backend.browser?.isLasting === false && <StorageNotice />}
      {trouble ? <TroubleNotice trouble={trouble} file={file} /> : <OriginNotice session={session} />}
      {!trouble && <UnfinishedMergeNotice key={file} file={file} />}
      {offer && <DraftNotice draft={offer} outdated={offer.baseRevision !== revision} />}
    </section>
  );
}

function TroubleNotice({ trouble, file }: { trouble: Trouble; file: string }): ReactNode {
  switch (trouble.kind) {
    case 'changed':
      return (
        <Notice
          tone="warning"
          title="The file changed while you were editing."
          text="Nothing is saved until you choose."
        >
          <MergeEdits theirs={trouble.theirs} />
          <Choice run={choices.keepBoth}>Keep both</Choice>
          <Choice run={() => choices.keepMine(trouble.theirs)}>Overwrite with mine</Choice>
          <Choice run={() => choices.keepTheirs(trouble.theirs)}>Use the file’s version</Choice>
        </Notice>
      );
    case 'gone':
      return (
        <Notice tone="warning" title={`${file} was moved or deleted.`} text="What you see here is not saved.">
          <Choice run={choices.saveIntoProject} primary>
            Save it again
          </Choice>
        </Notice>
      );
    case 'unreadable':
      return (
        <Notice tone="warning" title="The file is left alone until it can be read." text={trouble.message}>
          <ConflictButton file={file} />
          <Choice run={choices.keepBoth}>Save mine as a copy</Choice>
        </Notice>
      );
    case 'unsaved':
      return (
        <Notice
          tone="danger"
          title="Cannot save."
          text={`${trouble.message} Your edits are kept in this ${backend.browser ? 'tab' : 'browser'}, and are saved as soon as they can be.`}
        >
          <Choice run={choices.downloadWorkflow}>Download a copy</Choice>
        </Notice>
      );
  }
}

function MergeEdits({ theirs }: { theirs: StoredWorkflow }): ReactNode {
  const base = useSession(({ session }) => session?.saved);
  const ours = useDocument(({ workflow }) => workflow);
  return (
    <MergeButton
      sides={{ base, ours, theirs: theirs.workflow }}
      titles={{ ours: 'Mine', theirs: 'In the file' }}
      onMerged={(merged) => choices.keepMerged(merged, theirs)}
    />
  );
}

function DraftNotice({ draft, outdated }: { draft: Draft; outdated: boolean }): ReactNode {
  return (
    <Notice
      tone="warning"
      title={`This browser kept unsaved edits from ${timeAgo(draft.at)}.`}
      text={outdated ? 'The file has changed since, so restoring merges the two.' : ''}
    >
      <Choice run={() => choices.restoreDraft(draft)} primary>
        Restore
      </Choice>
      <Choice run={() => choices.saveDraftAsCopy(draft)}>Save as a copy</Choice>
      <Choice run={() => choices.discardDraft(draft)}>Discard</Choice>
    </Notice>
  );
}

function OriginNotice({ session: { file, savable, report } }: { session: Session }): ReactNode {
  const [dismissed, setDismissed] = useState<Report>();
  const { migrated, repairs, shellHooks } = report;
  if (dismissed === report || (savable && !migrated && repairs.length === 0)) return null;
  const findings = [
    repairs.length > 0 && `Reading it made ${counted(repairs.length, 'change')}.`,
    shellHooks.length > 0 && `It holds ${counted(shellHooks.length, 'shell hook')}.`,
    !savable && 'Your first edit saves a copy in .runsheet/workflows.',
  ];
  const origin = migrated ? 'This workflow was read from an older format.' : 'This workflow needed repair.';
  return (
    <Notice
      tone="accent"
      title={savable ? origin : `${file} is never changed.`}
      text={findings.filter(Boolean).join(' ')}
    >
      <Choice run={() => showFileDialog({ name: 'report', reports: [{ report, source: file }] })}>Import report</Choice>
      {!savable && <Choice run={choices.saveIntoProject}>Save a copy now</Choice>}
      <IconButton icon={X} label="Hide this notice" size="small" onClick={() => setDismissed(report)} />
    </Notice>
  );
}
