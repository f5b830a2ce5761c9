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

/** Typing changes the workflow many times a second. */
const PAUSE_MS = 300;

type PullRequest = Input<'POST exports/edits'>;
type Edits = NonNullable<Reply<'POST exports/edits'>['edits']>;

/**
 * Says that the export has hand edits that the workflow lacks. It asks again on return to the window, since the file
 * is edited elsewhere, and when the workflow changes, since an undo may take a pulled edit away.
 */
export function HandEdits({ target, plugin }: Pick<PullRequest, 'target' | 'plugin'>): ReactNode {
  const file = useDocument(({ path }) => path);
  const workflow = useDocument((state) => state.workflow);
  const [paths, setPaths] = useState<string[]>([]);
  const [review, setReview] = useState<{ request: PullRequest; edits: Edits }>();
  const requestNow = (): PullRequest => ({ workflow: useDocument.getState().workflow, file, target, plugin });

  useEffect(() => {
    const asking = new AbortController();
    const ask = (): Promise<unknown> =>
      localApp()
        .exports.edits(requestNow(), { signal: asking.signal })
        // Writing the export says what is wrong with its folder, and the editor says when the server is away.
        .then(
          (reply) => setPaths(reply.edits?.paths ?? []),
          () => asking.signal.aborted || setPaths([]),
        );
    let stop: (() => void) | undefined;
    const pause = setTimeout(() => {
      stop = nowAndOnFocus(ask);
    }, PAUSE_MS);
    return () => {
      clearTimeout(pause);
      asking.abort();
      stop?.();
    };
  }, [file, target, plugin?.folder, review, workflow]);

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
