import { FolderInput } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { TARGETS } from '../../../export/targets.ts';
import type { Input, Reply } from '../../../server/contract.ts';
import { localApp } from '../../backend/backend.ts';
import { withLiveStatus } from '../../servers/live-status.ts';
import { useServers } from '../../servers/store.ts';
import { applyEdit, useDocument } from '../../store/document.ts';
import { Button } from '../../ui/Button.tsx';
import { toast, toastError } from '../../ui/notices.ts';
import { WriteDialog } from './WriteDialog.tsx';

interface WriteButtonProps extends Pick<Input<'POST exports'>, 'target' | 'plugin'> {
  disabled: boolean;
  /** Called after each reply from the server, whether or not it wrote the files. */
  onReply(): void;
}

/**
 * Tells the user what a request to write did. If the files have not been reviewed yet and need changes, there is no
 * message, because the review dialog opens.
 */
function reportOutcome(
  reply: Reply<'POST exports'>,
  { target, wasReviewed }: { target: WriteButtonProps['target']; wasReviewed: boolean },
): void {
  if (reply.written) {
    const howToRun = TARGETS[target].howToRun(reply.name, reply.changes[0]?.path ?? '');
    toast(`${wasReviewed ? 'Exported' : 'Already up to date'}. ${howToRun}`, { tone: 'success' });
  } else if (wasReviewed) {
    toast('Something changed meanwhile, so nothing was written. Review it again.', { tone: 'warning' });
  }
}

export function WriteButton({ target, plugin, disabled, onReply }: WriteButtonProps): ReactNode {
  const label = target === 'claude-user' ? 'Write to my skills' : 'Write to project';
  const [review, setReview] = useState<Reply<'POST exports'>>();
  const [busy, setBusy] = useState(false);

  /**
   * Asks the server to write the export. `reviewed` is the fingerprint of the file changes that the user has seen. If
   * the server would now make other changes, it writes nothing and returns those for review.
   */
  async function requestWrite(reviewed?: string): Promise<void> {
    if (busy) return;
    setBusy(true);
    try {
      const { workflow: current, path: file } = useDocument.getState();
      const servers = useServers.getState();
      const workflow = withLiveStatus(servers, current);
      const reply = await localApp().exports.write({ workflow, file, target, plugin, reviewed });
      // The export includes the servers' live status. Store that status in the workflow too, or `export --check` would
      // find the export out of date.
      const hasStatusChanged = workflow !== current;
      if (reply.written && hasStatusChanged) applyEdit((latest) => withLiveStatus(servers, latest));
      onReply();
      setReview(reply.written ? undefined : reply);
      reportOutcome(reply, { target, wasReviewed: reviewed !== undefined });
    } catch (error) {
      toastError(error);
    }
    setBusy(false);
  }

  return (
    <>
      <Button variant="primary" icon={FolderInput} disabled={disabled} onClick={() => requestWrite()}>
        {label}
      </Button>
      {review && (
        <WriteDialog
          key={review.fingerprint}
          title={label}
          review={review}
          busy={busy}
          onWrite={() => requestWrite(review.fingerprint)}
          onClose={() => setReview(undefined)}
        />
      )}
    </>
  );
}
