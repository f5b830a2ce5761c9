import { type ReactNode, useMemo, useState } from 'react';
import { compareWorkflows } from '../../../changes/compare.ts';
import { mergeWorkflows, type Resolution } from '../../../changes/merge.ts';
import { fileName } from '../../../export/file-names.ts';
import type { Input, Reply } from '../../../server/contract.ts';
import { groupBy } from '../../../workflow/values.ts';
import { localApp } from '../../backend/backend.ts';
import { saveNow } from '../../files/autosave.ts';
import { Choices } from '../../files/ClashDialog.tsx';
import { currentWorkflow, replaceDocument } from '../../store/document.ts';
import { Dialog } from '../../ui/Dialog.tsx';
import { Badge } from '../../ui/Feedback.tsx';
import { counted } from '../../ui/format.ts';
import { toast, toastError } from '../../ui/notices.ts';
import { useOneAtATime } from '../../ui/use-one-at-a-time.ts';
import styles from '../changes/Changes.module.css';
import { ChangeRow, keyOf } from '../changes/ChangesPanel.tsx';

interface PullDialogProps {
  request: Input<'POST exports/edits'>;
  edits: NonNullable<Reply<'POST exports/edits'>['edits']>;
  onClose(): void;
}

const TITLES = { ours: 'The workflow', theirs: 'The export' };

export default function PullDialog({ request, edits, onClose }: PullDialogProps): ReactNode {
  const { sides, leftovers, paths, fingerprint } = edits;
  const [choices, setChoices] = useState<Record<string, Resolution>>({});
  const { workflow, clashes, notes } = useMemo(
    () => mergeWorkflows(sides, (key) => choices[key] ?? 'ours'),
    [sides, choices],
  );
  const { changes } = useMemo(() => compareWorkflows(sides.ours, workflow), [sides, workflow]);
  const open = clashes.filter(({ key }) => !choices[key]).length;

  const pull = useOneAtATime(async () => {
    try {
      if (currentWorkflow() !== request.workflow)
        throw new Error('The workflow changed meanwhile. Review the edits again.');
      // As a change from outside, so that no trust is carried across it.
      if (changes.length > 0) replaceDocument(workflow);
      if (!(await saveNow())) throw new Error('The workflow is not saved yet. Once it is, review the edits again.');
      await localApp().exports.settle({ ...request, reviewed: fingerprint });
      toast(`Pulled ${counted(changes.length, 'change')}. Write the export to bring it up to date.`, {
        tone: 'success',
      });
    } catch (error) {
      toastError(error);
    }
    onClose();
  });

  const label = changes.length > 0 ? `Pull ${counted(changes.length, 'change')}` : 'Keep the workflow as it is';
  return (
    <Dialog
      title="Hand edits"
      size="large"
      description={`In ${paths.join(', ')}.${sides.base ? '' : ' What was last exported is not known, so any difference may come from either side.'}`}
      action={{
        label: open > 0 ? `${counted(open, 'choice')} left` : label,
        disabled: open > 0,
        onClick: () => pull(),
      }}
      onClose={onClose}
    >
      {clashes.map((clash) => (
        <Choices
          key={clash.key}
          clash={clash}
          titles={TITLES}
          chosen={choices[clash.key]}
          choose={(side) => setChoices({ ...choices, [clash.key]: side })}
        />
      ))}
      <ul className={styles.list}>
        {changes.map((change) => (
          <ChangeRow key={keyOf(change)} change={change} />
        ))}
        {[...groupBy(leftovers, ({ path, section }) => `${section} in ${fileName(path)}`)].map(([place, lines]) => (
          <li key={place}>
            <div className={styles.head}>
              <Badge tone="neutral">stays in the file</Badge>
              <strong>{place.replace(/^ in /, '')}</strong>
            </div>
            <p>
              <del>{lines.flatMap(({ removed }) => removed ?? []).join('\n')}</del>
            </p>
            <p>
              <ins>{lines.flatMap(({ added }) => added ?? []).join('\n')}</ins>
            </p>
          </li>
        ))}
      </ul>
      {leftovers.length > 0 && (
        <p className="note">
          What stays in the file has no place in the workflow, or would change what may run. Later exports keep it.
        </p>
      )}
      {[...new Set(notes)].map((note) => (
        <p key={note} className="note">
          {note}
        </p>
      ))}
    </Dialog>
  );
}
