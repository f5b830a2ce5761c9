import { Flag, Wrench } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import type { LaunchEntry } from '../../../server/contract.ts';
import { revealHidden } from '../../../workflow/mcp/server-text.ts';
import { classes } from '../../ui/classes.ts';
import { Badge, Callout, CodeBlock } from '../../ui/Feedback.tsx';
import { CallInput } from './CallInput.tsx';
import styles from './Run.module.css';

type Call = Extract<LaunchEntry, { type: 'call' }>;
type Result = Extract<LaunchEntry, { type: 'result' }>;

/** Every report of a run begins with the same command and session id. */
const REPORT_PREFIX = /^runsheet step [\w.-]+ /;

/** What the agent has said and done. Its markdown is shown as text, so that it cannot load an image or hide a link. */
export const Conversation = memo(function Conversation({ entries }: { entries: LaunchEntry[] }): ReactNode {
  const results = new Map(entries.filter((entry) => entry.type === 'result').map((result) => [result.callId, result]));
  return (
    <div className={styles.conversation} role="log" aria-label="Conversation">
      {entries.map((entry) => {
        // A result is shown inside the row of its call.
        if (entry.type === 'result') return null;
        if (entry.type !== 'call') return <Message key={entry.number} entry={entry} />;
        return <CallRow key={entry.number} call={entry} result={results.get(entry.callId)} />;
      })}
    </div>
  );
});

const Message = memo(function Message({ entry }: { entry: Exclude<LaunchEntry, Call | Result> }): ReactNode {
  if (entry.type === 'user') {
    return (
      <p className={styles.user}>
        <span className="visually-hidden">You: </span>
        {entry.text}
      </p>
    );
  }
  if (entry.type === 'notice') {
    return (
      <Callout tone={entry.isError ? 'danger' : 'neutral'}>
        <p className={styles.text}>{entry.text}</p>
      </Callout>
    );
  }
  return <p className={classes(styles.text, entry.inSubAgent && styles.inSubAgent)}>{entry.text}</p>;
});

const CallRow = memo(function CallRow({ call, result }: { call: Call; result?: Result }): ReactNode {
  // A long run has many calls, so their texts are drawn only when they are opened.
  const [isOpen, setOpen] = useState(false);
  return (
    <details
      className={classes(styles.call, call.inSubAgent && styles.inSubAgent)}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        {call.isReport ? <Flag /> : <Wrench />}
        {call.isReport ? <span>Report</span> : <b>{revealHidden(call.tool)}</b>}
        <code>{revealHidden(call.summary.replace(REPORT_PREFIX, ''))}</code>
        {result?.isError && <Badge tone="danger">Error</Badge>}
      </summary>
      {isOpen && (
        <div className={styles.details}>
          <CallInput input={call.input} />
          {result?.text && (
            <div>
              <p className="note">Result</p>
              <CodeBlock>{result.text}</CodeBlock>
            </div>
          )}
        </div>
      )}
    </details>
  );
});
