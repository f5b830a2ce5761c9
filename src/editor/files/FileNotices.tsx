import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { StoredWorkflow } from '../../server/contract.ts';
import { backend } from '../backend/backend.ts';
import { useDocument } from '../store/document.ts';
import { IconButton } from '../ui/Button.tsx';
import { counted, timeAgo } from '../ui/format.ts';
import { showFileDialog } from './actions.ts';
import * as choices from './choices.ts';
import type { StoredDraft } from './drafts.ts';
import { ConflictButton, MergeButton, UnfinishedMergeNotice } from './MergeButton.tsx';
import { Notice, NoticeButton } from './Notice.tsx';
import { StorageNotice } from './StorageNotice.tsx';
import { type FileSession, type ReadReport, type SaveProblem, useSession } from './session.ts';

/**
 * Whatever the user must know or decide about the open workflow's file. A problem with saving takes the place of the
 * notices about the file's origin and an unfinished git merge.
 */
export function FileNotices(): ReactNode {
  const { session } = useSession();
  if (!session) return null;
  const { saveProblem, offer, file, revision } = session;
  return (
    <section aria-label="File notices">
      {backend.browser?.isPersistent === false && <StorageNotice />}
      {saveProblem ? <SaveProblemNotice saveProblem={saveProblem} file={file} /> : <OriginNotice session={session} />}
      {/* The key keeps one file's merge from being shown for the next file. */}
      {!saveProblem && <UnfinishedMergeNotice key={file} file={file} />}
      {offer && <DraftNotice draft={offer} outdated={offer.baseRevision !== revision} />}
    </section>
  );
}

function SaveProblemNotice({ saveProblem, file }: { saveProblem: SaveProblem; file: string }): ReactNode {
  switch (saveProblem.kind) {
    case 'changed':
      return (
        <Notice
          tone="warning"
          title="The file changed while you were editing."
          text="Nothing is saved until you choose."
        >
          <MergeEdits theirs={saveProblem.theirs} />
          <NoticeButton run={choices.keepBoth}>Keep both</NoticeButton>
          <NoticeButton run={() => choices.keepMine(saveProblem.theirs)}>Overwrite with mine</NoticeButton>
          <NoticeButton run={() => choices.keepTheirs(saveProblem.theirs)}>Use the file’s version</NoticeButton>
        </Notice>
      );
    case 'gone':
      return (
        <Notice tone="warning" title={`${file} was moved or deleted.`} text="What you see here is not saved.">
          <NoticeButton run={choices.saveIntoProject} primary>
            Save it again
          </NoticeButton>
        </Notice>
      );
    case 'unreadable':
      return (
        <Notice tone="warning" title="The file is left alone until it can be read." text={saveProblem.message}>
          <ConflictButton file={file} />
          <NoticeButton run={choices.keepBoth}>Save mine as a copy</NoticeButton>
        </Notice>
      );
    case 'unsaved':
      return (
        <Notice
          tone="danger"
          title="Cannot save."
          text={`${saveProblem.message} Your edits are kept in this ${backend.browser ? 'tab' : 'browser'}, and are saved as soon as they can be.`}
        >
          <NoticeButton run={choices.downloadWorkflow}>Download a copy</NoticeButton>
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

function DraftNotice({ draft, outdated }: { draft: StoredDraft; outdated: boolean }): ReactNode {
  return (
    <Notice
      tone="warning"
      title={`This browser kept unsaved edits from ${timeAgo(draft.at)}.`}
      text={outdated ? 'The file has changed since, so restoring merges the two.' : ''}
    >
      <NoticeButton run={() => choices.restoreDraft(draft)} primary>
        Restore
      </NoticeButton>
      <NoticeButton run={() => choices.saveDraftAsCopy(draft)}>Save as a copy</NoticeButton>
      <NoticeButton run={() => choices.discardDraft(draft)}>Discard</NoticeButton>
    </Notice>
  );
}

/** Says that the file was migrated or repaired on reading, or is an original that is never changed. */
function OriginNotice({ session: { file, savable, report } }: { session: FileSession }): ReactNode {
  const [dismissedReport, setDismissedReport] = useState<ReadReport>();
  const { migrated, repairs, shellHooks } = report;
  const isOriginal = !savable;
  const hasSomethingToSay = isOriginal || migrated || repairs.length > 0;
  if (dismissedReport === report || !hasSomethingToSay) return null;
  const sentences: string[] = [];
  if (repairs.length > 0) sentences.push(`Reading it made ${counted(repairs.length, 'change')}.`);
  if (shellHooks.length > 0) sentences.push(`It holds ${counted(shellHooks.length, 'shell hook')}.`);
  if (isOriginal) sentences.push('Your first edit saves a copy in .runsheet/workflows.');
  const howItWasRead = migrated ? 'This workflow was read from an older format.' : 'This workflow needed repair.';
  return (
    <Notice tone="accent" title={isOriginal ? `${file} is never changed.` : howItWasRead} text={sentences.join(' ')}>
      <NoticeButton run={() => showFileDialog({ name: 'report', reports: [{ report, source: file }] })}>
        Import report
      </NoticeButton>
      {isOriginal && <NoticeButton run={choices.saveIntoProject}>Save a copy now</NoticeButton>}
      <IconButton icon={X} label="Hide this notice" size="small" onClick={() => setDismissedReport(report)} />
    </Notice>
  );
}
