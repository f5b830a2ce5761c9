import { type ReactNode, useEffect, useState } from 'react';
import { fileName } from '../../../export/file-names.ts';
import type { Input, Reply } from '../../../server/contract.ts';
import { localApp } from '../../backend/backend.ts';
import { nowAndOnFocus } from '../../backend/timing.ts';
import { currentWorkflow, useDocument } from '../../store/document.ts';
import { dialogOnDemand } from '../../store/on-demand.tsx';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { toastError } from '../../ui/notices.ts';
import styles from './ExportPanel.module.css';

const PullDialog = dialogOnDemand(() => import('./PullDialog.tsx'));

/** The check waits for a pause, because typing changes the workflow many times a second. */
const TYPING_PAUSE_MS = 300;

type PullRequest = Input<'POST exports/edits'>;
type Edits = NonNullable<Reply<'POST exports/edits'>['edits']>;

function describeEdited(paths: string[]): string {
  const [only] = paths;
  if (only && paths.length === 1) return `${fileName(only)} was edited by hand.`;
  return `${paths.length} files were edited by hand.`;
}

/**
 * Warns that the export has hand edits that are not in the workflow. Checks again when the window gets the focus, since
 * the file is edited elsewhere, and when the workflow changes, since an undo may remove a pulled edit.
 */
export function HandEdits({ target, plugin }: Pick<PullRequest, 'target' | 'plugin'>): ReactNode {
  const file = useDocument(({ path }) => path);
  const workflow = useDocument((state) => state.workflow);
  const [paths, setPaths] = useState<string[]>([]);
  const [review, setReview] = useState<{ request: PullRequest; edits: Edits }>();
  const requestNow = (): PullRequest => ({ workflow: currentWorkflow(), file, target, plugin });

  useEffect(() => {
    const controller = new AbortController();
    async function check(): Promise<void> {
      try {
        const { edits } = await localApp().exports.edits(requestNow(), { signal: controller.signal });
        setPaths(edits?.paths ?? []);
      } catch {
        // Writing the export reports a bad folder, and the editor reports a server that is down.
        if (!controller.signal.aborted) setPaths([]);
      }
    }
    let stopChecking: (() => void) | undefined;
    const timer = setTimeout(() => {
      stopChecking = nowAndOnFocus(check);
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      controller.abort();
      stopChecking?.();
    };
    // `review` is a dependency so that closing the review dialog checks again.
  }, [file, target, plugin?.folder, review, workflow]);

  async function openReview(): Promise<void> {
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
            <span title={paths.join('\n')}>{describeEdited(paths)}</span>
            <Button size="small" onClick={() => openReview().catch(toastError)}>
              Review edits
            </Button>
          </div>
        </Callout>
      )}
      {review && <PullDialog {...review} onClose={() => setReview(undefined)} />}
    </>
  );
}
