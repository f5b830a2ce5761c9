import { FolderInput } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type ExportTarget, TARGETS } from '../../../export/targets.ts';
import type { Reply } from '../../../server/contract.ts';
import { localApp } from '../../backend/backend.ts';
import { useDocument } from '../../store/document.ts';
import { Button } from '../../ui/Button.tsx';
import { toast, toastError } from '../../ui/notices.ts';
import { WriteDialog } from './WriteDialog.tsx';

export function WriteButton({ target, disabled }: { target: ExportTarget; disabled: boolean }): ReactNode {
  const [review, setReview] = useState<Reply<'POST exports'>>();
  const [busy, setBusy] = useState(false);

  /** The server writes only if its plan is still the one that `reviewed` names, and otherwise sends the new plan. */
  async function send(reviewed?: string): Promise<void> {
    if (busy) return;
    setBusy(true);
    try {
      const { workflow, path: file } = useDocument.getState();
      const reply = await localApp().exports.write({ workflow, file, target, reviewed });
      setReview(reply.written ? undefined : reply);
      const next = TARGETS[target].howToRun(reply.name, reply.changes[0]?.path ?? '');
      if (reply.written) toast(`${reviewed ? 'Exported' : 'Already up to date'}. ${next}`, { tone: 'success' });
      else if (reviewed)
        toast('Something changed meanwhile, so nothing was written. Review it again.', { tone: 'warning' });
    } catch (error) {
      toastError(error);
    }
    setBusy(false);
  }

  return (
    <>
      <Button variant="primary" icon={FolderInput} disabled={disabled} onClick={() => send()}>
        Write to project
      </Button>
      {review && (
        <WriteDialog
          key={review.fingerprint}
          review={review}
          busy={busy}
          onWrite={() => send(review.fingerprint)}
          onClose={() => setReview(undefined)}
        />
      )}
    </>
  );
}
