import { type ReactNode, useEffect, useState } from 'react';
import { backend } from '../../backend/backend.ts';
import { nowAndOnFocus } from '../../backend/timing.ts';
import { useCalled } from '../../store/called.ts';
import { useDocument } from '../../store/document.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';

/** Runs follow the written export, so a hook that was changed since does nothing yet. */
export function OutdatedExport(): ReactNode {
  const workflow = useSettledWorkflow();
  const file = useDocument(({ path }) => path);
  const called = useCalled();
  const [isOutdated, setOutdated] = useState(false);
  useEffect(() => {
    let isLatest = true;
    async function check(): Promise<void> {
      // The editor already reports a server that is down, and errors in the workflow.
      const reply = await backend.local?.exports.outdated({ workflow, file }).catch(() => undefined);
      if (isLatest && reply) setOutdated(reply.isOutdated);
    }
    const stop = nowAndOnFocus(check);
    return () => {
      isLatest = false;
      stop();
    };
  }, [workflow, file, called]);
  if (!isOutdated) return null;
  return (
    <Callout tone="warning">
      <div className="stack">
        <p>The written export is out of date. The agent follows it, hooks included, until you export again.</p>
        <div>
          <Button size="small" onClick={() => showPanel('export')}>
            Open Export
          </Button>
        </div>
      </div>
    </Callout>
  );
}
