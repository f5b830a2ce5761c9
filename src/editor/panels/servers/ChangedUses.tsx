import type { ReactNode } from 'react';
import { useShallow } from 'zustand/shallow';
import { acceptDrift } from '../../../workflow/mcp/drift.ts';
import { type ActionUse, updateUse } from '../../../workflow/mcp/uses.ts';
import DriftNotice, { reportUpdate } from '../../servers/DriftNotice.tsx';
import { DroppedValues } from '../../servers/DroppedValues.tsx';
import { usesText } from '../../servers/display.ts';
import { liveDrift } from '../../servers/health.ts';
import { useServers } from '../../servers/store.ts';
import { applyEdit } from '../../store/document.ts';
import { openDialog, revealNode, showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Disclosure } from '../../ui/Field.tsx';
import { confirm } from '../../ui/notices.ts';

const MAX_LISTED = 20;

function update(updates: Pick<ActionUse, 'place' | 'action'>[]): boolean {
  const state = useServers.getState();
  return applyEdit((workflow) =>
    updates.reduce((result, { place, action }) => updateUse(result, place, action, liveDrift(state, action)), workflow),
  );
}

async function updateAll(uses: ActionUse[]): Promise<void> {
  const { toolLists } = useServers.getState();
  const updates = uses.map((use) => ({
    ...use,
    ...acceptDrift(use.action, toolLists.get(use.action.serverId)?.tools ?? []),
  }));
  const message = (
    <div className="stack">
      {updates.map(({ place, title, dropped }) => (
        <DroppedValues key={JSON.stringify(place)} heading={title} dropped={dropped} />
      ))}
    </div>
  );
  const question = { title: 'Remove the values that no longer fit?', message, confirmLabel: 'Update', danger: true };
  if (updates.some(({ dropped }) => dropped.length > 0) && !(await confirm(question))) return;
  if (update(updates)) reportUpdate(updates.map(({ action }) => action));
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

  return (
    <Disclosure open title={`The server has changed for ${usesText(changed)}`}>
      {changed.slice(0, MAX_LISTED).map((use) => (
        <DriftNotice
          key={JSON.stringify(use.place)}
          heading={use.title}
          action={use.action}
          onUpdate={(action) => update([{ ...use, action }])}
          onChooseTool={() => edit(use)}
        />
      ))}
      {changed.length > MAX_LISTED && <p>And {usesText(changed.slice(MAX_LISTED))} more.</p>}
      {updatable.length > 1 && <Button onClick={() => updateAll(updatable)}>Update {usesText(updatable)}</Button>}
    </Disclosure>
  );
}
