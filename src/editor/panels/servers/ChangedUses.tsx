import type { ReactNode } from 'react';
import { updateUse } from '../../../workflow/edits/mcp-actions.ts';
import { acceptDrift } from '../../../workflow/mcp/drift.ts';
import { revealHidden } from '../../../workflow/mcp/server-text.ts';
import type { ActionUse } from '../../../workflow/mcp/uses.ts';
import { groupBy } from '../../../workflow/values.ts';
import { ChangeList, reportUpdate, toneOf } from '../../servers/DriftNotice.tsx';
import { DroppedValues } from '../../servers/DroppedValues.tsx';
import { usesText } from '../../servers/display.ts';
import { liveDrift } from '../../servers/health.ts';
import shared from '../../servers/servers.module.css';
import { type ServersState, useServers } from '../../servers/store.ts';
import { applyEdit } from '../../store/document.ts';
import { openDialog, revealNode, showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { Disclosure } from '../../ui/Field.tsx';
import { confirm } from '../../ui/notices.ts';
import styles from './ServersPanel.module.css';

const MAX_LISTED = 6;

/** Stores each action at its place, as one undo step. Returns false if the edit was refused. */
function applyUpdates(updates: Pick<ActionUse, 'place' | 'action'>[]): boolean {
  const state = useServers.getState();
  return applyEdit((workflow) => {
    let updated = workflow;
    for (const { place, action } of updates) updated = updateUse(updated, place, action, liveDrift(state, action));
    return updated;
  });
}

/** Updates steps and hooks to match their server's current tools. It asks first if that would remove any values. */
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
  const losesValues = updates.some(({ dropped }) => dropped.length > 0);
  if (losesValues && !(await confirm(question))) return;
  if (applyUpdates(updates)) reportUpdate(updates.map(({ action }) => action));
}

/** Opens a step in the wizard, or for a hook the Hooks panel. */
function edit({ place: { nodeId, flowId } }: ActionUse): void {
  if (nodeId === undefined) {
    showPanel('hooks');
    return;
  }
  revealNode(nodeId, flowId);
  openDialog({ name: 'mcpStep', nodeId });
}

/** The steps and hooks whose snapshot differs from the live server. */
export function changedUses(state: ServersState, uses: ActionUse[]): ActionUse[] {
  return uses.filter(({ action }) => liveDrift(state, action)?.changes.length);
}

/** Shows each change once, with all the steps and hooks that it affects. */
export function ChangedUses({ uses }: { uses: ActionUse[] }): ReactNode {
  const state = useServers();
  const changed = changedUses(state, uses);
  if (changed.length === 0) return null;
  // A step or hook whose tool is missing cannot be updated. The user must choose another tool for it.
  const updatable = changed.filter(({ action }) => liveDrift(state, action)?.status !== 'missing');
  const causeOf = ({ action }: ActionUse): string =>
    JSON.stringify([action.toolName, liveDrift(state, action)?.changes]);
  const causes = groupBy(changed, causeOf);
  const hasSeveralUpdates = groupBy(updatable, causeOf).size > 1;

  return (
    <Disclosure open title={`The server has changed for ${usesText(changed)}`}>
      {[...causes].map(([cause, affected]) => (
        <ToolChanges key={cause} uses={affected} />
      ))}
      {hasSeveralUpdates && <Button onClick={() => updateAll(updatable)}>Update all: {usesText(updatable)}</Button>}
    </Disclosure>
  );
}

/** Lists how a tool has changed, and where it is used. All of `uses` have the same tool, and the same changes. */
function ToolChanges({ uses }: { uses: ActionUse[] }): ReactNode {
  const [first] = uses;
  const drift = useServers((state) => first && liveDrift(state, first.action));
  if (!first || !drift) return null;
  const isMissing = drift.status === 'missing';
  // An action names no tool if the agent chooses among the server's tools.
  const heading = first.action.toolName || 'The server’s tools';
  return (
    <Callout tone={toneOf(drift.changes)}>
      <div className={shared.stack}>
        <strong>{revealHidden(heading)}</strong>
        <ChangeList changes={drift.changes} />
        <p className={styles.affected}>
          {isMissing ? 'Choose another tool in' : 'Used in'}
          {uses.slice(0, MAX_LISTED).map((use) => (
            <button key={JSON.stringify(use.place)} type="button" className={shared.link} onClick={() => edit(use)}>
              {use.title}
            </button>
          ))}
          {uses.length > MAX_LISTED && `and ${uses.length - MAX_LISTED} more`}
        </p>
        {!isMissing && (
          <div>
            <Button size="small" onClick={() => updateAll(uses)}>
              Update {usesText(uses)}
            </Button>
          </div>
        )}
      </div>
    </Callout>
  );
}
