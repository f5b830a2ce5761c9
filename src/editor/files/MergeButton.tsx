import { type ReactNode, useEffect, useState } from 'react';
import type { Reply } from '../../server/contract.ts';
import type { Workflow } from '../../workflow/document.ts';
import { backend } from '../backend/backend.ts';
import { nowAndOnFocus } from '../backend/timing.ts';
import { useMergeQuestion } from '../store/merge-edit.ts';
import { dialogOnDemand } from '../store/on-demand.tsx';
import { Button } from '../ui/Button.tsx';
import { toast, toastError } from '../ui/notices.ts';
import type { ConflictDialogProps } from './ConflictDialog.tsx';
import { Notice } from './Notice.tsx';

const ConflictDialog = dialogOnDemand(() => import('./ConflictDialog.tsx'));

interface ButtonOptions {
  size?: 'normal' | 'small';
  /** Shows the dialog without waiting for a click. */
  startsOpen?: boolean;
}

/** Opens the two versions, with a choice for each conflict. */
export function MergeButton({
  size = 'small',
  startsOpen = false,
  onMerged,
  ...merge
}: Omit<ConflictDialogProps, 'onClose'> & ButtonOptions): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  async function finish(workflow: Workflow): Promise<void> {
    await onMerged(workflow);
    setOpen(false);
  }
  return (
    <>
      <Button size={size} variant="primary" onClick={() => setOpen(true)}>
        Merge…
      </Button>
      {isOpen && <ConflictDialog {...merge} onMerged={finish} onClose={() => setOpen(false)} />}
    </>
  );
}

/** Asks the user to merge an edit that was made to an earlier version of the workflow, in a dialog or in a draft. */
export function MergeQuestionDialog(): ReactNode {
  const { question } = useMergeQuestion();
  if (!question) return null;
  const { sides, titles, answer } = question;
  const cancel = (): void => answer(undefined);
  return <ConflictDialog sides={sides} titles={titles} onMerged={answer} onClose={cancel} />;
}

type UnfinishedMerge = NonNullable<Reply<'GET versions/conflict'>['conflict']>;

/**
 * The git merge of this file that is waiting to be resolved, if any. Checks again when the window gets the focus,
 * since git can stop a merge without changing the file.
 */
function useUnfinishedMerge(file: string, { isUnreadable }: { isUnreadable: boolean }): UnfinishedMerge | undefined {
  const [merge, setMerge] = useState<UnfinishedMerge>();
  // Ask git again after a change to the file only if the file is unreadable or in a merge. Any other file is saved
  // often, and asking each time would be wasted.
  const followsFile = isUnreadable || merge !== undefined;
  useEffect(() => {
    // A failed request shows no merge and no error. If the file cannot be read, the reason is already on the screen.
    const check = (): unknown =>
      backend.local?.versions.conflict({ file }).then(
        (reply) => setMerge(reply.conflict),
        () => setMerge(undefined),
      );
    const stopChecking = nowAndOnFocus(check);
    // An event that names no file means that any file may have changed, including this one.
    const stopFollowing = backend.onChange('workflows', (changedFile = file) => {
      if (followsFile && changedFile === file) check();
    });
    return () => {
      stopChecking();
      stopFollowing();
    };
  }, [file, followsFile]);
  return merge;
}

interface ConflictProps extends ButtonOptions {
  file: string;
}

function GitMergeButton({ file, merge, size, startsOpen }: ConflictProps & { merge: UnfinishedMerge }): ReactNode {
  const save = (workflow: Workflow): Promise<unknown> =>
    backend.workflows
      .save({ file, workflow, baseRevision: merge.revision })
      .then(() => toast(`Merged. Finish with: git add ${file}`, { tone: 'success' }), toastError);
  return (
    <MergeButton
      key={merge.revision}
      sides={merge}
      titles={merge.titles}
      mayLackHandEdits={merge.mayLackHandEdits}
      size={size}
      startsOpen={startsOpen}
      onMerged={save}
    />
  );
}

/** For a file that cannot be read. It shows nothing unless a git merge is the cause. */
export function ConflictButton(props: ConflictProps): ReactNode {
  const merge = useUnfinishedMerge(props.file, { isUnreadable: true });
  return merge && <GitMergeButton {...props} merge={merge} />;
}

/** For a file that looks fine because git left only our side in it. */
export function UnfinishedMergeNotice({ file }: { file: string }): ReactNode {
  const merge = useUnfinishedMerge(file, { isUnreadable: false });
  if (!merge) return null;
  return (
    <Notice
      tone="warning"
      title="git has not finished merging this file."
      text={`It left only the version of ${merge.titles.ours}. Merge ${merge.titles.theirs} into it, or run git add to keep it as it is.`}
    >
      <GitMergeButton file={file} merge={merge} />
    </Notice>
  );
}
