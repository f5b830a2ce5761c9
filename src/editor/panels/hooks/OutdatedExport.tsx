import { type ReactNode, useEffect, useState } from 'react';
import { backend } from '../../backend/backend.ts';
import { loadNowAndOnFocus } from '../../backend/timing.ts';
import { useCalled } from '../../store/called.ts';
import { useDocument } from '../../store/document.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';

/** Warns that the written export is out of date. Runs follow that export, so they do not have the latest hooks. */
export function OutdatedExport(): ReactNode {
  const workflow = useSettledWorkflow();
  const file = useDocument(({ path }) => path);
  const called = useCalled();
  const [isOutdated, setOutdated] = useState(false);
  useEffect(() => {
    const { local } = backend;
    if (!local) return;
    return loadNowAndOnFocus(
      // The editor already reports a server that is down, and errors in the workflow.
      () => local.exports.outdated({ workflow, file }).catch(() => undefined),
      (reply) => {
        if (reply) setOutdated(reply.isOutdated);
      },
    );
    // `called` is a dependency because the export includes the steps of the called workflows.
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
