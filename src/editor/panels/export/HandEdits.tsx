import { type ReactNode, useEffect, useState } from 'react';
import { fileName } from '../../../export/file-names.ts';
import type { Input, Reply } from '../../../server/contract.ts';
import { localApp } from '../../backend/backend.ts';
import { nowAndOnFocus } from '../../backend/timing.ts';
import { useDocument } from '../../store/document.ts';
import { dialogOnDemand } from '../../store/on-demand.tsx';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { toastError } from '../../ui/notices.ts';
import styles from './ExportPanel.module.css';

const PullDialog = dialogOnDemand(() => import('./PullDialog.tsx'));

type PullRequest = Input<'POST exports/edited'>;
type Edits = NonNullable<Reply<'POST exports/edits'>['edits']>;

/** Says that the export was edited by hand. It asks again on return to the window, since that happens elsewhere. */
export function HandEdits({ target, plugin }: Pick<PullRequest, 'target' | 'plugin'>): ReactNode {
  const file = useDocument(({ path }) => path);
  const [paths, setPaths] = useState<string[]>([]);
  const [review, setReview] = useState<{ request: PullRequest; edits: Edits }>();
  const requestNow = (): PullRequest => ({ workflow: useDocument.getState().workflow, file, target, plugin });

  useEffect(() => {
    const asking = new AbortController();
    const stop = nowAndOnFocus(() =>
      localApp()
        .exports.edited(requestNow(), { signal: asking.signal })
        // Writing the export says what is wrong with its folder, and the editor says when the server is away.
        .then(
          (reply) => setPaths(reply.paths),
          () => asking.signal.aborted || setPaths([]),
        ),
    );
    return () => {
      asking.abort();
      stop();
    };
  }, [file, target, plugin?.folder, review]);

  async function open(): Promise<void> {
    const request = requestNow();
    const { edits } = await localApp().exports.edits(request);
    if (edits) setReview({ request, edits });
    else setPaths([]);
  }

  return (
    <>
      {paths.length > 0 && (
        <Callout tone="warning">
          <div className={styles.edited}>
            <span title={paths.join('\n')}>
              {paths.length === 1 ? `${fileName(paths.join())} was` : `${paths.length} files were`} edited by hand.
            </span>
            <Button size="small" onClick={() => open().catch(toastError)}>
              Review edits
            </Button>
          </div>
        </Callout>
      )}
      {review && <PullDialog {...review} onClose={() => setReview(undefined)} />}
    </>
  );
}
