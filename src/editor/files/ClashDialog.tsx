import { type ReactNode, useMemo, useState } from 'react';
import { wordsOf } from '../../changes/details.ts';
import { keepsBoth, leadingSide, otherSide } from '../../changes/merge/conflict.ts';
import { type Clash, mergeWorkflows, type Resolution, type Side, type Versions } from '../../changes/merge.ts';
import type { Workflow } from '../../workflow/document.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { counted } from '../ui/format.ts';
import { useOneAtATime } from '../ui/use-one-at-a-time.ts';
import styles from './ClashDialog.module.css';

export interface ClashDialogProps {
  sides: Versions;
  titles: Record<Side, string>;
  mayLackHandEdits?: boolean;
  onMerged(workflow: Workflow): unknown;
  onClose(): void;
}

/** Both sides of a merge, with a choice for each clash. None is made for the user. */
export default function ClashDialog({
  sides,
  titles,
  mayLackHandEdits,
  onMerged,
  onClose,
}: ClashDialogProps): ReactNode {
  const [choices, setChoices] = useState<Record<string, Resolution>>({});
  const { workflow, clashes, notes } = useMemo(
    () => mergeWorkflows(sides, (key) => choices[key] ?? 'ours'),
    [sides, choices],
  );
  const open = clashes.filter(({ key }) => !choices[key]).length;
  const finish = useOneAtATime(onMerged);
  const summary =
    clashes.length > 0
      ? `The two versions have ${counted(clashes.length, 'conflict')}. All other changes from both are kept.`
      : 'The two versions do not conflict, so the changes from both are kept.';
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
      {mayLackHandEdits && (
        <Callout tone="warning">
          Any edits that you made by hand in the marked file are not included, and saving replaces them.
        </Callout>
      )}
      {clashes.map((clash) => (
        <Choices
          key={clash.key}
          clash={clash}
          titles={titles}
          chosen={choices[clash.key]}
          choose={(resolution) => setChoices({ ...choices, [clash.key]: resolution })}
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

/** The words of one side, with those marked that the other side lacks. */
function TextOf({ clash, side }: { clash: Clash; side: Side }): ReactNode {
  const text = clash[side];
  // Two unrelated additions have no difference that is worth marking.
  const areAdditions = clash.canKeepBoth && clash.base === undefined;
  const compared = areAdditions ? text : (clash[otherSide(side)] ?? clash.base);
  const words = useMemo(() => text && compared && text !== compared && wordsOf(compared, text), [text, compared]);
  if (text === undefined) return <em>Removed</em>;
  if (!words) return <span>{text}</span>;
  let offset = 0;
  const pieces = words.map((piece) => {
    offset += piece.text.length;
    if (piece.change === 'removed') return null;
    return piece.change ? <mark key={offset}>{piece.text}</mark> : piece.text;
  });
  return <span>{pieces}</span>;
}

interface ChoicesProps {
  clash: Clash;
  titles: Record<Side, string>;
  chosen?: Resolution;
  choose(resolution: Resolution): void;
}

export function Choices({ clash, titles, chosen, choose }: ChoicesProps): ReactNode {
  const isBoth = chosen !== undefined && keepsBoth(chosen);
  const first = isBoth ? leadingSide(chosen) : 'ours';
  return (
    <fieldset className={styles.clash}>
      <legend>{clash.place}</legend>
      {(['ours', 'theirs'] as const).map((side) => (
        <label key={side}>
          <input type="radio" name={clash.key} checked={chosen === side} onChange={() => choose(side)} />
          <strong>{titles[side]}</strong>
          <TextOf clash={clash} side={side} />
        </label>
      ))}
      {clash.canKeepBoth && (
        <div className={styles.both}>
          <label>
            <input type="radio" name={clash.key} checked={isBoth} onChange={() => choose('oursFirst')} />
            <strong>Keep both</strong>
            <small>
              First {titles[first]}, then {titles[otherSide(first)]}
            </small>
          </label>
          {isBoth && (
            <Button size="small" onClick={() => choose(first === 'ours' ? 'theirsFirst' : 'oursFirst')}>
              Swap the order
            </Button>
          )}
        </div>
      )}
    </fieldset>
  );
}
