import { type ReactNode, useState } from 'react';
import { EDITED_BY_HAND } from '../../../export/targets.ts';
import type { Reply } from '../../../server/contract.ts';
import { Dialog } from '../../ui/Dialog.tsx';
import { Badge, Callout } from '../../ui/Feedback.tsx';
import { Checkbox } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';
import type { Tone } from '../../ui/notices.ts';
import { chunksOf } from './chunks.ts';
import { Source } from './Source.tsx';
import styles from './WriteDialog.module.css';

type FileChange = Reply<'POST exports'>['changes'][number];

/** How many files show their diff when the dialog opens. */
const OPEN_AT_FIRST = 3;
const ACTIONS: Record<FileChange['action'], { label: string; tone: Tone }> = {
  create: { label: 'New', tone: 'success' },
  update: { label: 'Changed', tone: 'accent' },
  remove: { label: 'Removed', tone: 'danger' },
  keep: { label: 'Unchanged', tone: 'neutral' },
};

function Diff({ diff }: { diff: string }): ReactNode {
  const lines = diff.trimEnd().split('\n');
  // The first character of a diff's line, such as `+` or `-`, serves as its style. An empty line counts as unchanged.
  const styleByLine = lines.map((line) => line[0] ?? ' ');
  return <Source chunks={chunksOf(lines, styleByLine)} />;
}

function Change({ change, openAtFirst }: { change: FileChange; openAtFirst: boolean }): ReactNode {
  const [open, setOpen] = useState(openAtFirst);
  const { label, tone } = ACTIONS[change.action];
  return (
    <details className={styles.change} open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code>{change.path}</code>
        <Badge tone={tone}>{label}</Badge>
      </summary>
      {open && <Diff diff={change.diff} />}
    </details>
  );
}

interface OverwriteWarningProps {
  conflicts: FileChange[];
  agreed: boolean;
  onAgree(agreed: boolean): void;
}

function OverwriteWarning({ conflicts, agreed, onAgree }: OverwriteWarningProps): ReactNode {
  const hasHandEdits = conflicts.some(({ conflict }) => conflict === EDITED_BY_HAND);
  return (
    <Callout tone="warning">
      <div className="stack">
        {conflicts.map(({ path, conflict }) => (
          <p key={path}>
            <code>{path}</code> is in the way: {conflict}.
          </p>
        ))}
        {hasHandEdits && <p>To keep the edits, cancel and choose Review edits, or run runsheet pull.</p>}
        <Checkbox
          label="Discard the lines marked in red"
          checked={agreed}
          onChange={({ target }) => onAgree(target.checked)}
        />
      </div>
    </Callout>
  );
}

interface WriteDialogProps {
  title: string;
  review: Reply<'POST exports'>;
  busy: boolean;
  onWrite(): void;
  onClose(): void;
}

export function WriteDialog({ title, review, busy, onWrite, onClose }: WriteDialogProps): ReactNode {
  const [agreed, setAgreed] = useState(false);
  const changes = review.changes.filter(({ action }) => action !== 'keep');
  const conflicts = changes.filter(({ conflict }) => conflict);
  const hasConflicts = conflicts.length > 0;
  const count = counted(changes.length, 'file');
  return (
    <Dialog
      title={title}
      description={`This changes ${count}${review.folder ? ` in ${review.folder}` : ''}.`}
      size="large"
      action={{
        label: `${hasConflicts ? 'Overwrite' : 'Write'} ${count}`,
        variant: hasConflicts ? 'danger' : 'primary',
        disabled: busy || (hasConflicts && !agreed),
        autoFocus: !hasConflicts,
        onClick: onWrite,
      }}
      onClose={onClose}
    >
      {hasConflicts && <OverwriteWarning conflicts={conflicts} agreed={agreed} onAgree={setAgreed} />}
      {changes.map((change, index) => (
        <Change key={change.path} change={change} openAtFirst={index < OPEN_AT_FIRST || Boolean(change.conflict)} />
      ))}
    </Dialog>
  );
}
