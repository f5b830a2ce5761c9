import type { ReactNode } from 'react';
import { useShallow } from 'zustand/shallow';
import type { McpAction } from '../../../workflow/mcp/action.ts';
import { type ActionUse, updateUse } from '../../../workflow/mcp/uses.ts';
import DriftNotice, { acceptLive } from '../../servers/DriftNotice.tsx';
import { usesText } from '../../servers/display.ts';
import { liveDrift } from '../../servers/health.ts';
import { useServers } from '../../servers/store.ts';
import { applyEdit } from '../../store/document.ts';
import { openDialog, revealNode, showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Disclosure } from '../../ui/Field.tsx';
import { toastError } from '../../ui/notices.ts';

const MAX_LISTED = 20;

function update(uses: ActionUse[], actions: McpAction[]): void {
  applyEdit((workflow) =>
    uses.reduce((result, { place, action }, index) => updateUse(result, place, actions[index] ?? action), workflow),
  );
}

function edit({ place: { nodeId, flowId } }: ActionUse): void {
  if (nodeId === undefined) {
    showPanel('hooks');
    return;
  }
  revealNode(nodeId, flowId);
  openDialog({ name: 'mcpStep', nodeId });
}

/** The steps and hooks whose snapshot differs from the live server. */
export function ChangedUses({ uses }: { uses: ActionUse[] }): ReactNode {
  const changed = useServers(
    useShallow((state) => uses.filter(({ action }) => liveDrift(state, action)?.changes.length)),
  );
  const updatable = changed.filter(({ action }) => liveDrift(useServers.getState(), action)?.status !== 'missing');
  if (changed.length === 0) return null;

  function updateAll(): void {
    acceptLive(updatable.map(({ action }) => action)).then((actions) => update(updatable, actions), toastError);
  }

  return (
    <Disclosure open title={`The server has changed for ${usesText(changed)}`}>
      {changed.slice(0, MAX_LISTED).map((use) => (
        <DriftNotice
          key={JSON.stringify(use.place)}
          heading={use.title}
          action={use.action}
          onUpdate={(action) => update([use], [action])}
          onChooseTool={() => edit(use)}
        />
      ))}
      {changed.length > MAX_LISTED && <p>And {usesText(changed.slice(MAX_LISTED))} more.</p>}
      {updatable.length > 1 && <Button onClick={updateAll}>Update {usesText(updatable)}</Button>}
    </Disclosure>
  );
}
