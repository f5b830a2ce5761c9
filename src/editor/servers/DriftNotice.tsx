import { diffWords } from 'diff';
import { type ReactNode, useMemo } from 'react';
import type { McpAction } from '../../workflow/mcp/action.ts';
import { acceptDrift, type DriftChange, remainingFault } from '../../workflow/mcp/drift.ts';
import { revealHidden } from '../../workflow/mcp/server-text.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { type Tone, toast } from '../ui/notices.ts';
import { DroppedValues } from './DroppedValues.tsx';
import { liveDrift } from './health.ts';
import styles from './servers.module.css';
import { useServers, useToolList } from './store.ts';

interface DriftNoticeProps {
  action: McpAction;
  heading?: string;
  /** Receives the action with the live server's snapshot. */
  onUpdate(action: McpAction): void;
  /** Called when the user wants to replace a missing tool. */
  onChooseTool(): void;
}

/** Reports the result of an update. The values that it removes were shown beforehand. */
export function reportUpdate(updated: McpAction[]): void {
  const error = updated.map(remainingFault).find(Boolean);
  toast(error ? `Updated, but not valid yet. ${error}` : 'Updated.', { tone: error ? 'warning' : 'success' });
}

/** Shows how the live server differs from an action's snapshot. Renders nothing if they match or it is unavailable. */
export default function DriftNotice({
  action,
  heading = 'The server has changed since this was set up',
  onUpdate,
  onChooseTool,
}: DriftNoticeProps): ReactNode {
  const drift = useServers((state) => liveDrift(state, action));
  const tools = useToolList(action.serverId)?.tools;
  const update = useMemo(() => {
    if (!tools || !drift || drift.changes.length === 0) return undefined;
    return acceptDrift(action, tools);
  }, [action, tools, drift]);
  if (!drift || !update) return null;

  const applyUpdate = (): void => {
    onUpdate(update.action);
    reportUpdate([update.action]);
  };

  return (
    <Callout tone={toneOf(drift.changes)}>
      <div className={styles.stack}>
        <strong>{heading}</strong>
        <ChangeList changes={drift.changes} />
        <DroppedValues heading="Updating removes" dropped={update.dropped} />
        <div>
          {drift.status === 'missing' ? (
            <Button size="small" onClick={onChooseTool}>
              Choose another tool
            </Button>
          ) : (
            <Button size="small" onClick={applyUpdate}>
              Update to match
            </Button>
          )}
        </div>
      </div>
    </Callout>
  );
}

export const toneOf = (changes: DriftChange[]): Tone =>
  changes.every(({ weight }) => weight === 'minor') ? 'neutral' : 'warning';

export function ChangeList({ changes }: { changes: DriftChange[] }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
    <ul className={styles.changes} aria-label="Changes" tabIndex={0}>
      {changes.map(({ message, text }) => (
        <li key={message}>
          {message}
          {text && <Difference {...text} />}
        </li>
      ))}
    </ul>
  );
}

const MAX_EDITS = 200;

function Difference(text: NonNullable<DriftChange['text']>): ReactNode {
  const before = revealHidden(text.before);
  const after = revealHidden(text.after);
  // The diff gives up after too many edits. The whole text then shows as replaced.
  const parts = diffWords(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return (
    <p className={styles.difference}>
      {parts.map(({ value, added, removed }, index) => {
        if (added) return <ins key={index}>{value}</ins>;
        return removed ? <del key={index}>{value}</del> : <span key={index}>{value}</span>;
      })}
    </p>
  );
}
