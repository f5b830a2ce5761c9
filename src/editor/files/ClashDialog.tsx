import { type ReactNode, useMemo, useState } from 'react';
import { type Clash, mergeWorkflows, type Side } from '../../changes/merge.ts';
import type { Workflow } from '../../workflow/document.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { counted } from '../ui/format.ts';
import { useOneAtATime } from '../ui/use-one-at-a-time.ts';
import styles from './ClashDialog.module.css';

export interface ClashDialogProps {
  sides: { base?: Workflow; ours: Workflow; theirs: Workflow };
  titles: Record<Side, string>;
  onMerged(workflow: Workflow): unknown;
  onClose(): void;
}

const shown = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));

/** Both sides of a merge, with a choice for each clash. None is made for the user. */
export default function ClashDialog({ sides, titles, onMerged, onClose }: ClashDialogProps): ReactNode {
  const [choices, setChoices] = useState<Record<string, Side>>({});
  const { workflow, clashes, notes } = useMemo(
    () => mergeWorkflows(sides, (key) => choices[key] ?? 'ours'),
    [sides, choices],
  );
  const open = clashes.filter(({ key }) => !choices[key]).length;
  const finish = useOneAtATime(onMerged);
  const summary =
    clashes.length > 0
      ? `The two versions have ${clashes.length === 1 ? 'one clash' : `${clashes.length} clashes`}. All other changes from both are kept.`
      : 'The two versions do not clash, so the changes from both are kept.';
  return (
    <Dialog
      title="Merge the two versions"
      size={clashes.length > 0 ? 'large' : 'small'}
      description={`${summary}${sides.base ? '' : ' Their common version is not known, so a step that only one of them removed stays.'}`}
      action={{
        label: open > 0 ? `${counted(open, 'choice')} left` : 'Save the merge',
        disabled: open > 0,
        onClick: () => finish(workflow),
      }}
      onClose={onClose}
    >
      {clashes.map((clash) => (
        <Choices
          key={clash.key}
          clash={clash}
          titles={titles}
          chosen={choices[clash.key]}
          choose={(side) => setChoices({ ...choices, [clash.key]: side })}
        />
      ))}
      {[...new Set(notes)].map((note) => (
        <p key={note} className="note">
          {note}
        </p>
      ))}
    </Dialog>
  );
}

export function Choices({
  clash,
  titles,
  chosen,
  choose,
}: {
  clash: Clash;
  titles: Record<Side, string>;
  chosen?: Side;
  choose(side: Side): void;
}): ReactNode {
  return (
    <fieldset className={styles.clash}>
      <legend>{clash.place}</legend>
      {(['ours', 'theirs'] as const).map((side) => (
        <label key={side}>
          <input type="radio" name={clash.key} checked={chosen === side} onChange={() => choose(side)} />
          <strong>{titles[side]}</strong>
          {clash[side] === undefined ? <em>Removed</em> : <span>{shown(clash[side])}</span>}
        </label>
      ))}
    </fieldset>
  );
}
