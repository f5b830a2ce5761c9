import { diffWords } from 'diff';
import type { ReactNode } from 'react';
import type { McpAction } from '../../workflow/mcp/action.ts';
import { acceptDrift, type Change } from '../../workflow/mcp/drift.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { toast, toastError } from '../ui/notices.ts';
import { revealHidden } from './display.ts';
import { liveDrift } from './health.ts';
import styles from './servers.module.css';
import { useServers } from './store.ts';

interface DriftNoticeProps {
  action: McpAction;
  heading?: string;
  /** Receives the action with the live server's snapshot. */
  onUpdate(action: McpAction): void;
  /** Asked for when the tool is gone. */
  onChooseTool(): void;
}

/** The actions with their servers' live snapshots. Tells the user which values no longer fitted. */
export async function acceptLive(actions: McpAction[]): Promise<McpAction[]> {
  const { findMisfits } = await import('../../workflow/mcp/arguments/check.ts');
  const { toolLists } = useServers.getState();
  const outcomes = actions.map((action) => {
    const tools = toolLists.get(action.serverId)?.tools;
    if (!tools) throw new Error(`${action.serverId} is no longer available, so nothing was updated.`);
    return acceptDrift(action, tools, findMisfits);
  });
  const dropped = [...new Set(outcomes.flatMap((outcome) => outcome.dropped))];
  if (dropped.length > 0) toast(`Updated. Removed what no longer fits: ${dropped.join(', ')}.`, { tone: 'warning' });
  else toast('Updated. Every value still fits.', { tone: 'success' });
  return outcomes.map(({ action }) => action);
}

/** How the live server differs from an action's snapshot. Nothing when they agree, or the server is away. */
export default function DriftNotice({
  action,
  heading = 'The server has changed since this was set up',
  onUpdate,
  onChooseTool,
}: DriftNoticeProps): ReactNode {
  const drift = useServers((state) => liveDrift(state, action));
  if (!drift?.changes.length) return null;

  return (
    <Callout tone={drift.changes.every(({ weight }) => weight === 'minor') ? 'neutral' : 'warning'}>
      <div className={styles.stack}>
        <strong>{heading}</strong>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it */}
        <ul className={styles.changes} aria-label="Changes" tabIndex={0}>
          {drift.changes.map(({ message, text }) => (
            <li key={message}>
              {message}
              {text && <Difference {...text} />}
            </li>
          ))}
        </ul>
        <div>
          {drift.status === 'missing' ? (
            <Button size="small" onClick={onChooseTool}>
              Choose another tool
            </Button>
          ) : (
            <Button
              size="small"
              onClick={() => acceptLive([action]).then(([next = action]) => onUpdate(next), toastError)}
            >
              Update to match
            </Button>
          )}
        </div>
      </div>
    </Callout>
  );
}

const MAX_EDITS = 200;

function Difference(text: NonNullable<Change['text']>): ReactNode {
  const [before, after] = [revealHidden(text.before), revealHidden(text.after)];
  const parts = diffWords(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return (
    <p className={styles.difference}>
      {parts.map(({ value, added, removed }, index) => {
        const Tag = added ? 'ins' : removed ? 'del' : 'span';
        return <Tag key={index}>{value}</Tag>;
      })}
    </p>
  );
}
