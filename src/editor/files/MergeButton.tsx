import { type ReactNode, useEffect, useState } from 'react';
import type { Reply } from '../../server/contract.ts';
import { backend } from '../backend/backend.ts';
import { dialogOnDemand } from '../store/on-demand.tsx';
import { Button } from '../ui/Button.tsx';
import { toast, toastError } from '../ui/notices.ts';
import type { ClashDialogProps } from './ClashDialog.tsx';

const ClashDialog = dialogOnDemand(() => import('./ClashDialog.tsx'));

/** Opens the two versions, with a choice for each clash. */
export function MergeButton({
  startsOpen = false,
  ...merge
}: Omit<ClashDialogProps, 'onClose'> & { startsOpen?: boolean }): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <>
      <Button size={startsOpen ? undefined : 'small'} variant="primary" onClick={() => setOpen(true)}>
        Merge…
      </Button>
      {isOpen && <ClashDialog {...merge} onClose={() => setOpen(false)} />}
    </>
  );
}

/** The same for a file that holds git's conflict markers. For any other file it is nothing. */
export function ConflictButton({ file, startsOpen }: { file: string; startsOpen?: boolean }): ReactNode {
  const [conflict, setConflict] = useState<Reply<'GET versions/conflict'>['conflict']>();
  useEffect(() => {
    // Why the file cannot be read is already on the screen.
    const ask = (): unknown =>
      backend.local?.versions.conflict({ file }).then(
        (reply) => setConflict(reply.conflict),
        () => setConflict(undefined),
      );
    ask();
    return backend.onChange('workflows', (subject = file) => subject === file && ask());
  }, [file]);
  return (
    conflict && (
      <MergeButton
        key={conflict.revision}
        sides={conflict}
        titles={{ ours: 'Ours', theirs: 'Theirs' }}
        startsOpen={startsOpen}
        onMerged={(workflow) =>
          backend.workflows
            .save({ file, workflow, baseRevision: conflict.revision })
            .then(() => toast(`Merged. Finish with: git add ${file}`, { tone: 'success' }), toastError)
        }
      />
    )
  );
}
