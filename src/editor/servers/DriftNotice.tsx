import { diffWords } from 'diff';
import type { ReactNode } from 'react';
import type { McpAction } from '../../workflow/mcp/action.ts';
import { acceptDrift, type Change } from '../../workflow/mcp/drift.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { toast, toastError } from '../ui/notices.ts';
import { liveDrift } from './health.ts';
import styles from './servers.module.css';
import { useServers, useToolList } from './store.ts';
import { revealHidden } from './words.ts';

interface DriftNoticeProps {
  action: McpAction;
  /** Receives the action with the live server's snapshot. */
  onUpdate(action: McpAction): void;
  /** Asked for when the tool is gone. */
  onChooseTool(): void;
}

/** How the live server differs from an action's snapshot. Nothing when they agree, or the server is away. */
export default function DriftNotice({ action, onUpdate, onChooseTool }: DriftNoticeProps): ReactNode {
  const drift = useServers((state) => liveDrift(state, action));
  const tools = useToolList(action.serverId)?.tools ?? [];
  if (!drift?.changes.length) return null;

  async function update(): Promise<void> {
    const { findMisfits } = await import('../wizard/form/check.ts');
    const { action: updated, dropped } = acceptDrift(action, tools, findMisfits);
    onUpdate(updated);
    if (dropped.length > 0) toast(`Updated. Removed what no longer fits: ${dropped.join(', ')}.`, { tone: 'warning' });
    else toast('Updated. Every value still fits.', { tone: 'success' });
  }

  return (
    <Callout tone={drift.changes.every(({ weight }) => weight === 'minor') ? 'neutral' : 'warning'}>
      <div className={styles.stack}>
        <strong>The server has changed since this was set up</strong>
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
            <Button size="small" onClick={() => update().catch(toastError)}>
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
