import { type ReactNode, useMemo, useState } from 'react';
import { changedWords } from '../../changes/details.ts';
import { keepsBoth, leadingSide, otherSide } from '../../changes/merge/conflict.ts';
import { type Conflict, mergeWorkflows, type Resolution, type Side, type Versions } from '../../changes/merge.ts';
import type { Workflow } from '../../workflow/document.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { counted } from '../ui/format.ts';
import { useOneAtATime } from '../ui/use-one-at-a-time.ts';
import styles from './ConflictDialog.module.css';

export interface ConflictDialogProps {
  sides: Versions;
  titles: Record<Side, string>;
  mayLackHandEdits?: boolean;
  onMerged(workflow: Workflow): unknown;
  onClose(): void;
}

function describeMerge(conflicts: Conflict[], { base }: Versions): string {
  const summary =
    conflicts.length > 0
      ? `The two versions have ${counted(conflicts.length, 'conflict')}. All other changes from both are kept.`
      : 'The two versions do not conflict, so the changes from both are kept.';
  if (base) return summary;
  return `${summary} Their common version is not known, so a step that only one of them removed stays.`;
}

/** Both sides of a merge, with a choice for each conflict. The user must make every choice. */
export default function ConflictDialog({
  sides,
  titles,
  mayLackHandEdits,
  onMerged,
  onClose,
}: ConflictDialogProps): ReactNode {
  const [choices, setChoices] = useState<Record<string, Resolution>>({});
  // An undecided conflict counts as ours for now. The merge cannot be saved while there is one.
  const { workflow, conflicts, notes } = useMemo(
    () => mergeWorkflows(sides, (key) => choices[key] ?? 'ours'),
    [sides, choices],
  );
  const undecided = conflicts.filter(({ key }) => !choices[key]).length;
  const finish = useOneAtATime(onMerged);
  return (
    <Dialog
      title="Merge the two versions"
      size={conflicts.length > 0 ? 'large' : 'small'}
      description={describeMerge(conflicts, sides)}
      action={{
        label: undecided > 0 ? `${counted(undecided, 'choice')} left` : 'Save the merge',
        disabled: undecided > 0,
        onClick: () => finish(workflow),
      }}
      onClose={onClose}
    >
      {mayLackHandEdits && (
        <Callout tone="warning">
          Any edits that you made by hand in the marked file are not included, and saving replaces them.
        </Callout>
      )}
      {conflicts.map((conflict) => (
        <ConflictChoices
          key={conflict.key}
          conflict={conflict}
          titles={titles}
          chosen={choices[conflict.key]}
          choose={(resolution) => setChoices({ ...choices, [conflict.key]: resolution })}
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

/** The text to compare one side with. Returns undefined if no comparison is useful. */
function textToCompare(conflict: Conflict, side: Side): string | undefined {
  // Two unrelated additions have no difference that is worth marking.
  const areAdditions = conflict.canKeepBoth && conflict.base === undefined;
  if (areAdditions) return undefined;
  // If the other side removed the text, compare with the version that both sides started from.
  return conflict[otherSide(side)] ?? conflict.base;
}

/** The text of one side, with the words highlighted that the other side does not have. */
function TextOf({ conflict, side }: { conflict: Conflict; side: Side }): ReactNode {
  const text = conflict[side];
  const compared = textToCompare(conflict, side);
  const words = useMemo(() => {
    if (!text || !compared || text === compared) return undefined;
    return changedWords(compared, text);
  }, [text, compared]);
  if (text === undefined) return <em>Removed</em>;
  if (!words) return <span>{text}</span>;
  const pieces = words.map((piece, index) => {
    if (piece.change === 'removed') return null;
    return piece.change ? <mark key={index}>{piece.text}</mark> : piece.text;
  });
  return <span>{pieces}</span>;
}

interface ConflictChoicesProps {
  conflict: Conflict;
  titles: Record<Side, string>;
  chosen?: Resolution;
  choose(resolution: Resolution): void;
}

export function ConflictChoices({ conflict, titles, chosen, choose }: ConflictChoicesProps): ReactNode {
  const isBothChosen = chosen !== undefined && keepsBoth(chosen);
  const firstSide = isBothChosen ? leadingSide(chosen) : 'ours';
  return (
    <fieldset className={styles.conflict}>
      <legend>{conflict.place}</legend>
      {(['ours', 'theirs'] as const).map((side) => (
        <label key={side}>
          <input type="radio" name={conflict.key} checked={chosen === side} onChange={() => choose(side)} />
          <strong>{titles[side]}</strong>
          <TextOf conflict={conflict} side={side} />
        </label>
      ))}
      {conflict.canKeepBoth && (
        <div className={styles.both}>
          <label>
            <input type="radio" name={conflict.key} checked={isBothChosen} onChange={() => choose('oursFirst')} />
            <strong>Keep both</strong>
            <small>
              First {titles[firstSide]}, then {titles[otherSide(firstSide)]}
            </small>
          </label>
          {isBothChosen && (
            <Button size="small" onClick={() => choose(firstSide === 'ours' ? 'theirsFirst' : 'oursFirst')}>
              Swap the order
            </Button>
          )}
        </div>
      )}
    </fieldset>
  );
}
